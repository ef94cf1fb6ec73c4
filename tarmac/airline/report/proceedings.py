"""The report's second half: how the plan was reached."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scenarios.airline.domain.clock import evening_of
from scenarios.airline.domain.wording import count, listed
from scenarios.airline.ledger import names
from scenarios.airline.results.exceptions import describe
from society.ledger.claims import Allocation, Claim, Score
from society.log.chain import Entry
from society.negotiation.entries import Checkpoint, Rejection, Ruling, Verdict
from tarmac.airline.answers import Answers
from tarmac.airline.report.wait_for import wait_for_graph

CHANGES_LISTED = 8
REFERRALS_LISTED = 3
AMENDMENTS_TOLD = 20  # The latest, so that the page does not grow all day.


class Proceedings:
    def __init__(self, answers: Answers, entries: Sequence[Entry]) -> None:
        self._answers, self._entries = answers, entries
        self._world, self._record = answers.plan.world, answers.plan.state.record
        self._untold = self._record.episodes[1:-AMENDMENTS_TOLD]
        # The entries of those amendments.
        self._gap = (
            range(self._untold[0].seq, self._record.episodes[-AMENDMENTS_TOLD].seq) if self._untold else range(0)
        )

    def timeline(self) -> Iterator[dict[str, object]]:
        """One event for each round, sweep, verdict, amendment and upgrade, in the log's order."""
        amendments = {episode.seq: episode.amendment for episode in self._record.episodes}
        rulings: list[Ruling] = []
        is_round = False
        for entry in (*self._entries[: self._gap.start], *self._entries[self._gap.stop :]):
            if self._untold and entry.seq == self._gap.stop:
                text = "changes.csv has what they did, and `tarmac watch` shows their rounds and rulings."
                yield {"title": count(len(self._untold), "earlier amendment"), "text": text}
            is_round |= entry.kind == "commitments"
            if entry.kind == "ruling":
                rulings.append(self._answers.plan.rulings[entry.seq])
            elif amendment := amendments.get(entry.seq):
                yield self._by_a_person(f"{entry.kind.capitalize()} by {amendment.by}", amendment.reason)
            elif entry.kind == "verdict":
                verdict = entry.read(Verdict)
                title = f"Ruling {'approved' if verdict.is_approved else 'rejected'} by {verdict.by}"
                yield self._by_a_person(title, verdict.reason)
            elif entry.kind == "upgrade":
                text = (
                    "An earlier release opened the run. From here it follows the present rules, and its promises stand."
                )
                yield {"title": "Upgrade", "text": text}
            elif entry.kind == "checkpoint":
                body = entry.read(Checkpoint)
                event = self._round(body.round, rulings) if is_round else self._sweep(rulings)
                yield event | self._score(body.score, entry.seq)
                rulings, is_round = [], False

    def _by_a_person(self, title: str, reason: str) -> dict[str, object]:
        return {"title": title, "text": self._with_references(reason)}

    def _round(self, number: int, rulings: list[Ruling]) -> dict[str, object]:
        applied, deadlocks = self._record.applied[number - 1], self._record.deadlocks[number - 1].deadlocks
        cycles = sum(deadlock.cause == "cycle" for deadlock in deadlocks)
        happened = {
            "{} granted": (len(applied.allocation.grant), "claim"),
            "{} refused": (len(applied.refused), "claim"),
            "{} open": (len(applied.contests), "contest"),
            "{}" + f" ({count(cycles, 'cycle')})" * bool(cycles): (len(deadlocks), "deadlock"),
            "{} signed": (len(rulings), "ruling"),
        }
        text = ", ".join(phrase.format(count(*what)) for phrase, what in happened.items() if what[0])
        wanted = {contest.claim.subject: contest.claim for contest in applied.contests}
        graph = wanted and wait_for_graph(applied.contests, deadlocks, lambda each: self._label(each, wanted.get(each)))
        return {"title": f"Round {number}", "text": text or "No claim changes", "graph": graph, "waiting": len(wanted)}

    def _sweep(self, rulings: list[Ruling]) -> dict[str, object]:
        changed = sum(len(ruling.allocation.subjects) for ruling in rulings)
        return {"title": "Closing sweep", "text": f"The Duty Manager changes {count(changed, 'claim')}"}

    def _score(self, score: Score, seq: int) -> dict[str, object]:
        figures = self._record.named(score, seq)
        failed = sum(value for measure, value in figures.items() if measure.endswith("_failed"))
        return {"unseated": figures["unseated"], "failed": failed}

    def _label(self, subject: str, wanted: Claim | None) -> tuple[str, str, str]:
        party = self._world.parties.get(subject)
        about = f"{party.trip.passengers} {party.trip.category}" if party else ""
        return self._name(subject), about, f"wants {_resources(wanted)}" if wanted else ""

    def _name(self, subject: str) -> str:
        kind, _, name = subject.partition(":")
        name_of = self._answers.roster.name_of
        if kind != names.ROOM:
            return name or name_of(subject)
        party, _, night = name.partition("@")
        return f"{name_of(party)}'s room" + (f" on {evening_of(night)}" if night else "")

    def _with_references(self, text: str) -> str:
        return self._answers.roster.with_references(text)

    def rulings(self) -> Iterator[dict[str, object]]:
        """Sweeps first, since they have the last word."""
        rulebook, name_of = self._world.rulebook, self._answers.roster.name_of
        told = (each for each in self._record.rulings if each[0].seq not in self._gap)
        for entry, ruling in sorted(told, key=lambda each: each[1].dispute is not None):
            over = listed([self._name(subject) for subject in self._answers.plan.dispute_in(ruling).contests], 4)
            yield {
                "seq": entry.seq,
                "title": f"Round {ruling.round}, on {over}" if over else "Closing sweep",
                "reason": self._with_references(ruling.reason),
                "changes": self._changes(ruling.allocation),
                "rejected": [self._rejection(ruling, rejection) for rejection in ruling.rejected],
                "cites": ", ".join(dict.fromkeys(rejection.citation for rejection in ruling.rejected)),
                "referrals": [describe(each, rulebook, name_of) for each in ruling.referrals[:REFERRALS_LISTED]],
                "more_referrals": max(0, len(ruling.referrals) - REFERRALS_LISTED),
                "hash": entry.hash,
                "signature": entry.sig,
            }

    def _changes(self, allocation: Allocation) -> str:
        said = [self._gain(claim) for claim in allocation.grant[:CHANGES_LISTED]]
        said += [
            f"the claim for {self._name(each)} is withdrawn" for each in allocation.revoke[: CHANGES_LISTED - len(said)]
        ]
        unsaid = len(allocation.grant) + len(allocation.revoke) - len(said)
        return "; ".join(said + [f"and {unsaid:,} more"] * bool(unsaid)) or "None"

    def _gain(self, claim: Claim) -> str:
        return f"{self._name(claim.subject)} {'is at' if claim.kind == names.ROOM else 'gets'} {_resources(claim)}"

    def _rejection(self, ruling: Ruling, rejection: Rejection) -> dict[str, object]:
        papers = self._answers.plan.dispute_in(ruling).papers
        argument = next((paper.argument for paper in papers if paper.desk == rejection.desk), "")
        passage = self._world.rulebook.passages[rejection.citation]
        return {
            "desk": rejection.desk or "the plan as it stood",
            "argument": self._with_references(argument),
            "citation": rejection.citation,
            "source": passage.source,
            "text": passage.text,
        }

    def credibility(self) -> Iterator[dict[str, object]]:
        state = self._answers.plan.state
        results = Counter((settlement.desk, settlement.result) for settlement in self._record.settlements)
        for desk, balance in state.table.credibility.balances.items():
            won, lost = results[desk, "won"], results[desk, "lost"]
            yield {"name": desk, "won": won, "lost": lost, "opening": state.charter.balance, "balance": balance}


def _resources(claim: Claim) -> str:
    if claim.kind == names.ROOM:
        return names.room_of(claim)[2]
    if names.BY_GROUND in claim.wants:
        return "a ground transfer"
    if claim.kind == names.JOURNEY:
        return " + ".join(names.seat_named(resource)[0] for resource in claim.wants)
    return " + ".join(names.bare(resource) for resource in claim.wants)
