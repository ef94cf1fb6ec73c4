"""The shapes of a model's answers."""

from pydantic import BaseModel, ConfigDict, Field


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class ClaimCall(Answer):
    """Ask for what is free."""

    cohort: str
    option: str
    parties: int = Field(ge=1)


class ContestCall(ClaimCall):
    """Claim with a stake for each party."""

    stake: int = Field(ge=1)


class ReleaseCall(Answer):
    """Give up what they hold."""

    cohort: str
    parties: int = Field(ge=1)


class ObjectCall(Answer):
    """These crews or gates will not do."""

    flight: str
    resources: list[str] = Field(min_length=1)


class YieldCall(Answer):
    """Concede, or withdraw your own."""

    contest: str


class HoldCall(Answer):
    """Do nothing."""


TOOLS: dict[str, type[Answer]] = {
    "claim": ClaimCall,
    "contest": ContestCall,
    "release": ReleaseCall,
    "object": ObjectCall,
    "yield": YieldCall,
    "hold": HoldCall,
}


class Position(Answer):
    dispute: str
    grant: list[str]
    argument: str = Field(min_length=1)


class Positions(Answer):
    papers: list[Position]


class Decision(Answer):
    option: str
    citation: str
    reason: str = Field(min_length=1)
