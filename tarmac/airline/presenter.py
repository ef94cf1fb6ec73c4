"""Which files an airline's run writes, and what the terminal shows of it."""

from collections.abc import Mapping
from typing import Any

from scenarios.airline.domain.wording import by_cause, count, trips_of_bookings
from scenarios.airline.files.reader import collection_paused
from scenarios.airline.remarks.proposals import remarks_in_words
from scenarios.airline.results.exceptions import describe
from scenarios.airline.results.plan import plan_of
from scenarios.airline.rulebooks.rulebook import STRANDED
from society.ledger.claims import Referral
from society.scenario.procedure import Procedure
from society.scenario.verifier import Verified
from tarmac.airline.answers import Answers
from tarmac.airline.bulletins import bulletin_files
from tarmac.airline.report.page import report_html
from tarmac.airline.roster import Roster
from tarmac.airline.sheet import sheet_of
from tarmac.airline.tables import Tables, extras_csv, rooms_csv
from tarmac.outputs.presenter import Outputs, Presenter, UserData

MORE_EFFORT = "not all proven optimal. To search for longer, run again with --time-limit SECONDS"


class AirlinePresenter(Presenter):
    @collection_paused()
    def outputs(self, verified: Verified, summary: dict[str, Any], user_data: UserData) -> Outputs:
        plan = plan_of(verified.procedure)
        answers = Answers(plan, Roster(**vars(user_data)))
        sheet = sheet_of(answers)
        tables = Tables(sheet, answers)
        summary = plan.figures(sheet.tallies()) | {"exceptions": len(tables.exceptions)} | summary
        summary |= {"remarks": answers.roster.proposals.figures()} if answers.roster.proposals else {}
        files = {
            "plan.csv": tables.plan_csv(),
            "rooms.csv": rooms_csv(answers),
            "extras.csv": extras_csv(plan),
            "exceptions.csv": tables.exceptions_csv(),
        } | bulletin_files(answers)
        report = report_html(answers, sheet, tables, verified.entries, summary, files.get("changes.csv", b""))
        return Outputs(summary, files | {"report.html": report})

    def headline(self, summary: Mapping[str, Any]) -> list[tuple[str, str]]:
        def figure(measure: str) -> str:
            gap = summary["gaps"][measure]
            doubt = "not proven optimal" if gap is None else f"at most {gap:,} above the optimum"
            return f"{summary[measure]:,}" + (f" ({doubt})" if gap != 0 else "")

        def unconfirmed(category: str) -> str:
            bookings = summary.get("remarks", {}).get("open_by_class", {}).get(category)
            return f", not counting {count(bookings, 'booking')} with an unconfirmed need" if bookings else ""

        is_proven = all(proven for measure, proven in summary["proven_optimal"].items() if measure != "inconvenience")
        whose = trips_of_bookings(summary["trips"], summary["bookings"])
        return [
            ("Displaced", f"{count(summary['displaced'], 'passenger')} in {whose}"),
            *([("By cause", by_cause(summary["displaced_by"]))] if summary["displaced"] else []),
            ("Seated", f"{summary['seated']:,}"),
            ("Unseated", figure("unseated")),
            *((f"Failed: {each}", figure(f"{each}_failed") + unconfirmed(each)) for each in summary["class_order"]),
            *([("Vulnerable stranded", figure(STRANDED))] if STRANDED in summary else []),
            *([("Remarks", remarks_in_words(summary["remarks"]))] if "remarks" in summary else []),
            ("Head counts", "proven optimal" if is_proven else MORE_EFFORT),
            ("Overnight", f"{summary['overnight']:,}, of whom {summary['unhoused']:,} lack a room"),
            ("Rulings", f"{summary['rulings']:,} in {summary['rounds']:,} rounds, and {summary['sweeps']:,} by sweep"),
            ("Exceptions", f"{summary['exceptions']:,}"),
        ]

    def describe(self, referral: Referral, procedure: Procedure, user_data: UserData) -> str:
        return describe(referral, plan_of(procedure).world.rulebook, Roster(**vars(user_data)).name_of)
