"""The five values that must travel, minted afresh for each run."""

from dataclasses import dataclass
from itertools import count, permutations
from operator import contains

from society.log.canonical import digest
from society.log.keys import Keys
from society.log.opening import Settings

CODE_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # pragma: allowlist secret


@dataclass(frozen=True)
class Witness:
    tool: str  # Where it is needed.
    parameter: str
    places: tuple[str, ...] = (CODE_LETTERS,) * 8  # The characters that each place may hold.

    def could_be(self, text: str) -> bool:
        return len(text) == len(self.places) and all(map(contains, self.places, text))

    def spelt(self, number: int) -> str:
        characters = []
        for place in self.places:
            number, index = divmod(number, len(place))
            characters.append(place[index])
        return "".join(characters)


# In the order in which the machine needs them.
WITNESSES = {
    "align_key": Witness("rotate_ring", "key"),
    "ring_sequence": Witness("rotate_ring", "sequence"),
    "reactor_frequency": Witness("set_frequency", "frequency", ("123456789", "0123456789", "0123456789")),
    "part_spec": Witness("fabricate", "specification"),
    "interlock_code": Witness("release_interlock", "code"),
}


def mint(settings: Settings, keys: Keys) -> dict[str, str]:
    """From the secret, so that neither the seed nor the log of another run gives them away."""
    drawings = (
        {name: each.spelt(int(keys.mint(name, digest(settings), attempt), 16)) for name, each in WITNESSES.items()}
        for attempt in count()
    )
    return next(filter(are_sound, drawings))


def are_sound(values: dict[str, str]) -> bool:
    return (
        values.keys() == WITNESSES.keys()
        and all(WITNESSES[name].could_be(value) for name, value in values.items())
        and not any(first in second for first, second in permutations(values.values(), 2))
    )
