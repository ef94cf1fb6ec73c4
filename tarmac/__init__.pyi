from .outputs.presenter import Outputs as Outputs, Presenter as Presenter, UserData as UserData
from .runs.results import RunResult as RunResult, RunStatus as RunStatus
from .runs.service import RunService as RunService
