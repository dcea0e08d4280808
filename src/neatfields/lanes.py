"""All that the world of a compiled task is written with."""

from neatfields.compiled.functions import clamp, gaussian, sine, tanh
from neatfields.compiled.jit import helper
from neatfields.compiled.lanes import fma, load, spread, square_root, store, where
from neatfields.tasks.control import get_lane, set_lane

__all__ = [
    "clamp",
    "fma",
    "gaussian",
    "get_lane",
    "helper",
    "load",
    "set_lane",
    "sine",
    "spread",
    "square_root",
    "store",
    "tanh",
    "where",
]
