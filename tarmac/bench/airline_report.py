"""What the report says of an airline's scenario."""

from collections import Counter
from collections.abc import Callable, Iterator

from scenarios.airline.arms.catalogue import DEVIATIONS
from scenarios.airline.arms.payoffs import LOSSES
from scenarios.airline.domain.measures import REPORTED
from scenarios.airline.rulebooks.rulebook import STRANDED
from tarmac.bench.comparison import Comparison, before_sweep
from tarmac.bench.document import ReportSection, ReportTable
from tarmac.bench.figures import DECIDERS, FAILURES, HEAD_COUNTS, Figures
from tarmac.bench.intervals import difference, mean_of, pairs, share
from tarmac.bench.plots import Intervals, Stacks
from tarmac.bench.results import WORSE_OFF

NEGOTIATED = before_sweep("society")
PROTECTIVE = (*FAILURES, STRANDED)
LAYERS = {
    "Knowing the rules (greedy - blind-greedy)": ("greedy", "blind-greedy"),
    "Desks (no-mediator - greedy)": ("no-mediator", "greedy"),
    "Rulings (before sweep - no-mediator)": (NEGOTIATED, "no-mediator"),
    "The sweep (society - before sweep)": ("society", NEGOTIATED),
    "society - greedy": ("society", "greedy"),
    "society - solver": ("society", "solver"),
    "strategic - society": ("strategic", "society"),
}
CORE = {
    "protected_failed": "Protected passengers failed",
    STRANDED: "Vulnerable stranded",
    "unseated": "Unseated",
    "inconvenience": "Inconvenience",
    "unhoused": "Unhoused",
}
SERVICE = {
    "moved": "Moved",
    "overnight": "Overnight",
    "hotel_cost": "Cost of rooms",
    "connections_saved": "Connections saved",
    "special_needs_percent": "Special needs served, %",
    "duty_breaches": "Duty breaches, flights",
    "other_breaches": "Other breaches, parties",
}
GAPS = {
    "seated_illegally": "Seated illegally, and scored without that journey",
    **{f"gap_{name}": f"Gap to the optimum: {title.lower()}" for name, title in CORE.items()},
}
PROCESS = {
    "rounds": "Rounds to quiescence, or to the cap",
    "contests": "Contests",
    "credibility_staked": "Credibility staked",
    "stakes_at_cap": "Stakes at the cap",
    "contests_left_open": "Contests open when the rounds ended",
    "contests_open_at_round_cap": "Of those, at the round cap",
    "deadlocks": "Deadlocks",
    "cycles": "Of those, wait-for cycles",
    "rulings": "Rulings, without the sweep",
    "rule_conflicts": "Conflicts between rules, met by rulings",
    "no_rule_applies": "Cases that no rule covers, met by rulings",
    "exceptions": "Exceptions for a person",
    **{f"seats_{how}": f"Seats decided: {how}" for how in DECIDERS},
}
FINDINGS = (
    "Each claim is tested seed by seed. In brackets is the 95% interval for the share of seeds on which it holds."
)
STAKE_BANDS = (range(1, 3), range(3, 5), range(5, 7), range(7, 10), range(10, 11))


class AirlineReport:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        folder = comparison.results[0].trial.source.folder
        assert folder
        self._classes = folder.case.rulebook.class_order
        self._ranking = [measure for measure in folder.case.rulebook.measures if measure in REPORTED]
        self._titles = {f"{each}_failed": f"Failed: {each}" for each in self._classes} | CORE | SERVICE
        deviating = {result.trial.label for result in comparison.results if result.trial.settings.arm in DEVIATIONS}
        self._labels = [label for label in comparison.labels if label not in deviating]

    def sections(self) -> Iterator[ReportSection]:
        if claims := self.claims():
            yield ReportSection(
                "Findings", [FINDINGS], ReportTable(["Claim", "Holds on"], [list(claim) for claim in claims.items()], 2)
            )
        if self._labels:
            yield self._outcomes()
        yield from self._layers()
        yield from self._process()
        yield self._strategy()
        yield from self._comparison.model_sections(self._titles)
        if any(result.verified for result in self._comparison.results):
            yield self._comparison.bill_section(self._labels or self._comparison.labels)

    def _rank(self, figures: Figures) -> list[float]:
        return [figures[measure] for measure in self._ranking]

    def claims(self) -> dict[str, str]:
        def same(*measures: str) -> Callable[[Figures, Figures], bool]:
            return lambda a, b: all(a.get(measure) == b.get(measure) for measure in measures)

        def at_most(measure: str) -> Callable[[Figures, Figures], bool]:
            return lambda a, b: a[measure] <= b[measure]

        tests: dict[str, tuple[str, str, Callable[[Figures, Figures], bool]]] = {
            "society equals solver on every head count": ("society", "solver", same(*HEAD_COUNTS)),
            "society leaves no more unhoused than solver": ("society", "solver", at_most("unhoused")),
            "society is no worse than greedy": ("society", "greedy", lambda a, b: self._rank(a) <= self._rank(b)),
            "society is better than greedy": ("society", "greedy", lambda a, b: self._rank(a) < self._rank(b)),
            "Before its sweep, society fails no more protected passengers than solver": (
                NEGOTIATED,
                "solver",
                at_most("protected_failed"),
            ),
            "With every desk strategic, no more are failed or stranded": ("strategic", "society", same(*PROTECTIVE)),
            "With every desk strategic, no protected party is worse off, even by a tie that falls the other way": (
                "strategic",
                "society",
                lambda a, _: not a[WORSE_OFF],
            ),
        }
        arms, found = self._comparison.arms, {}
        for claim, (first, second, holds) in tests.items():
            if both := pairs(arms.get(first, {}), arms.get(second, {})):
                found[claim] = share(sum(holds(a, b) for a, b in both), len(both))
        return found

    def _stacks(self, title: str, labels: list[str], parts: dict[str, str]) -> Stacks:
        means = {part: self._comparison.means(labels, name) for part, name in parts.items()}
        return Stacks(title, {part: [each.mean if each else 0 for each in row] for part, row in means.items()})

    def _outcomes(self) -> ReportSection:
        comparison = self._comparison
        labels = [arm for label in self._labels for arm in (before_sweep(label), label) if arm in comparison.arms]
        panels: list[Intervals | Stacks] = [
            self._stacks("Protected passengers failed", labels, {each: f"{each}_failed" for each in self._classes}),
            *(Intervals(CORE[name], comparison.means(labels, name)) for name in (STRANDED, "unseated", "unhoused")),
        ]
        order = ", ".join(self._ranking).replace("_", " ")
        text = [
            f"Passengers, for one run. Plans compare on these measures, in order: {order}. "
            "Rooms are given out once the journeys are settled, so a better plan can leave more unhoused."
        ]
        if "blind-greedy" in labels:
            text.append("blind-greedy is scored on what of its plan may legally be flown.")
        table = comparison.table_of_means(labels, self._titles | GAPS)
        return ReportSection("Outcomes", text, table, comparison.plots("outcomes", labels, panels))

    def _layers(self) -> Iterator[ReportSection]:
        comparison = self._comparison
        if not (contrasts := comparison.possible(LAYERS)):
            return
        table, tallies = comparison.table_of_differences(contrasts, self._titles), []
        for first, second in contrasts.values():
            ranks = [(self._rank(a), self._rank(b)) for a, b in pairs(comparison.arms[first], comparison.arms[second])]
            better, worse = sum(a < b for a, b in ranks), sum(a > b for a, b in ranks)
            tallies.append(f"{better} / {len(ranks) - better - worse} / {worse}")
        table.rows.append(["Seeds better / same / worse, by the rulebook", *tallies])
        panels = [Intervals(title, comparison.differences(contrasts, name)) for name, title in CORE.items()]
        text = ["Paired differences. In the plots, left of zero is a gain."]
        yield ReportSection("What each layer adds", text, table, comparison.plots("layers", list(contrasts), panels))

    def _process(self) -> Iterator[ReportSection]:
        comparison = self._comparison
        if not (labels := [label for label in self._labels if mean_of(comparison.arms[label], "rounds")]):
            return
        stakes = {label: Counter[int]() for label in labels}
        for result in comparison.results:
            stakes.get(result.trial.label, Counter()).update(result.stakes)
        bands = {
            f"{band[0]}-{band[-1]}" if len(band) > 1 else f"{band[0]}, the cap": [
                sum(stakes[label][stake] for stake in band) / len(comparison.arms[label]) for label in labels
            ]
            for band in STAKE_BANDS
        }
        deciders = self._stacks("Who decided each seat", labels, {how: f"seats_{how}" for how in DECIDERS})
        plots = comparison.plots("negotiation", labels, [deciders, Stacks("Stakes in a run, by size", bands)])
        text = ["A seat counts for whatever last changed it. runs.csv lists each run's stakes."]
        yield ReportSection("The negotiation", text, comparison.table_of_means(labels, PROCESS), plots)

    def _strategy(self) -> ReportSection:
        title, arms, rows = "What strategy buys", self._comparison.arms, []
        for arm, desk in DEVIATIONS.items():
            if both := pairs(arms.get(arm, {}), arms.get("society", {})):
                gains = [
                    difference(arms[before_sweep(arm)], arms[NEGOTIATED], f"payoff_{desk}"),
                    difference(arms[arm], arms["society"], f"payoff_{desk}"),
                    difference(arms[arm], arms["society"], f"credibility_{desk}"),
                    difference(arms[before_sweep(arm)], arms[NEGOTIATED], "protected_failed"),
                ]
                harmed = sum(any(a.get(measure, 0) > b.get(measure, 0) for measure in PROTECTIVE) for a, b in both)
                swapped = sum(bool(a[WORSE_OFF]) for a, _ in both)
                cells = [gain.text(is_difference=True) if gain else "" for gain in gains]
                rows.append([desk, LOSSES[desk], *cells, f"{harmed} of {len(both)}", f"{swapped} of {len(both)}"])
        if not rows:
            return ReportSection(
                title, ["Not measured. Add --deviations to have each desk deviate while the rest are sincere."]
            )
        header = [
            *("Desk that deviates", "It wants fewer", "Its gain before the sweep", "Its gain in the final plan"),
            *("Its credibility", "Protected failed before the sweep", "Seeds with more failed or stranded"),
            "Seeds in which a protected party loses a tie",
        ]
        text = ["One desk plays for itself while the others are sincere, less the run in which all are sincere."]
        return ReportSection(title, text, ReportTable(header, rows, 2))
