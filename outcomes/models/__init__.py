from outcomes.models.dataset import DataSet, Source
from outcomes.models.job import UNFINISHED, Job, State
from outcomes.models.outcome import Counted, Definition, Outcome
from outcomes.models.run import Run

__all__ = ["UNFINISHED", "Counted", "DataSet", "Definition", "Job", "Outcome", "Run", "Source", "State"]
