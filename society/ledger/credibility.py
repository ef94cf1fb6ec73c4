"""The currency of contests. Balances plus open stakes equal the opening sum, plus premiums, less what was burnt."""

from typing import Literal

from society.values import Value

Result = Literal["won", "lost", "void"]
Means = Literal["yielded", "stake", "ruling", "sweep", "lapsed"]


class Settlement(Value, frozen=True):
    """How one desk's stake in the contest over a subject ended."""

    subject: str
    desk: str
    stake: int
    result: Result
    by: Means


def premium(stake: int) -> int:
    return (stake + 3) // 4


class Credibility:
    def __init__(self, balances: dict[str, int], stake_cap: int) -> None:
        self.balances = dict(balances)
        self.stake_cap = stake_cap

    def can_stake(self, desk: str, stake: int) -> bool:
        return 0 < stake <= min(self.stake_cap, self.balances[desk])

    def stake(self, desk: str, stake: int) -> None:
        self.balances[desk] -= stake

    def settle(self, settlement: Settlement) -> None:
        stake = settlement.stake
        self.balances[settlement.desk] += {"won": stake + premium(stake), "lost": 0, "void": stake}[settlement.result]
