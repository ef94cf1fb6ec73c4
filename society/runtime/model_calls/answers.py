"""Questions and their answers in the store. An answer is stored before it is used, and is never asked for twice."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec
from sqlalchemy import ColumnElement, Engine, and_, func, select

from society.model.question import Question, Reply, Usage
from society.model.settings import Models
from society.runtime.database import embeddings, insert_new, questions, runs


@dataclass(frozen=True)
class Asked:
    run: str
    question: Question
    models: Models
    batch: str | None  # The name of the batch that it has gone into.
    batches_failed: int


@dataclass(frozen=True)
class Charge:
    speaker: str
    round: int
    usage: Usage
    model: str
    server: str
    seconds: float
    cost: float
    is_batch: bool


def _is(run: str, question: str) -> ColumnElement[bool]:
    return and_(questions.c.run == run, questions.c.id == question)


def _content_key(models: Models, text: str) -> str:
    return hashlib.sha256(msgspec.json.encode([models.is_hosted, models.server, models.embedding, text])).hexdigest()


class StoredAnswers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def pose(self, run: str, models: Models, asked: Iterable[Question]) -> None:
        rows = [{"run": run, "id": each.id, "question": msgspec.json.encode([each, models])} for each in asked]
        with self._engine.begin() as connection:
            connection.execute(insert_new(connection, questions), rows)

    def unanswered(self, run: str, ids: Iterable[str]) -> list[Asked]:
        wanted = questions.c.run == run, questions.c.id.in_(list(ids)), questions.c.reply.is_(None)
        with self._engine.connect() as connection:
            rows = connection.execute(select(questions).where(*wanted).order_by(questions.c.id)).all()
        decode = msgspec.json.Decoder(tuple[Question, Models]).decode
        return [Asked(run, *decode(row.question), row.batch, row.batches_failed) for row in rows]

    def reply(self, run: str, question: str) -> Reply | None:
        with self._engine.connect() as connection:
            stored = connection.scalar(select(questions.c.reply).where(_is(run, question)))
        return None if stored is None else msgspec.json.decode(stored, type=Reply)

    def replies(self, runs_prefix: str) -> dict[str, Reply]:
        """By question, of every run whose id starts so."""
        wanted = questions.c.run.startswith(runs_prefix, autoescape=True), questions.c.reply.is_not(None)
        with self._engine.connect() as connection:
            rows = connection.execute(select(questions.c.id, questions.c.reply).where(*wanted))
            return {question: msgspec.json.decode(reply, type=Reply) for question, reply in rows}

    def vectors(self, models: Models, texts: Sequence[str]) -> dict[str, Sequence[float]]:
        keys = {_content_key(models, text): text for text in texts}
        with self._engine.connect() as connection:
            rows = connection.execute(select(embeddings).where(embeddings.c.content.in_(keys)))
            return {keys[row.content]: msgspec.json.decode(row.vector, type=list[float]) for row in rows}

    def reserve(self, asked: Asked, cost: float, limit: float) -> float | None:
        """Sets aside the most that an answer can cost. If that would pass the limit, gives what has been spent."""
        of_run = questions.c.run == asked.run
        still_open = questions.update().where(_is(asked.run, asked.question.id), questions.c.reply.is_(None))
        with self._engine.begin() as connection:
            # Locks the run, so that calls made side by side cannot each spend the last of the money.
            connection.execute(runs.update().where(runs.c.id == asked.run).values(id=runs.c.id))
            # What is still set aside is for an attempt whose answer was lost, and which may have been billed.
            connection.execute(still_open.values(unconfirmed=questions.c.unconfirmed + questions.c.cost, cost=0))
            committed = connection.scalar(select(func.sum(questions.c.cost + questions.c.unconfirmed)).where(of_run))
            if (committed or 0) + cost > limit:
                answered = select(func.sum(questions.c.cost)).where(of_run, questions.c.reply.is_not(None))
                return connection.scalar(answered) or 0.0
            connection.execute(still_open.values(cost=cost, batch=asked.batch))
        return None

    def release(self, asked: Asked) -> None:
        """The call, or the batch, gave no answer."""
        failed = asked.batches_failed + (asked.batch is not None)
        still_open = questions.update().where(_is(asked.run, asked.question.id), questions.c.reply.is_(None))
        with self._engine.begin() as connection:
            connection.execute(still_open.values(cost=0, batch=None, batches_failed=failed))

    def store(self, asked: Asked, reply: Reply, seconds: float, cost: float | None) -> None:
        """The first answer stays. With no known cost, what was set aside still counts toward the limit."""
        question = asked.question
        vectors = zip(question.request.get("input", ()), reply.vectors, strict=True)
        keyed = sorted((_content_key(asked.models, text), vector) for text, vector in vectors)
        rows = [{"content": key, "vector": msgspec.json.encode(vector)} for key, vector in keyed]
        source, usage = (reply.model, reply.server), reply.usage or Usage()
        charge = Charge(question.speaker, question.round, usage, *source, seconds, cost or 0.0, bool(asked.batch))
        answering = (
            questions.update()
            .where(_is(asked.run, question.id), questions.c.reply.is_(None))
            .values(
                reply=msgspec.json.encode(msgspec.structs.replace(reply, vectors=())),
                charge=msgspec.json.encode(charge),
                cost=charge.cost,
                unconfirmed=questions.c.unconfirmed + (questions.c.cost if cost is None else 0),
            )
        )
        with self._engine.begin() as connection:
            connection.execute(answering)
            if rows:
                connection.execute(insert_new(connection, embeddings), rows)

    def unconfirmed(self, run: str) -> float:
        with self._engine.connect() as connection:
            return connection.scalar(select(func.sum(questions.c.unconfirmed)).where(questions.c.run == run)) or 0.0

    def charges(self, run: str) -> list[Charge]:
        query = select(questions.c.charge).where(questions.c.run == run, questions.c.charge.is_not(None))
        with self._engine.connect() as connection:
            return [msgspec.json.decode(row, type=Charge) for row in connection.scalars(query.order_by(questions.c.id))]
