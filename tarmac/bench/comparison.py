"""One scenario's results, arranged by arm, and the tables that any scenario's report is made of."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tarmac.bench.design import HOSTED, POLICY
from tarmac.bench.document import Plot, ReportSection, ReportTable
from tarmac.bench.figures import BEFORE_SWEEP, Figures
from tarmac.bench.intervals import Estimate, Series, difference, mean_of, pairs
from tarmac.bench.plots import Intervals, Stacks, draw
from tarmac.bench.results import BILL, TrialResult

Titles = Mapping[str, str]  # Columns of runs.csv, with what the report calls them.
Contrasts = Mapping[str, tuple[str, str]]  # Each is one arm less another.


def before_sweep(label: str) -> str:
    return f"{label}, before sweep"


class Comparison:
    def __init__(self, results: Sequence[TrialResult]) -> None:
        self.scenario = results[0].trial.scenario
        self.results = [result for result in results if not result.error]
        arms: dict[str, dict[int, Figures]] = defaultdict(dict)
        for result in self.results:
            label, seed, figures = result.trial.label, result.trial.settings.seed, result.figures
            if earlier := {n.removeprefix(BEFORE_SWEEP): x for n, x in figures.items() if n.startswith(BEFORE_SWEEP)}:
                arms[before_sweep(label)][seed] = earlier
            arms[label][seed] = figures
        self.arms: Mapping[str, Series] = dict(arms)
        self.labels = list(dict.fromkeys(result.trial.label for result in self.results))

    def possible(self, contrasts: Contrasts) -> Contrasts:
        return {name: (a, b) for name, (a, b) in contrasts.items() if pairs(self.arms.get(a, {}), self.arms.get(b, {}))}

    def means(self, labels: Iterable[str], name: str) -> list[Estimate | None]:
        return [mean_of(self.arms[label], name) for label in labels]

    def differences(self, contrasts: Contrasts, name: str) -> list[Estimate | None]:
        return [difference(self.arms[a], self.arms[b], name) for a, b in contrasts.values()]

    def table_of_means(self, labels: Sequence[str], titles: Titles) -> ReportTable:
        return _table(labels, {title: self.means(labels, name) for name, title in titles.items()}, is_difference=False)

    def table_of_differences(self, contrasts: Contrasts, titles: Titles) -> ReportTable:
        rows = {title: self.differences(contrasts, name) for name, title in titles.items()}
        return _table(list(contrasts), rows, is_difference=True)

    def plots(self, name: str, rows: Sequence[str], panels: Sequence[Intervals | Stacks]) -> list[Plot]:
        return [
            Plot(f"{self.scenario}-{name}-{n}", f"{each.title}. The tables give the figures.", draw(rows, each))
            for n, each in enumerate(panels, 1)
        ]

    def model_sections(self, titles: Titles) -> list[ReportSection]:
        """Each arm that a model played, less its policy twin."""
        live = [result for result in self.results if result.trial.brain != POLICY]
        twins = {
            name(result.trial.label): (name(result.trial.label), name(result.trial.settings.arm))
            for result in live
            for name in (before_sweep, str)
        }
        if not (contrasts := self.possible(twins)):
            return []
        servers = "; ".join(sorted({result.served_by for result in live if result.served_by})) or "nobody"
        text = ["Each arm played by the model, less the same arm played by policies on the same seed."]
        text.append(f"Answers came from {servers}.")
        if live[0].trial.brain != HOSTED:
            text.append(
                "That is a server of your own, or a stand-in: it is not Alibaba's service, and the names that it gives "
                "are unchecked. None of these figures is a result for hosted Qwen."
            )
        return [ReportSection("The model against its policy twin", text, self.table_of_differences(contrasts, titles))]

    def bill_section(self, labels: Sequence[str]) -> ReportSection:
        own = (name for result in self.results for name in result.figures if name.startswith("model_"))
        titles = BILL | {name: name.replace("_", " ").capitalize() for name in own if name not in BILL}
        if all(result.trial.brain == POLICY for result in self.results):
            titles = {name: BILL[name] for name in ("input_tokens", "output_tokens", "cost", "seconds")}
        note = "For one run. Seconds are wall time, with other runs going on beside it. Policies call no model."
        logged = [label for label in labels if mean_of(self.arms[label], "seconds")]
        return ReportSection("Tokens, seconds and cost", [note], self.table_of_means(logged, titles))


def _table(
    columns: Sequence[str], rows: Mapping[str, Sequence[Estimate | None]], *, is_difference: bool
) -> ReportTable:
    def cell(estimate: Estimate | None) -> str:
        return estimate.text(is_difference=is_difference) if estimate else ""

    return ReportTable(["", *columns], [[title, *map(cell, row)] for title, row in rows.items() if any(row)])
