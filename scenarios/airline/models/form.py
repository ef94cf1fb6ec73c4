"""A bid as one JSON object, for a server with no tool calling. Its keys and values are the labels on the agenda, and
the counting is done here, so a server that enforces the schema cannot give an illegal answer."""

from typing import Any

from pydantic import RootModel

from scenarios.airline.ledger import names
from scenarios.airline.models.agenda import Agenda
from scenarios.airline.models.answers import ObjectCall, YieldCall
from scenarios.airline.models.bids import BidBuilder, listed
from society.ledger.claims import Bid
from society.model.prompt import object_of, one_of, some_of
from society.model.question import Unusable

MOST_CHOICES = 3  # For a cohort, in a round.
STAKE, STAND, YIELD = "stake", "stand", "yield"
# Shown as an earlier turn. Told only to keep to one line, a small model indents, which doubles its tokens.
EXAMPLES = {
    "form_claims": ("COHORTS id|options\nK1|F1 F2 F3\nK2|F3", '{"K1":["F1","F2"],"K2":["F3"]}'),
    "form_rooms": ("COHORTS id|options\nK1|H1 H2\nK2|H2", '{"K1":["H1","H2"],"K2":["H2"]}'),
    "form_contests": ("CONTESTS id\nT1\nT2", '{"T1":"stand","T2":"yield"}'),
    "form_reviews": ("FLIGHTS id\nF1\nF2", '{"F1":[],"F2":["X2"]}'),
}


class Form(RootModel[dict[str, int | str | list[str]]]):
    pass


def form_tasks(agenda: Agenda) -> list[str]:
    """The parts of the handbook that say how to fill it in."""
    parts = {
        "contests": agenda.may_stake or agenda.contests,
        "form": True,
        "form_rooms" if agenda.desk == names.HOTEL else "form_claims": agenda.may_claim,
        "form_stake": agenda.may_stake,
        "form_contests": agenda.contests,
        "form_reviews": agenda.reviews,
    }
    return [name for name, applies in parts.items() if applies]


def form_examples(agenda: Agenda) -> list[tuple[str, str]]:
    return [EXAMPLES[task] for task in form_tasks(agenda) if task in EXAMPLES][:1]


def form_schema(agenda: Agenda) -> dict[str, Any]:
    fields = {label: some_of(row.options, MOST_CHOICES) for label, row in agenda.cohorts.items() if row.options}
    fields |= dict.fromkeys(agenda.contests, one_of((STAND, YIELD)))
    fields |= {label: some_of(resources) for label, (_, resources) in agenda.reviews.items() if resources}
    if agenda.may_stake:
        fields[STAKE] = {"type": "integer", "minimum": 0, "maximum": agenda.view.stake_cap}
    return object_of(fields)


def bid_from_form(form: Form, agenda: Agenda) -> Bid:
    builder, fields = BidBuilder(agenda), dict(form.root)
    stake = fields.pop(STAKE, 0)
    if not isinstance(stake, int) or not 0 <= stake <= agenda.view.stake_cap * agenda.may_stake:
        raise Unusable(f"A stake is a number from 0 to {agenda.view.stake_cap * agenda.may_stake}.")
    for label, value in fields.items():
        listed(label, {**agenda.cohorts, **agenda.contests, **agenda.reviews}, "a row")
        choices = list(dict.fromkeys(value)) if isinstance(value, list) else [str(value)]
        if label in agenda.contests:
            if value not in (STAND, YIELD):
                raise Unusable(f"Say {STAND} or {YIELD} for {label}.")
            if value == YIELD:
                builder.concede(YieldCall(contest=label))
        elif label not in agenda.reviews:
            builder.fill(label, choices, stake)
        elif choices:
            builder.object(ObjectCall(flight=label, resources=choices))
    return builder.bid()
