"""The report's second half: how the plan was reached."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from scenarios.airline.domain.clock import evening_of
from scenarios.airline.domain.wording import count, listed
from scenarios.airline.ledger import names
from scenarios.airline.results.exceptions import describe
from scenarios.airline.results.reasons import model_remarks
from society.ledger.claims import Claim, Score
from society.log.chain import Entry
from society.negotiation.entries import Checkpoint, Rejection, Ruling, Verdict
from tarmac.airline.answers import Answers
from tarmac.airline.report.sides import resources_of
from tarmac.airline.report.wait_for import wait_for_graph

AMENDMENTS_TOLD = 20  # The latest, so that the page does not grow all day.


class Proceedings:
    def __init__(self, answers: Answers, entries: Sequence[Entry]) -> None:
        self._answers, self._entries = answers, entries
        self._world, self._record = answers.plan.world, answers.plan.state.record
        self._untold = self._record.episodes[1:-AMENDMENTS_TOLD]
        # The entries of those amendments.
        self.gap = range(self._untold[0].seq, self._record.episodes[-AMENDMENTS_TOLD].seq) if self._untold else range(0)

    def timeline(self) -> Iterator[dict[str, object]]:
        """One event for each round, sweep, verdict, amendment and upgrade, in the log's order."""
        amendments = {episode.seq: episode.amendment for episode in self._record.episodes}
        rulings: dict[int, Ruling] = {}
        is_round = False
        for entry in (*self._entries[: self.gap.start], *self._entries[self.gap.stop :]):
            if self._untold and entry.seq == self.gap.stop:
                text = "Changes has what they did, and `tarmac watch` shows their rounds and rulings."
                yield {"title": count(len(self._untold), "earlier amendment"), "text": text}
            is_round |= entry.kind == "commitments"
            if entry.kind == "ruling":
                rulings[entry.seq] = self._answers.plan.rulings[entry.seq]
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
                event = self._round(body.round, len(rulings)) if is_round else self._sweep(rulings.values())
                yield event | self._score(body.score, entry.seq) | {"rulings": list(rulings)}
                rulings, is_round = {}, False

    def _by_a_person(self, title: str, reason: str) -> dict[str, object]:
        return {"title": title, "text": self._with_references(reason)}

    def _round(self, number: int, rulings: int) -> dict[str, object]:
        applied, deadlocks = self._record.applied[number - 1], self._record.deadlocks[number - 1].deadlocks
        cycles = sum(deadlock.cause == "cycle" for deadlock in deadlocks)
        happened = {
            "{} granted": (len(applied.allocation.grant), "claim"),
            "{} refused": (len(applied.refused), "claim"),
            "{} open": (len(applied.contests), "contest"),
            "{}" + f" ({count(cycles, 'cycle')})" * bool(cycles): (len(deadlocks), "deadlock"),
            "{} signed": (rulings, "ruling"),
        }
        text = ", ".join(phrase.format(count(*what)) for phrase, what in happened.items() if what[0])
        wanted = {contest.claim.subject: contest.claim for contest in applied.contests}
        graph = wanted and wait_for_graph(applied.contests, deadlocks, lambda each: self._label(each, wanted.get(each)))
        title = {"title": f"Round {number}", "round": number}
        return title | {"text": text or "No claim changes", "graph": graph, "waiting": len(wanted)}

    def _sweep(self, rulings: Iterable[Ruling]) -> dict[str, object]:
        changed = sum(len(ruling.allocation.grant) + len(ruling.allocation.revoke) for ruling in rulings)
        return {"title": "Closing sweep", "text": f"The Duty Manager changes {count(changed, 'claim')}"}

    def _score(self, score: Score, seq: int) -> dict[str, object]:
        figures = self._record.named(score, seq)
        failed = sum(value for measure, value in figures.items() if measure.endswith("_failed"))
        return {"unseated": figures["unseated"], "failed": failed}

    def _label(self, subject: str, wanted: Claim | None) -> tuple[str, str, str]:
        party = self._world.parties.get(subject)
        about = f"{party.trip.passengers} {party.trip.category}" if party else ""
        return self._name(subject), about, f"wants {resources_of(wanted)}" if wanted else ""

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
        """Sweeps first, since they have the last word, but last if they change nothing."""
        rulebook, name_of = self._world.rulebook, self._answers.roster.name_of
        told = (each for each in self._record.rulings if each[0].seq not in self.gap)
        for entry, ruling in sorted(told, key=lambda each: _rank(each[1])):
            dispute = self._answers.plan.dispute_in(ruling)
            over = listed([self._name(subject) for subject in dispute.contests], 4)
            yield {
                "seq": entry.seq,
                "round": ruling.round if over else 0,
                "title": f"Round {ruling.round}, on {over}" if over else "Closing sweep",
                "reason": self._record.reasons[entry.seq],
                "remarks": model_remarks(self._answers.plan.state, ruling),
                "papers": [(paper.desk, paper.argument) for paper in dispute.papers],
                "rejected": list(map(self._cited, ruling.rejected)),
                "cites": ", ".join(dict.fromkeys(rejection.citation for rejection in ruling.rejected)),
                "referrals": [describe(each, rulebook, name_of) for each in ruling.referrals],
                "hash": entry.hash,
                "signature": entry.sig,
            }

    def _cited(self, rejection: Rejection) -> dict[str, object]:
        passage = self._world.rulebook.passages[rejection.citation]
        desk = rejection.desk or "the plan as it stood"
        return {"desk": desk, "citation": rejection.citation, "source": passage.source, "text": passage.text}

    def credibility(self) -> Iterator[dict[str, object]]:
        state = self._answers.plan.state
        results = Counter((settlement.desk, settlement.result) for settlement in self._record.settlements)
        for desk, balance in state.table.credibility.balances.items():
            won, lost = results[desk, "won"], results[desk, "lost"]
            yield {"name": desk, "won": won, "lost": lost, "opening": state.charter.balance, "balance": balance}


def _rank(ruling: Ruling) -> int:
    return 1 if ruling.dispute is not None else 0 if ruling.allocation.grant or ruling.allocation.revoke else 2
