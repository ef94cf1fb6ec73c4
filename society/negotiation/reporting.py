"""What a negotiation tells people: a line for each round, and its figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from society.ledger.claims import Bid
from society.log.chain import Entry
from society.model.gateway import tally
from society.model.settings import Consultation
from society.negotiation.entries import Papers, Reveals
from society.negotiation.state import State
from society.receipts import Step


def progress(state: State, step: Step, kinds: Sequence[str], standing: Callable[[], str]) -> str | None:
    """`kinds` are those of the entries that the step has just written."""
    record = state.record
    if step.name == "append_log":
        applied = record.applied[-1]
        counts = {
            "granted": len(applied.allocation.grant),
            "refused": len(applied.refused),
            "contested": len(applied.contests),
            "deadlocked": len({subject for each in record.deadlocks[-1].deadlocks for subject in each.contests}),
            "ruled": kinds.count("ruling"),
        }
        news = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "nothing changes"
        return f"round {step.round}: {news}; {standing()}"
    if step.name == "append_sweep":
        news = f"{len(record.rulings[-1][1].allocation.subjects):,} changed" if "ruling" in kinds else "rejected"
        return f"sweep: {news}; {standing()}"
    return f"{kinds[0]} taken in" if list(kinds) in (["update"], ["override"]) else None


def summary(state: State) -> dict[str, Any]:
    record, measures = state.record, state.holdings.world.measures
    return {
        **dict(zip(measures, state.holdings.score, strict=True)),
        "before_sweep": dict(zip(measures, record.episodes[-1].score_before_sweep, strict=False)),
        "rounds": state.round,
        "contests": len(record.settlements) + len(state.table.contests),
        "contests_ended_by": dict(sorted(Counter(each.by for each in record.settlements).items())),
        "contests_left_open": record.episodes[-1].open_contests,
        "deadlocks": sum(len(body.deadlocks) for body in record.deadlocks),
        "rulings": _disputes_ruled(state),
        "sweeps": len(record.rulings) - _disputes_ruled(state),
        "amendments": len(record.episodes) - 1,
        "credibility": dict(state.table.credibility.balances),
    }


def _disputes_ruled(state: State) -> int:
    return sum(ruling.dispute is not None for _, ruling in state.record.rulings)


class ModelTurns:
    """The turns that a log says were put to a model."""

    def __init__(self) -> None:
        self._turns: list[tuple[int, Consultation]] = []  # With the place of the entry that records each.
        self._all_moves = 0

    def note(self, entry: Entry) -> None:
        if entry.kind == "reveals":
            body = entry.read(Reveals)
            bids = (msgspec.json.decode(reveal.bid, type=Bid) for reveal in body.reveals if not reveal.is_void)
            self._all_moves += sum(map(Bid.count_moves, bids))
            self._turns += [(entry.seq, turn) for turn in body.consulted]
        elif entry.kind == "papers":
            self._turns += [(entry.seq, turn) for turn in entry.read(Papers).consulted]

    def since(self, seq: int) -> list[Consultation]:
        return [turn for place, turn in self._turns if place > seq]

    def figures(self, state: State) -> dict[str, float]:
        """How many turns there were, and how much of the run was the model's doing."""
        turns = self.since(0)
        moves = sum(turn.moves for turn in turns if turn.speaker in state.charter.desks)
        chosen = sum(turn.moves for turn in turns) - moves
        return {
            **tally(turns),
            "moves": moves,
            "share_of_moves": round(moves / max(1, self._all_moves), 4),
            "rulings": chosen,
            "share_of_rulings": round(chosen / max(1, _disputes_ruled(state)), 4),
        }
