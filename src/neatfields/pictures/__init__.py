"""Pictures of runs and networks. Each is a Matplotlib figure: save it with `savefig`."""

from neatfields.pictures.growth import development
from neatfields.pictures.maps import activity, weights
from neatfields.pictures.page import report
from neatfields.pictures.progress import history
from neatfields.pictures.replays import replay
from neatfields.pictures.wiring import element, fields, network

__all__ = [
    "activity",
    "development",
    "element",
    "fields",
    "history",
    "network",
    "replay",
    "report",
    "weights",
]
