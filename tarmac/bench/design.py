"""Which runs a bench is made of."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scenarios.airline.arms.blind import BLIND_GREEDY
from scenarios.airline.arms.catalogue import ARMS, COMPARED, DEVIATIONS, MODEL_ARMS
from society.errors import BadInput
from society.log.opening import Settings
from society.model.settings import Models
from tarmac.airline.cases import Source, find_source

POLICY, HOSTED, OWN_SERVER = "policy", "qwen", "own-server"
MOST_SEEDS = 1000


@dataclass(frozen=True)
class Trial:
    scenario: str  # Safe as a folder's name.
    source: Source
    settings: Settings

    @property
    def brain(self) -> str:
        """Only Alibaba's service is known to serve Qwen. Any other server may answer with anything."""
        models = self.settings.models
        return POLICY if models is None else HOSTED if models.is_hosted else OWN_SERVER

    @property
    def label(self) -> str:
        return self.settings.arm if self.brain == POLICY else f"{self.settings.arm}+{self.brain}"

    @property
    def folder(self) -> str:
        return f"runs/{self.scenario}/{self.label}/{self.settings.seed}"

    @property
    def is_airline(self) -> bool:
        return self.source.folder is not None

    @property
    def is_logged(self) -> bool:
        return not (self.is_airline and self.settings.arm == BLIND_GREEDY)


def read_seeds(text: str) -> list[int]:
    """`10` is the first ten, from 0. `3-7` and `1,4,9-12` name them."""
    text = text.replace(" ", "")
    spans = [re.fullmatch(r"([0-9]{1,15})(?:-([0-9]{1,15}))?", part) for part in text.split(",")]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if text.isdecimal() and ranges[0]:
        ranges = [range(int(text))]
    if not all(ranges) or sum(map(len, ranges)) > MOST_SEEDS:
        raise BadInput(
            f"--seeds takes a count such as 10, or seeds such as 7-7 or 1,4,10-19, {MOST_SEEDS:,} at most. "
            f"It cannot use {text!r}."
        )
    return sorted({seed for span in ranges for seed in span})


def lay_out(
    names: Sequence[str], arms: Sequence[str], seeds: Sequence[int], models: Models | None, *, deviations: bool = False
) -> list[Trial]:
    """With `models`, each arm that a model can play is run twice: by its policies, and by the model."""
    trials: list[Trial] = []
    known: dict[str, None] = {}
    for name in dict.fromkeys(names):
        first = find_source(name, seeds[0])
        label = _label(Path(first.path).name if first.path else name, {trial.scenario for trial in trials})
        usual, offered, playable = _arms_of(first)
        known |= dict.fromkeys(offered)
        wanted = {*(arms or usual), *(("society", *DEVIATIONS) if deviations and first.folder else ())}
        if not (chosen := [arm for arm in offered if arm in wanted]):
            raise BadInput(f"{name} has no arm {arms[0]!r}. Choose from {', '.join(offered)}.")
        # No seed varies a folder, and ten copies of one case would only feign certainty.
        sources = {0: first} if first.path else {seed: find_source(name, seed) for seed in seeds}
        trials += _trials(label, sources, chosen, None)
        trials += _trials(label, sources, [arm for arm in chosen if models and arm in playable], models)
    if unknown := [arm for arm in arms if arm not in known]:
        raise BadInput(f"There is no arm {unknown[0]!r}. Choose from {', '.join(known)}.")
    if models and all(trial.brain == POLICY for trial in trials):
        raise BadInput("None of these arms has a part for a model. Leave out --brain, or --arm.")
    return trials


def _arms_of(source: Source) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
    """Those that are run by default, all that there are, and those that a model can play."""
    if source.folder:
        return COMPARED, list(dict.fromkeys([*COMPARED, *ARMS])), MODEL_ARMS
    return source.scenario.arms, source.scenario.arms, source.scenario.model_arms


def _trials(label: str, sources: dict[int, Source], arms: Sequence[str], models: Models | None) -> Iterator[Trial]:
    for arm in arms:
        for seed, source in sources.items():
            yield Trial(label, source, Settings(arm, HOSTED if models else POLICY, seed, models=models))


def _label(name: str, taken: Collection[str]) -> str:
    plain = re.sub(r"[^\w.-]+", "-", name).strip("-.")[:60] or "case"
    candidates = (plain if number == 1 else f"{plain}-{number}" for number in range(1, len(taken) + 2))
    return next(each for each in candidates if each.casefold() not in map(str.casefold, taken))
