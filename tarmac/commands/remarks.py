"""Finding the needs that stand only in a booking's free text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tarmac.commands.models import Brain, ModelOptions
from tarmac.commands.options import Json, Sending, with_option_groups
from tarmac.commands.terminal import show, show_json, show_table


@with_option_groups
def remarks(
    case: Annotated[str, Argument(metavar="CASE", help="A case folder whose case.toml names its columns of remarks.")],
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file for the proposals.")],
    brain: Brain = "policy",
    as_json: Json = False,
    *,
    model: ModelOptions,
) -> None:
    """List the needs that bookings' remarks suggest, for a person to confirm. By keywords, or with --brain qwen.

    Example: tarmac remarks my-case --out proposals.csv
    """
    from scenarios.airline.domain.wording import count

    found = Sending().service().remarks(case, out, models=model.models(brain), spending=model.spending())
    figures = {"read": found.read, "read_by_model": found.read_by_model, "proposals": len(found.proposals)}
    if as_json:
        return show_json(figures | ({"bill": found.bill} if found.bill else {}) | {"out": str(out)})
    rows = [("Remarks", f"{found.read:,}, of which keywords read {found.read - found.read_by_model:,}")]
    rows += [("Proposals", f"{len(found.proposals):,}, in {out}")]
    if found.bill:
        total = found.bill["total"]
        rows += [("Bill (estimated)", f"${total['cost']:.4f} for {count(total['calls'], 'call')}")]
    show_table(rows)
    return show("They decide nothing. Put a need in the case, or tell an open run: tarmac booking RUN BOOKING --needs")
