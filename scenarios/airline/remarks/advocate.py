"""Putting remarks to a model: each distinct one once, and only masked."""

from collections.abc import Sequence

from scenarios.airline.files.remarks import Remark, remarks_in
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.remarks.masking import Mask
from scenarios.airline.remarks.proposals import Reading, still_to_travel
from scenarios.airline.remarks.question import prompt_for, reading_of
from scenarios.airline.updates.stored_case import StoredCase
from society.model.gateway import ModelGateway
from society.model.question import Question, Reply, Unanswered

MOST_AT_ONCE = 200  # Each is an activity, and Temporal bounds how many may be pending.


def read_by_model(
    remarks: Sequence[Remark], mask: Mask, gateway: ModelGateway, most_questions: int | None = None
) -> tuple[dict[Remark, Reading], list[Question]]:
    """What the stored answers say, and the questions that have none yet."""
    readings, questions, replies = dict[Remark, Reading](), list[Question](), dict[str, Reply | None]()
    for remark in remarks:
        prompt = prompt_for(masked := mask(remark))
        if (text := prompt.changing) not in replies:
            try:
                replies[text] = gateway.aside(names.ADVOCATE, prompt)
            except Unanswered as unanswered:
                replies[text] = None
                questions += unanswered.questions
        if (reply := replies[text]) and (reading := reading_of(reply, remark.words, masked)):
            readings[remark] = reading
        if len(questions) == most_questions:
            break
    return readings, questions


def stored_remarks(world: AirlineWorld, stored: StoredCase) -> tuple[list[Remark], Mask]:
    """Of the bookings that are displaced and still to travel."""
    if not (stored.exists and stored.heading.remarks):
        return [], Mask((), {})
    notes = {each.reference: each.notes for each in stored.roster.get(still_to_travel(world)).values()}
    remarks = remarks_in(notes, notes.__getitem__, stored.heading.columns, stored.heading.remarks)
    return remarks, Mask(stored.families.all(), stored.names.all())


def read_in_run(world: AirlineWorld, stored: StoredCase, gateway: ModelGateway) -> None:
    """Raises Unanswered until every answer is stored. The step itself has no use for them: the outputs do."""
    if questions := read_by_model(*stored_remarks(world, stored), gateway, MOST_AT_ONCE)[1]:
        raise Unanswered(questions)
