"""What a step consults. It reads stored answers only, so a step that is taken twice decides the same."""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import msgspec

from society.errors import RunFailed
from society.model.question import Question, Reply, Unanswered, Unusable
from society.model.settings import Consultation, Models, Role, Spending
from society.receipts import Step

if TYPE_CHECKING:
    from society.model.prompt import Prompt

TEXTS_PER_EMBEDDING_REQUEST = 10
RETRIEVAL = "retrieval"

T = TypeVar("T")


class Memory(Protocol):
    def reply(self, run: str, question: str) -> Reply | None: ...

    def vectors(self, models: Models, texts: Sequence[str]) -> dict[str, Sequence[float]]: ...


class ModelGateway:
    def __init__(self, memory: Memory, models: Models, spending: Spending, step: Step, seed: int) -> None:
        self.models = models
        self.consulted: list[Consultation] = []  # In this step, for the step to log.
        self._memory, self._spending, self._step, self._seed = memory, spending, step, seed

    def consult(
        self,
        speaker: str,
        prompt: "Prompt",
        read: Callable[[Reply], T],
        moves: Callable[[T], int] = lambda _: 1,
        most_tokens: float = math.inf,
    ) -> T | None:
        """What `read` makes of the answer. If it raises Unusable the model hears why, once. After that, None.

        A prompt is not sent if it might overflow the context, or take this turn's input past `most_tokens`.
        Raises Unanswered until the answers are stored.
        """
        from society.model.prompt import most_input_tokens, request_for, spare_tokens, with_complaint

        answers = tokens = 0
        fits = spare_tokens(prompt, self.models) >= 0
        while fits and answers < 2 and tokens + most_input_tokens(prompt) <= most_tokens:
            question = self._question(speaker, prompt.role, request_for(prompt, self.models, self._seed))
            if (reply := self._memory.reply(self._step.run, question.id)) is None:
                raise Unanswered([question])
            answers += 1
            tokens += reply.usage.input if reply.usage else most_input_tokens(prompt)
            try:
                if reply.fault:
                    raise Unusable(reply.fault)
                result = read(reply)
            except Unusable as reason:
                if reply.is_blocked:
                    break
                prompt = with_complaint(prompt, str(reason))
            else:
                self.consulted.append(
                    Consultation(speaker, "retried" if answers > 1 else "usable", answers, moves(result), tokens)
                )
                return result
        self.consulted.append(Consultation(speaker, "fallback", answers, tokens=tokens))
        return None

    def aside(self, speaker: str, prompt: "Prompt") -> Reply:
        """An answer that decides nothing. It is asked once in a run, as of round 0, and is no turn for the log."""
        from society.model.prompt import request_for

        apart = ModelGateway(self._memory, self.models, self._spending, Step(self._step.run, 0, self._step.name), 0)
        question = apart._question(speaker, prompt.role, request_for(prompt, self.models, 0))
        if (reply := self._memory.reply(self._step.run, question.id)) is None:
            raise Unanswered([question])
        return reply

    def nearest(self, query: str, texts: Sequence[str], count: int) -> list[int]:
        """The places of the texts that are closest in meaning to the query. With no embedding model, all of them."""
        if self.models.embedding is None:
            return list(range(len(texts)))
        wanted = list(dict.fromkeys([*texts, query]))
        vectors = self._memory.vectors(self.models, wanted)
        if missing := [text for text in wanted if text not in vectors]:
            size = TEXTS_PER_EMBEDDING_REQUEST
            request = {"model": self.models.embedding, "encoding_format": "float"}
            chunks = (missing[start : start + size] for start in range(0, len(missing), size))
            raise Unanswered([self._question(RETRIEVAL, "embedding", request | {"input": chunk}) for chunk in chunks])
        return sorted(range(len(texts)), key=lambda place: -_likeness(vectors[query], vectors[texts[place]]))[:count]

    def require_usable(self, consultations: Iterable[Consultation]) -> None:
        """A run that its policies carried must not pass for a model's."""
        figures = tally(consultations)
        if figures["usable_answers"] < self._spending.min_usable * max(figures["answers"], figures["turns"]):
            raise RunFailed(
                f"Only {figures['usable_answers']} of the model's {figures['answers']} answers were usable, and a live "
                f"run needs {self._spending.min_usable:.0%}. Those answers are stored. For fresh ones start a new run, "
                "with another model or --run-id; a small server may need --desk-json schema, or its own --context. "
                "To accept this one, give a lower --min-usable."
            )

    def _question(self, speaker: str, role: Role, request: dict[str, Any]) -> Question:
        identity = hashlib.sha256(msgspec.json.encode([speaker, self._step.round, request])).hexdigest()[:32]
        return Question(identity, speaker, self._step.round, role, request)


def side_by_side(tasks: Iterable[Callable[[], T]]) -> list[T]:
    """Runs every task, so that all that they need to ask can be asked at once."""
    results, questions = [], []
    for task in tasks:
        try:
            results.append(task())
        except Unanswered as unanswered:
            questions += unanswered.questions
    if questions:
        raise Unanswered(questions)
    return results


def tally(consultations: Iterable[Consultation]) -> dict[str, int]:
    turns = list(consultations)
    fallbacks = sum(turn.result == "fallback" for turn in turns)
    return {
        "turns": len(turns),
        "retried": sum(turn.answers > 1 for turn in turns),
        "fallbacks": fallbacks,
        "answers": sum(turn.answers for turn in turns),
        "usable_answers": len(turns) - fallbacks,
    }


def _likeness(first: Sequence[float], second: Sequence[float]) -> float:
    lengths = math.hypot(*first) * math.hypot(*second)
    return math.fsum(a * b for a, b in zip(first, second, strict=False)) / lengths if lengths else 0.0
