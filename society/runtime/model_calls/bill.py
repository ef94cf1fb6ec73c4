"""What a run's model calls came to. Costs are estimates: the server's token counts at the configured prices."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from society.runtime.model_calls.answers import Charge, StoredAnswers
from society.runtime.store import Store


def bill(store: Store, run_id: str) -> dict[str, Any]:
    """`total`, each of `by_desk` and each of `by_round` have the keys of `_sum`."""
    answers = StoredAnswers(store.engine)
    charges = answers.charges(run_id)
    return {
        "currency": "USD, estimated",
        "served_by": sorted({charge.model for charge in charges if charge.model}),
        "servers": sorted({charge.server for charge in charges}),
        "batched_calls": sum(charge.is_batch for charge in charges),
        "unconfirmed_cost": round(answers.unconfirmed(run_id), 6),
        "total": _sum(charges),
        "by_desk": _grouped(charges, lambda charge: charge.speaker),
        "by_round": _grouped(charges, lambda charge: charge.round),
    }


def _sum(charges: Sequence[Charge]) -> dict[str, float]:
    return {
        "calls": len(charges),
        "input_tokens": sum(charge.usage.input for charge in charges),
        "cached_tokens": sum(charge.usage.cached for charge in charges),
        "output_tokens": sum(charge.usage.output for charge in charges),
        "thinking_tokens": sum(charge.usage.thinking for charge in charges),
        "seconds": round(sum(charge.seconds for charge in charges), 3),
        "cost": round(sum(charge.cost for charge in charges), 6),
    }


def _grouped(charges: Sequence[Charge], key: Callable[[Charge], Any]) -> dict[str, dict[str, float]]:
    groups = defaultdict(list)
    for charge in charges:
        groups[key(charge)].append(charge)
    return {str(name): _sum(groups[name]) for name in sorted(groups)}
