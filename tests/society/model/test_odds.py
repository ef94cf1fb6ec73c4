from tests.standin import Fails, Says


def test_the_odds_of_the_first_token_are_stored_with_the_answer(asking):
    asking.server.upsets.append(Says("yes", odds={"yes": -0.25, "no": -1.5, "never": None}))
    reply = asking.ask("Is it?", wants_odds=True, examples=[("Was it?", "no")])
    assert reply.odds == (("yes", -0.25), ("no", -1.5))
    turns = [(message["role"], message["content"]) for message in asking.server.chats[0]["messages"]]
    assert turns[1:] == [("user", "Was it?"), ("assistant", "no"), ("user", "Is it?")]


def test_a_server_that_refuses_to_give_odds_is_asked_without(asking):
    refusal = Fails(400, "invalid_parameter_error", "Logprobs is not supported for this model")
    asking.server.script = lambda body: refusal if "logprobs" in body or "top_logprobs" in body else Says("yes")
    reply = asking.ask(wants_odds=True)
    assert (reply.text, reply.odds) == ("yes", ())
