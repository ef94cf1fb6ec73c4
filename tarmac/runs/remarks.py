"""Reading remarks, for a run's outputs or for a case by itself."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from sqlalchemy.exc import SQLAlchemyError

from scenarios.airline.files.reader import CaseFolder
from scenarios.airline.files.remarks import Remark, remarks_in
from scenarios.airline.ledger.facts import pseudonyms
from scenarios.airline.remarks.proposals import OpenProposals, Proposal, Readings, proposals_in, still_to_travel
from scenarios.airline.results.plan import Plan
from scenarios.airline.updates.stored_case import StoredCase
from society.errors import BadInput, RunFailed
from society.log.canonical import digest
from society.model.gateway import ModelGateway
from society.model.question import Question, Reply
from society.model.settings import Models, Spending
from society.receipts import Step
from society.runtime.model_calls.answers import Asked, StoredAnswers
from society.runtime.model_calls.asker import Asker
from society.runtime.model_calls.bill import bill
from society.runtime.store import Store
from tarmac.airline.cases import airline_case
from tarmac.outputs.one_file import check_replaceable, write_file
from tarmac.outputs.presenter import UserData
from tarmac.outputs.spreadsheet import to_csv
from workers.home import Home

Say = Callable[[str], None]
Data = TypeVar("Data", bound=UserData)
TOLD_EVERY = 50  # Calls.


def with_proposals(home: Home, plan: Plan, user_data: Data, *, ask: Say | None = None) -> Data:
    """The model is asked only with `ask`, and only what the run's own steps have not, such as an edited remark."""
    if not user_data.remarks:
        return user_data
    references = user_data.references
    bookings = filter(None, map(references.get, still_to_travel(plan.world)))
    remarks = remarks_in(bookings, lambda each: user_data.notes.get(each, ()), user_data.columns, user_data.remarks)
    readings: Readings = {}
    if (models := plan.opening.settings.models) and home.has_store:
        with suppress(*() if ask else (BadInput, OSError, SQLAlchemyError)):  # A log can be replayed with no store.
            readings = _readings_of_run(home, plan, models, ask)
    keyed = partial(pseudonyms, opened=plan.world.facts.opened, keys=home.keys)
    proposals = OpenProposals(plan, references, remarks, readings, lambda remark: remark.mark(keyed))
    return replace(user_data, proposals=proposals)


def _readings_of_run(home: Home, plan: Plan, models: Models, ask: Say | None) -> Readings:
    from scenarios.airline.remarks.advocate import read_by_model, stored_remarks

    run, asker = plan.opening.run, home.runner.asker
    gateway = ModelGateway(asker.answers, models, Spending(), Step(run, 0, ""), 0)
    read = partial(read_by_model, *stored_remarks(plan.world, StoredCase(home.store.records(run))), gateway)
    readings, questions = read()
    if not (ask and questions):
        return readings
    try:
        _ask(asker, run, models, questions, ask)
    except RunFailed as failure:  # The plan is made, and must not be held back.
        ask(f"Keywords stand in for the model on some remarks. {failure}")
    return read()[0]


def _ask(asker: Asker, account: str, models: Models, questions: Sequence[Question], say: Say) -> None:
    say(f"Asking the model about {len(questions):,} distinct remarks.")
    asker.answers.pose(account, models, questions)
    answer, (first, *others) = partial(asker.answer_with_retries, account), (each.id for each in questions)
    answer(first)  # Alone, so that the server has the examples cached for the rest.
    with ThreadPoolExecutor(asker.spending(account).concurrency) as pool:
        for done, _ in enumerate(pool.map(answer, others), 2):
            if done % TOLD_EVERY == 0:
                say(f"  {done:,} answered")


@dataclass(frozen=True)
class CaseRemarks:
    proposals: list[Proposal]  # In the order of the classes.
    read: int
    read_by_model: int = 0  # Keywords read the others.
    bill: dict[str, Any] | None = field(default=None, repr=False)


def read_remarks(
    home: Home, case: str, out: Path | None, models: Models | None, spending: Mapping[str, Any], say: Say
) -> CaseRemarks:
    if out:
        check_replaceable(out, to_csv(Proposal._fields, ()))
    folder = airline_case(case)
    if not folder.remarks:
        choices = f" Your own columns are {', '.join(folder.columns)}." if folder.columns else ""
        how = 'Add remarks = ["ITS_TITLE"] to case.toml, above any [heading].'
        raise BadInput(f"The case names no column of remarks. {how}{choices}")
    remarks = remarks_in(folder.notes, folder.notes.__getitem__, folder.columns, folder.remarks)
    readings, charged = _readings_of_case(home, folder, remarks, models, spending, say) if models else ({}, None)
    bookings, rulebook = {each.id: each for each in folder.case.bookings}, folder.case.rulebook

    def has(booking: str, need: str) -> bool:
        row = bookings[booking]
        return {"medical": row.is_medical, "minor": row.is_minor, "assistance": row.is_assisted}[need]

    found = sorted(proposals_in(remarks, readings, rulebook, has), key=lambda each: rulebook.rank(each.need))
    if out:
        write_file(out, to_csv(Proposal._fields, found))
    return CaseRemarks(found, len(remarks), len(readings), charged)


def _readings_of_case(
    home: Home, folder: CaseFolder, remarks: Sequence[Remark], models: Models, given: Mapping[str, Any], say: Say
) -> tuple[Readings, dict[str, Any]]:
    """The calls go to an account for these remarks, which has the limit. What any account has paid for is free."""
    from scenarios.airline.remarks.advocate import read_by_model
    from scenarios.airline.remarks.masking import Mask

    spending, mask = msgspec.convert(given, Spending), Mask(folder.notes, folder.names)
    accounts = f"remarks/{digest([models.is_hosted, models.server])[:12]}/"  # No run's id has a slash.
    account, asker = (
        accounts + home.keys.mint(*sorted({each.words for each in remarks}))[:12],
        _Payer(home.store, spending),
    )

    def read() -> tuple[Readings, list[Question]]:
        gateway = ModelGateway(_Answered(asker.answers, accounts), models, spending, Step(account, 0, ""), 0)
        return read_by_model(remarks, mask, gateway)

    readings, questions = read()
    if questions:
        try:
            _ask(asker, account, models, questions, say)
        except RunFailed as failure:
            raise RunFailed(f"{failure}\nThe answers so far are stored. Then give the same command again.") from None
        finally:
            home.store.flush()
        readings, _ = read()
    if len(readings) < spending.min_usable * len(remarks):
        raise RunFailed(
            f"The model gave a usable answer for only {len(readings):,} of {len(remarks):,} remarks. Use another, "
            "or give a lower --min-usable to let keywords read the rest."
        )
    return readings, bill(home.store, account)


class _Payer(Asker):
    """For calls that belong to no run, and so have no run's options to obey or row to lock."""

    def __init__(self, store: Store, spending: Spending) -> None:
        super().__init__(store)
        self._spending, self._reserving = spending, threading.Lock()

    def spending(self, run_id: str) -> Spending:
        return self._spending

    def reserve(self, asked: Asked, spending: Spending) -> None:
        with self._reserving:
            super().reserve(asked, spending)


class _Answered:
    """The stored answers of all the accounts whose names start alike."""

    def __init__(self, answers: StoredAnswers, accounts: str) -> None:
        self._replies, self.vectors = answers.replies(accounts), answers.vectors

    def reply(self, run: str, question: str) -> Reply | None:
        return self._replies.get(question)
