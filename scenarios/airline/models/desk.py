"""A desk whose brain is a model. Its policy takes whatever the model is not asked, or cannot answer."""

from collections.abc import Sequence

from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.models.agenda import Agenda
from scenarios.airline.models.agendas import AGENDAS
from scenarios.airline.models.allowance import Allowance
from scenarios.airline.models.answers import TOOLS, Positions
from scenarios.airline.models.bids import bid_from, listed
from scenarios.airline.models.sheet import handbook
from society.ledger.claims import Bid, Contest
from society.model.gateway import ModelGateway
from society.model.prompt import Prompt, read_answer, read_calls
from society.model.question import Reply, Unusable
from society.negotiation.desk import Desk, View, granting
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
        agenda = Agenda(self._world, view, self.name)
        AGENDAS[self.name](agenda)
        if not (agenda.cohorts or agenda.contests or agenda.reviews):
            return Bid()
        if not self._allowance.take_turn():
            return self._policy.bid(view)
        heading = (
            f"You are {self.name}. Bid for round {view.round}. "
            f"Your balance is {view.balance}, and the cap on a stake is {view.stake_cap}. {self._manner}"
        )
        prompt = Prompt(handbook(), agenda.sheet.text(heading.strip()), tools=TOOLS)
        bid = self._gateway.consult(
            self.name, prompt, lambda reply: bid_from(read_calls(reply, TOOLS), agenda), Bid.count_moves
        )
        if bid is None:
            return self._policy.bid(view)
        return bid if agenda.is_complete else _with_the_rest(bid, self._policy.bid(view), agenda.subjects)

    def argue(self, view: View, contests: Sequence[Contest]) -> Paper:
        if self._papers is None:
            self._papers = self._write_papers(view)
        return self._papers.get(contests[0].claim.subject) or self._policy.argue(view, contests)

    def _write_papers(self, view: View) -> dict[str, Paper]:
        """For all of the round's disputes in one call."""
        agenda = Agenda(self._world, view, self.name)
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
                argument = agenda.sheet.in_plain_words(position.argument)
                papers[subject] = Paper(self.name, granting(list(granted.values())), argument)
            if len(papers) < len(disputes):
                raise Unusable(f"Give one paper for each of: {' '.join(disputes)}.")
            return papers

        heading = f"You are {self.name}. Give your papers, as JSON, for: {' '.join(disputes)}. {self._manner}"
        prompt = Prompt(handbook(), agenda.sheet.text(heading.strip()), answer=Positions, max_tokens=PAPER_TOKENS)
        return self._gateway.consult(self.name, prompt, read, lambda _: 0) or {}


def _with_the_rest(chosen: Bid, policy: Bid, answered: set[str]) -> Bid:
    answered = answered | {claim.subject for claim in chosen.claims}
    return Bid(
        claims=(*chosen.claims, *(claim for claim in policy.claims if claim.subject not in answered)),
        releases=(*chosen.releases, *(subject for subject in policy.releases if subject not in answered)),
        yields=(*chosen.yields, *(subject for subject in policy.yields if subject not in answered)),
        objections=(*chosen.objections, *(each for each in policy.objections if each.subject not in answered)),
    )
