"""The report on a whole bench, and its headline for the terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tarmac.bench.airline_report import CORE, AirlineReport
from tarmac.bench.comparison import Comparison, before_sweep
from tarmac.bench.design import POLICY
from tarmac.bench.document import Chapter, ReportSection, ReportTable, files_of
from tarmac.bench.glossary import Glossary
from tarmac.bench.plots import Intervals
from tarmac.bench.results import BILL, TrialResult

MOST_PANELS = 4
FAILED = "These runs are in no figure below. The same command tries them again."
CHEATED = "These runs are in every figure below, though their logs record foul play and `tarmac verify` refuses them."
METHOD = [
    "A figure is a mean over seeds, ± half the width of its 95% interval (Student's t). Arms are compared on the same "
    "seeds, by paired differences, and † marks one whose interval leaves out zero. No allowance is made for the number "
    "of comparisons. A share of seeds has Clopper and Pearson's interval.",
    "± 0 means that every seed gave the same figure, not that no other seed could differ. A case folder is one case, "
    "so it is run once and has no interval.",
]


def comparisons(results: Sequence[TrialResult]) -> list[Comparison]:
    """Of the scenarios in which any run finished."""
    every = (Comparison(list(group)) for _, group in groupby(results, lambda result: result.trial.scenario))
    return [comparison for comparison in every if comparison.results]


def tally(results: Sequence[TrialResult]) -> str:
    failed, verified = sum(bool(each.error) for each in results), sum(bool(each.verified) for each in results)
    cheated = sum(bool(each.foul) for each in results)
    return f"{len(results) - failed:,} runs done and {failed:,} failed. {verified - cheated:,} logs verified." + (
        f" {cheated:,} failed an audit." * bool(cheated)
    )


def report_files(results: Sequence[TrialResult]) -> dict[str, bytes]:
    chapters, glossary = [], Glossary()
    for title, text, causes in (
        ("Failed runs", FAILED, [(each.trial, each.error) for each in results if each.error]),
        ("Failed audits", CHEATED, [(each.trial, each.foul) for each in results if each.foul]),
    ):
        if rows := [[trial.scenario, trial.label, str(trial.settings.seed), cause] for trial, cause in causes]:
            table = ReportTable(["Scenario", "Arm", "Seed", "Cause"], rows, 4)
            chapters.append(Chapter(title, glossary.defining([ReportSection("What went wrong", [text], table)], "")))
    for comparison in comparisons(results):
        sections = AirlineReport(comparison).sections() if _is_airline(comparison) else _plain_sections(comparison)
        page = "airline" if _is_airline(comparison) else comparison.scenario
        chapters.append(Chapter(comparison.scenario, glossary.defining(sections, page)))
    chapters.append(Chapter("Method", [ReportSection("How to read the figures", METHOD)]))
    return files_of(tally(results), chapters)


def headline(comparison: Comparison) -> list[list[str]]:
    """A row for each arm."""
    own = _own_titles(comparison)
    first = {name: title for place, (name, title) in enumerate(own.items()) if place < MOST_PANELS or "audit" in name}
    titles = CORE if _is_airline(comparison) else first
    unswept = {before_sweep(label) for label in comparison.labels if label.startswith("society")}
    labels = [arm for arm in comparison.arms if arm in comparison.labels or arm in unswept]
    table = comparison.table_of_means(labels, titles)
    return [list(column) for column in zip([comparison.scenario, *labels], *table.rows, strict=True)]


def _is_airline(comparison: Comparison) -> bool:
    return comparison.results[0].trial.is_airline


def _own_titles(comparison: Comparison) -> dict[str, str]:
    own = (name for result in comparison.results for name in result.figures)
    return {
        name: name.replace("_", " ").capitalize() for name in own if not (name in BILL or name.startswith("model_"))
    }


def _plain_sections(comparison: Comparison) -> Iterator[ReportSection]:
    """For any scenario, from the numbers in its summary."""
    titles, labels = _own_titles(comparison), comparison.labels
    means = {title: comparison.means(labels, name) for name, title in titles.items()}
    panels = [Intervals(title, row) for title, row in means.items() if len(set(row)) > 1][:MOST_PANELS]
    plots = comparison.plots("outcomes", labels, panels)
    yield ReportSection("Outcomes", ["For one run."], comparison.table_of_means(labels, titles), plots)
    policies = list(dict.fromkeys(each.trial.label for each in comparison.results if each.trial.brain == POLICY))
    if contrasts := comparison.possible({f"{arm} - {policies[0]}": (arm, policies[0]) for arm in policies[1:]}):
        yield ReportSection("Paired differences", [], comparison.table_of_differences(contrasts, titles))
    yield from comparison.model_sections(titles)
    yield comparison.bill_section(labels)
