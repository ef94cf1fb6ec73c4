from .airline.effects import Changes as Changes, PartyChange as PartyChange
from .outputs.choices import Options as Options, WaitingRuling as WaitingRuling
from .outputs.presenter import Outputs as Outputs, Presenter as Presenter, UserData as UserData
from .runs.remarks import CaseRemarks as CaseRemarks
from .runs.results import RunEvent as RunEvent, RunResult as RunResult, RunStatus as RunStatus
from .runs.service import RunService as RunService
