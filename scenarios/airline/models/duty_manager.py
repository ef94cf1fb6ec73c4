"""A Duty Manager whose brain is a model. It chooses among options that the solver has found and the ledger has
checked. What it says of its choice is kept as a remark, and is never the reason."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from scenarios.airline.desks.duty_manager import DutyManager
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.models.answers import Decision
from scenarios.airline.models.bids import listed
from scenarios.airline.models.handbook import handbook
from scenarios.airline.models.sheet import LONGEST_REMARK, REMARK_SCHEMA, Sheet
from scenarios.airline.solver.allocation import optimise
from society.ledger.claims import Allocation, Contest
from society.ledger.holdings import Holdings
from society.ledger.world import TIE_BREAK
from society.model.gateway import ModelGateway
from society.model.prompt import Prompt, object_of, one_of, read_answer, spare_tokens
from society.model.question import Reply, Unusable
from society.negotiation.citation import Weighed, weigh
from society.negotiation.desk import granting
from society.negotiation.entries import Dispute
from society.negotiation.mediator import Option
from society.negotiation.reasons import reason_for
from society.scenario.procedure import Context

PASSAGES_FOUND = 4
LONGEST_PASSAGE = 800
RULING_TOKENS = 600


class ModelDutyManager(DutyManager):
    def __init__(
        self, world: AirlineWorld, context: Context, gateway: ModelGateway, heard: Sequence[Sequence[Contest]]
    ) -> None:
        super().__init__(world, context)
        self._gateway = gateway
        self._heard = {contests[0].claim.subject for contests in heard}

    def propose(self, contests: Sequence[Contest], holdings: Holdings) -> Iterable[Allocation]:
        yield from super().propose(contests, holdings)
        if contests[0].claim.subject in self._heard:
            # Narrower remedies, which disturb fewer people, so that there is something to weigh.
            disputants = dict.fromkeys(party for each in contests for party in (each.claim.subject, *each.against))
            yield optimise(self._world, holdings, disputants, thorough=False).allocation
            yield granting(contests)

    def choose(self, dispute: Dispute, options: Sequence[Option], holdings: Holdings) -> tuple[Option, str]:
        if dispute.contests[0] not in self._heard or len(options) < 2:
            return super().choose(dispute, options, holdings)
        labelled = {f"O{number}": option for number, option in enumerate(options, 1)}
        positions = {paper.desk: weigh(paper.position, holdings) for paper in dispute.papers}
        found = self._retrieve([*(option.weighed for option in options), *positions.values()], holdings)
        # Quotations are cut shorter until the prompt fits. Passages that settle nothing go first.
        for shrink in (1, 2, 4, 8, 16):
            sheet = Sheet(self._world, holdings.free, 0)
            for label, option in labelled.items():
                sheet.add("OPTIONS", id=label, **self._effects(option.weighed, holdings))
            for paper in dispute.papers:
                position = positions[paper.desk]
                argument = _quoted(sheet.in_labels(paper.remark or paper.argument), LONGEST_REMARK // shrink)
                effects = self._effects(position, holdings)
                sheet.add("POSITIONS", desk=paper.desk, breaks=position.breach, **effects, argument=argument)
            shown = (found if shrink <= 2 else set()).union(*map(_settling, options))
            prompt = self._prompt(sheet, labelled, shown, LONGEST_PASSAGE // shrink)
            if spare_tokens(prompt, self._gateway.models) >= 0:
                break

        def read(reply: Reply) -> tuple[Option, str]:
            decision = read_answer(reply, Decision)
            option = listed(decision.option, labelled, "an option")
            if decision.citation not in _settling(option):
                raise Unusable(f"{decision.citation[:60]!r} does not settle the question for {decision.option}.")
            scores = self._world.measures, holdings.score, option.weighed.score
            reason = reason_for(*scores, is_sweep=False, has_effect=bool(option.weighed.effect))
            return replace(option, remark=sheet.in_plain_words(decision.reason)), reason

        return self._gateway.consult(names.DUTY_MANAGER, prompt, read) or super().choose(dispute, options, holdings)

    def _prompt(self, sheet: Sheet, options: Mapping[str, Option], passages: Collection[str], longest: int) -> Prompt:
        for name, passage in self._world.rulebook.passages.items():
            if name in passages:
                quoted = {"source": _quoted(passage.source, 100), "text": _quoted(passage.text, longest)}
                sheet.add("PASSAGES", id=_quoted(name, 60), authority=passage.authority, **quoted)
        decisions = [
            object_of({"option": one_of([label]), "citation": one_of(sorted(_settling(each))), "reason": REMARK_SCHEMA})
            for label, each in options.items()
        ]
        return Prompt(
            handbook(names.DUTY_MANAGER, ["ruling"], sheet.columns),
            sheet.text(f"You are {names.DUTY_MANAGER}. Give your ruling as JSON."),
            "mediator",
            answer=Decision,
            schema={"anyOf": decisions},
            max_tokens=RULING_TOKENS,
        )

    def _effects(self, weighed: Weighed, holdings: Holdings) -> Mapping[str, object]:
        if weighed.breach:
            return dict.fromkeys((*self._world.measures, "parties_changed"))
        changes = (after - before for before, after in zip(holdings.score, weighed.score, strict=True))
        return {**dict(zip(self._world.measures, changes, strict=True)), "parties_changed": len(weighed.effect)}

    def _retrieve(self, weighed: Sequence[Weighed], holdings: Holdings) -> set[str]:
        """The passages that are nearest in meaning to what is at issue."""
        if self._gateway.models.embedding is None:
            return set()
        rulebook = self._world.rulebook.passages
        at_issue = [
            measure.replace("_", " ")
            for place, measure in enumerate(self._world.measures)
            if any(each.score[place] != holdings.score[place] for each in weighed if not each.breach)
        ]
        broken = sorted({each.breach for each in weighed if each.breach})
        query = f"Which plan is better? At issue: {', '.join([*at_issue, *broken]) or 'a tie'}."
        texts = [f"{passage.source}: {passage.text[:LONGEST_PASSAGE]}" for passage in rulebook.values()]
        ids = list(rulebook)
        return {ids[place] for place in self._gateway.nearest(query, texts, PASSAGES_FOUND)}


def _quoted(text: str, most_bytes: int) -> str:
    return json.dumps(text.encode()[:most_bytes].decode(errors="ignore"), ensure_ascii=False)


def _settling(option: Option) -> set[str]:
    return {rejection.citation for rejection in option.rejected} or {TIE_BREAK}
