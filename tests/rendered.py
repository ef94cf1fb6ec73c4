"""A case's outputs, made in this process."""

import csv
import io

from scenarios.airline.domain.parties import party_name
from scenarios.airline.results.plan import plan_of
from society.scenario.verifier import verify_log
from tarmac.airline.answers import Answers
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import render
from tests.support import KEYS, Negotiated


class Rendered:
    def __init__(self, case, columns=(), notes=None, measured=None, **settings):
        run = Negotiated(case, **settings)
        self.case, self.pseudonyms = case, run.pseudonyms
        self.verified = verify_log(run.log, KEYS.public, allow_open=True)
        self.roster = Roster({name: booking for booking, name in run.pseudonyms.items()}, columns, notes or {})
        self.answers = Answers(plan_of(self.verified.procedure), self.roster)
        self._measured = measured

    @property
    def files(self):
        return render(self.verified, self.roster, self._measured).files

    def rows(self, name):
        return list(csv.DictReader(io.StringIO(self.files[name].decode("utf-8-sig"), newline="")))

    def party(self, booking, trip=1):
        return party_name(self.pseudonyms[booking], trip)

    def placement(self, booking, trip=1):
        return self.answers.plan.placement(self.party(booking, trip))

    @property
    def trips(self):
        return sorted(map(self.roster.trip_of, self.answers.plan.world.parties))

    def cells(self, name, *columns):
        return [tuple(row[column] for column in columns) for row in self.rows(name)]
