"""A desk whose brain is a model. Its policy takes whatever the model is not asked, or cannot answer."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.models.agenda import Agenda
from scenarios.airline.models.agendas import AGENDAS
from scenarios.airline.models.allowance import Allowance
from scenarios.airline.models.answers import Positions
from scenarios.airline.models.bids import bid_from, listed, tools_for
from scenarios.airline.models.form import Form, bid_from_form, form_examples, form_schema, form_tasks
from scenarios.airline.models.handbook import handbook
from scenarios.airline.models.sheet import ANSWER_TOKENS, REMARK_SCHEMA, sheet_bytes
from society.ledger.claims import Bid, Contest
from society.model.gateway import ModelGateway
from society.model.prompt import Prompt, object_of, one_of, read_answer, read_calls, some_of
from society.model.question import Reply, Unusable
from society.negotiation.desk import Desk, View, asking_for
from society.negotiation.entries import Paper

PAPER_TOKENS = 1500


class ModelDesk(Desk):
    def __init__(
        self,
        world: AirlineWorld,
        policy: Desk,
        gateway: ModelGateway,
        allowance: Allowance,
        heard: Sequence[Sequence[Contest]],
        manner: str = "",
    ) -> None:
        """`heard` are the disputes of this round that go to the model. `manner` adds to the desk's brief."""
        self.name = policy.name
        self._world, self._policy, self._gateway, self._allowance = world, policy, gateway, allowance
        self._heard, self._manner = heard, manner
        self._papers: dict[str, Paper] | None = None  # By each dispute's first subject.

    def bid(self, view: View) -> Bid:
        agenda = self._agenda(view)
        AGENDAS[self.name](agenda)
        if not (agenda.may_claim or agenda.contests or agenda.reviews):
            return Bid() if agenda.is_complete else self._policy.bid(view)
        bid = self._ask_for_bid(agenda) if self._allowance.take_turn() else None
        if bid is None:
            return self._policy.bid(view)
        return bid if agenda.is_complete else _with_the_rest(bid, self._policy.bid(view), agenda.subjects)

    def _agenda(self, view: View) -> Agenda:
        return Agenda(self._world, view, self.name, sheet_bytes(self._gateway.models))

    def _prompt(self, agenda: Agenda, tasks: Iterable[str], request: str, **shape: Any) -> Prompt:
        heading = f"You are {self.name}. {request} {self._manner}".strip()
        return Prompt(handbook(self.name, tasks, agenda.sheet.columns), agenda.sheet.text(heading), **shape)

    def _ask_for_bid(self, agenda: Agenda) -> Bid | None:
        view, tools, calls_tools = agenda.view, tools_for(agenda), self._gateway.models.calls_tools
        purse = f" Your balance is {view.balance}, and the cap on a stake is {view.stake_cap}." * agenda.may_stake
        ask = partial(self._prompt, agenda, request=f"Bid for round {view.round}.{purse}", max_tokens=ANSWER_TOKENS)
        if calls_tools:
            tasks = ["claims"] * agenda.may_claim + ["contests"] * bool(agenda.may_stake or agenda.contests)
            prompt = ask([*tasks, "calls"], tools=tools)
        else:
            prompt = ask(form_tasks(agenda), answer=Form, schema=form_schema(agenda), examples=form_examples(agenda))

        def read(reply: Reply) -> Bid:
            if calls_tools:
                return bid_from(read_calls(reply, tools), agenda)
            return bid_from_form(read_answer(reply, Form), agenda)

        return self._gateway.consult(self.name, prompt, read, Bid.count_moves)

    def argue(self, view: View, contests: Sequence[Contest]) -> Paper:
        if self._papers is None:
            self._papers = self._write_papers(view)
        return self._papers.get(contests[0].claim.subject) or self._policy.argue(view, contests)

    def _write_papers(self, view: View) -> dict[str, Paper]:
        """For all of the round's disputes in one call."""
        agenda = self._agenda(view)
        disputes: dict[str, tuple[str, dict[str, list[Contest]]]] = {}
        for contests in self._heard:
            if any(self.name in (contest.claim.desk, *contest.rivals) for contest in contests):
                label, before = f"D{len(disputes) + 1}", set(agenda.contests)
                agenda.add_contests(contests, dispute=label)
                if rows := {row: group for row, group in agenda.contests.items() if row not in before}:
                    disputes[label] = contests[0].claim.subject, rows
        if not disputes:
            return {}

        def read(reply: Reply) -> dict[str, Paper]:
            papers = {}
            for position in read_answer(reply, Positions).papers:
                subject, rows = listed(position.dispute, disputes, "a dispute")
                granted = {c.claim.subject: c for row in position.grant for c in listed(row, rows, "a contest in it")}
                papers[subject] = asking_for(
                    self.name, list(granted.values()), agenda.sheet.in_plain_words(position.argument)
                )
            if len(papers) < len(disputes):
                raise Unusable(f"Give one paper for each of: {' '.join(disputes)}.")
            return papers

        each = [
            object_of({"dispute": one_of([label]), "grant": some_of(rows), "argument": REMARK_SCHEMA})
            for label, (_, rows) in disputes.items()
        ]
        in_order = {"type": "array", "prefixItems": each, "minItems": len(each), "maxItems": len(each)}
        request, schema = f"Give your papers, as JSON, for: {' '.join(disputes)}.", object_of({"papers": in_order})
        prompt = self._prompt(agenda, ["papers"], request, answer=Positions, schema=schema, max_tokens=PAPER_TOKENS)
        return self._gateway.consult(self.name, prompt, read, lambda _: 0) or {}


def _with_the_rest(chosen: Bid, policy: Bid, answered: set[str]) -> Bid:
    answered = answered | {claim.subject for claim in chosen.claims}
    return Bid(
        claims=(*chosen.claims, *(claim for claim in policy.claims if claim.subject not in answered)),
        releases=(*chosen.releases, *(subject for subject in policy.releases if subject not in answered)),
        yields=(*chosen.yields, *(subject for subject in policy.yields if subject not in answered)),
        objections=(*chosen.objections, *(each for each in policy.objections if each.subject not in answered)),
    )
