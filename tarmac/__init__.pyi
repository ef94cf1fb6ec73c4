from .outputs.presenter import Outputs as Outputs
from .outputs.presenter import Presenter as Presenter
from .outputs.presenter import UserData as UserData
from .runs.results import RunResult as RunResult
from .runs.results import RunStatus as RunStatus
from .runs.service import RunService as RunService
