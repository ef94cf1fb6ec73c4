"""What a negotiation remembers for those who report on it. None of it decides anything."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from society.ledger.claims import Claim, Score
from society.ledger.credibility import Settlement
from society.ledger.world import World
from society.log.chain import Entry
from society.negotiation.entries import Amendment, Applied, Deadlocks, Papers, Ruling, Verdict


@dataclass(frozen=True)
class Cause:
    """How a subject came by what it has, or lost what it had."""

    how: str  # uncontested, yielded, stake, ruling, sweep, verdict, update, override or upgrade
    seq: int


@dataclass(frozen=True)
class Change:
    subject: str
    before: Hashable  # As `World.outcome` gives it. None if the subject was not in the world.
    after: Hashable
    cause: Cause | None


@dataclass
class Episode:
    """The rounds and the sweep that make the first plan, or that follow one amendment."""

    kind: str  # Of the entry that began it: opening, update or override.
    seq: int
    amendment: Amendment | None = None
    rounds: int = 0
    open_contests: int = 0  # When the rounds ended.
    score_before_sweep: Score = ()
    changes: list[Change] = field(default_factory=list)  # Against the plan before the amendment.
    verdicts: list[Verdict] = field(default_factory=list)


@dataclass
class Record:
    episodes: list[Episode]
    first_world: World
    measures: dict[int, tuple[str, ...]]  # By the entry from which they count: the opening, and any upgrade.
    amendments: list[Amendment] = field(default_factory=list)  # Those of upgrades too.
    applied: list[Applied] = field(default_factory=list)  # One for each round, as are the next two.
    deadlocks: list[Deadlocks] = field(default_factory=list)
    papers: list[Papers] = field(default_factory=list)
    rulings: list[tuple[Entry, Ruling]] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)  # For each ruling's entry, from the verifier's own figures.
    settlements: list[Settlement] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    causes: dict[str, Cause] = field(default_factory=dict)
    first_held: dict[str, Claim] = field(default_factory=dict)  # The first plan, from which the episodes' changes run.

    def named(self, score: Score, seq: int) -> dict[str, int]:
        """A score that was logged at this entry, by measure."""
        return dict(zip(self.measures[max(since for since in self.measures if since <= seq)], score, strict=True))

    def note_causes(self, subjects: Iterable[str], how: str, entry: Entry) -> None:
        self.causes.update(dict.fromkeys(subjects, Cause(how, entry.seq)))

    def note_applied(self, applied: Applied, entry: Entry) -> None:
        changed = applied.allocation.subjects
        self.note_causes(changed, "uncontested", entry)
        for how in ("yielded", "stake"):
            won = {each.subject for each in applied.settled if each.by == how and each.result == "won"}
            self.note_causes(won.intersection(changed), how, entry)
        self.applied.append(applied)

    def note_changes(self, before: Mapping[str, Hashable], after: Mapping[str, Hashable]) -> None:
        self.episodes[-1].changes = [
            Change(subject, before.get(subject), after.get(subject), self.causes.get(subject))
            for subject in {**before, **after}
            if before.get(subject) != after.get(subject)
        ]
