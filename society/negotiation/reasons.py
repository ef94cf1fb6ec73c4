"""Why a ruling stands, written from the comparison that the verifier recomputes and from nobody's words."""

from collections.abc import Sequence

from society.ledger.claims import Score


def difference(measures: Sequence[str], before: Score, after: Score) -> str:
    figures = zip(measures, before, after, strict=True)
    changes = ", ".join(f"{name.replace('_', ' ')} {new - old:+,}" for name, old, new in figures if new != old)
    return f"Against the ledger as it stood: {changes or 'no measure changes'}."


def reason_for(measures: Sequence[str], before: Score, after: Score, *, is_sweep: bool, has_effect: bool) -> str:
    if is_sweep:
        verdict = "The sweep changes what the desks left." if has_effect else "The sweep changes nothing."
    else:
        verdict = "No desk's position is better by the rulebook." + " The ledger stays as it is." * (not has_effect)
    return f"{verdict} {difference(measures, before, after)}" if has_effect else verdict
