import pytest

from society.library import PlainScenario
from society.log.keys import Keys
from society.log.opening import Settings
from society.model.endpoint import Endpoint
from society.model.gateway import ModelGateway
from society.model.prompt import Prompt
from society.model.question import Unanswered
from society.model.settings import OPTION, Models, Spending
from society.receipts import Step
from society.runtime.model_calls.asker import Asker
from society.runtime.runner import Runner
from society.runtime.store import Store
from tests.standin import KEY, Says, StandIn

MODELS = Models(is_hosted=False)


class Asking:
    """Questions for one stored run, put to the stand-in through the real client."""

    def __init__(self, server, store, run="run"):
        self.server, self.store, self.run = server, store, run
        facts = {"charter": {"desks": []}, "world": {"capacity": {}, "priorities": {}}}
        Runner(store, Keys()).open(PlainScenario(), Settings(), facts, run)
        self.asker = Asker(store, lambda: Endpoint(server.url, KEY))

    def spend(self, **spending):
        self.store.set_options(self.run, {OPTION: spending})

    def gateway(self, models=MODELS):
        return ModelGateway(self.asker.answers, models, Spending(), Step(self.run, 1, "commit"), seed=0)

    def pose(self, text="Speak.", models=MODELS, **prompt):
        with pytest.raises(Unanswered) as unanswered:
            self.gateway(models).consult("desk", Prompt("Be brief.", text, **prompt), lambda reply: reply)
        self.asker.answers.pose(self.run, models, unanswered.value.questions)
        return unanswered.value.questions[0].id

    def ask(self, *arguments, with_retries=False, **prompt):
        question = self.pose(*arguments, **prompt)
        (self.asker.answer_with_retries if with_retries else self.asker.answer)(self.run, question)
        return self.asker.answers.reply(self.run, question)

    def settle(self, work, models=MODELS):
        """Does `work(gateway)` as an engine would: again and again, until it has all its answers."""
        while True:
            gateway = self.gateway(models)
            try:
                return work(gateway), gateway.consulted
            except Unanswered as unanswered:
                self.asker.answers.pose(self.run, models, unanswered.questions)
                for question in unanswered.questions:
                    self.asker.answer(self.run, question.id)

    def another(self, run):
        return Asking(self.server, self.store, run)


@pytest.fixture
def asking(tmp_path):
    with StandIn(lambda body: Says("Fine.")) as server:
        yield Asking(server, Store(f"sqlite:///{tmp_path}/store.db"))
