"""Scripts for the stand-in. They read the prompt as a model would, and know nothing else."""

import math
import re

from tests.standin import Says, says_json


def user_text(body):
    return body["messages"][-1]["content"]


def speaker(body):
    return re.match(r"You are ([\w-]+)\.", user_text(body)).group(1)


def tables(body):
    found = {}
    for block in user_text(body).split("\n\n")[1:]:
        header, *rows = block.split("\n")
        name, _, columns = header.partition(" ")
        if name.isupper():
            columns = columns.split("|")
            found[name] = [dict(zip(columns, row.split("|", len(columns) - 1), strict=True)) for row in rows]
    return found


def diligent(body):
    """Does what the handbook advises."""
    sheet = tables(body)
    if "tools" in body:
        bids = {"rebooking": _seat, "passenger-advocate": _protect, "hotel": _house}
        return Says(calls=bids.get(speaker(body), _object)(sheet) or [("hold", {})])
    return _rule(sheet, "O1") if "OPTIONS" in sheet else _argue(sheet, speaker(body))


def grudging(body):
    """Legal, but the Advocate never asks for anything, and the Duty Manager picks the last option."""
    sheet = tables(body)
    if "tools" in body and speaker(body) == "passenger-advocate":
        return Says(calls=[("hold", {})])
    return _rule(sheet, sheet["OPTIONS"][-1]["id"]) if "OPTIONS" in sheet else diligent(body)


def _seat(sheet):
    free = {
        flight["id"]: {cabin: int(seats) for cabin, seats in re.findall(r"([FJWY])(\d+)", flight["free"])}
        for flight in sheet.get("FLIGHTS", ())
    }

    def urgency(row):
        return math.inf if row["latest"] == "-" else int(row["latest"]), -int(row["size"])

    calls = []
    for cohort in sorted(sheet.get("COHORTS", ()), key=urgency):
        left, size = int(cohort["parties"]), int(cohort["size"])
        for option in cohort["options"].strip("-").split() if cohort["blocks"] == "-" else ():
            count, legs = 0, [leg for leg in option.split("+") if leg in free and leg not in cohort["own"].split("+")]
            while count < left and all(max(free[leg].values(), default=0) >= size for leg in legs):
                count += 1
                for leg in legs:
                    free[leg][max(free[leg], key=free[leg].get)] -= size
            if count:
                calls.append(("claim", {"cohort": cohort["id"], "option": option, "parties": count}))
                left -= count
    return calls


def _protect(sheet):
    calls = [("yield", {"contest": row["id"]}) for row in sheet.get("CONTESTS", ()) if row["harmed_now"] == "no"]
    return calls + [("contest", _first_option(cohort) | {"stake": 3}) for cohort in sheet.get("COHORTS", ())]


def _first_option(cohort):
    return {"cohort": cohort["id"], "option": cohort["options"].split()[0], "parties": int(cohort["parties"])}


def _object(sheet):
    flights = {flight["id"]: flight for flight in sheet["FLIGHTS"]}
    calls = []
    for row in sheet.get("CREWS", []) + sheet.get("GATES", []):
        departs, arrives = (int(flights[row["flight"]][time]) for time in ("departs", "arrives"))
        is_late = arrives > int(row["must_land_by"]) if "crew" in row else departs > int(row["must_leave_by"])
        if is_late or departs < int(row["may_leave_from"]):
            calls.append(("object", {"flight": row["flight"], "resources": [row.get("crew") or row["gate"]]}))
    return calls


def _house(sheet):
    return [("claim", _first_option(cohort)) for cohort in sheet["COHORTS"]]


def _argue(sheet, desk):
    papers = {row["dispute"]: [] for row in sheet["CONTESTS"]}
    for row in sheet["CONTESTS"]:
        papers[row["dispute"]] += [row["id"]] * (row["by"] == desk)
    argument = f"These seats on F1 matter to {desk}."
    return says_json(
        {"papers": [{"dispute": name, "grant": rows, "argument": argument} for name, rows in papers.items()]}
    )


def _rule(sheet, label):
    option = next(row for row in sheet["OPTIONS"] if row["id"] == label)
    measures = [name for name in option if name not in ("id", "parties_changed")]
    citations = [
        position["breaks"].strip("-") or next((name for name in measures if position[name] != option[name]), None)
        for position in sheet["POSITIONS"]
    ]
    citation = next(filter(None, citations), "tie-break")
    return Says(f'```json\n{{"option": "{label}", "citation": "{citation}", "reason": "Scripted choice."}}\n```')
