"""A normal distribution over weights, which learns its centre, its size and its shape.

This is matrix adaptation (Beyer and Sendhoff 2017), a form of CMA-ES without a decomposition. The
worse half of the samples shrinks the shape, and samples come in mirrored pairs.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.memory import copy_items, tail
from neatfields.compiled.random import STREAM, Purpose, normal, start
from neatfields.compiled.records import Box

Vector = NDArray[np.float64]

MOST_CORRELATED = 256  # With more weights, a full shape is too slow to compute and to learn.
LARGEST_SIZE = 1.0  # Larger steps only saturate the neurons, where nothing tells the way back.
AXIS_SPEED = 0.1

_RATE = np.dtype([(name, "f8") for name in ("path", "rank_one", "rank_many", "axes", "largest")])


class Strategy(NamedTuple):
    """A sample is `centre + size * noise @ shape`, for standard normal noise."""

    centre: Vector  # (weights,)
    shape: Vector  # (weights, weights), or for many weights just the diagonal: (weights, 1)
    path: Vector  # (weights,): the recent steps of the centre, in terms of the noise.
    size: Vector  # (1,)

    @classmethod
    def around(cls, centre: Vector, deviations: Vector) -> "Strategy":
        shape = np.diag(deviations) if len(centre) <= MOST_CORRELATED else deviations[:, None]
        return cls(centre, shape, np.zeros(len(centre)), np.ones(1))

    @property
    def is_full(self) -> bool:
        return bool(self.shape.shape[1] > 1)

    @property
    def deviations(self) -> Vector:
        return np.asarray(self.size * np.sqrt(np.square(self.shape).sum(0 if self.is_full else 1)))

    def copy(self) -> "Strategy":
        return Strategy(self.centre.copy(), self.shape.copy(), self.path.copy(), self.size.copy())


class Draws(NamedTuple):
    """Room for a generation. Member 0 is the centre; 2p + 1 and 2p + 2 are pair p."""

    noise: Vector  # (pairs, weights)
    steps: Vector  # (pairs + 1, weights): noise @ shape, and a spare row.
    pulls: Vector  # (pairs,): how much the centre moves along each pair.
    spreads: Vector  # (pairs,): how much the shape grows along each pair.
    stream: NDArray[Any]
    rank_weights: Vector  # (members - 1,): adding up to 1 in the better half, and -1 in the other.
    rates: Box

    @classmethod
    def with_room(cls, members: int, weights: int) -> "Draws":
        pairs = members // 2
        return cls(
            np.zeros((pairs, weights)),
            np.zeros((pairs + 1, weights)),
            np.zeros(pairs),
            np.zeros(pairs),
            np.zeros(1, STREAM),
            *_constants(members - 1, weights),
        )


def _constants(samples: int, weights: int) -> tuple[Vector, Box]:
    """The usual ones of CMA-ES (Hansen 2016, Table 1)."""
    raw = np.array([math.log((samples + 1) / (2 * rank)) for rank in range(1, samples + 1)])
    better, worse = raw.clip(min=0), raw.clip(max=0)
    better, worse = better / better.sum(), worse / -worse.sum()
    mass = 1 / np.square(better).sum()
    rank_one = 2 / ((weights + 1.3) ** 2 + mass)
    rank_many = 2 * (mass - 1.75 + 1 / mass) / ((weights + 2) ** 2 + mass)
    rank_many = min(rank_many, 0.5, 0.3 + 1.8 / weights)  # Or the worse half could flatten it.
    path = (mass + 2) / (weights + mass + 5)
    axes = AXIS_SPEED * mass / (weights + mass + 5)
    return better + worse, np.array([(path, rank_one, rank_many, axes, LARGEST_SIZE)], _RATE)


@kernel
def sample(
    strategy: Strategy,
    draws: Draws,
    genes: NDArray[Any],
    limit: float,
    seed: int,
    generation: int,
    first_member: int,
    children: NDArray[Any],
) -> None:
    """Fill `children` with a copy of the connection genes for each member, with drawn weights."""
    count, stream = len(genes), draws.stream[0]
    for pair in range(len(draws.noise)):
        start(stream, seed, Purpose.BREEDING, generation, first_member + pair)
        for gene in range(count):
            draws.noise[pair, gene] = normal(stream)
        _shaped(draws.noise[pair], strategy.shape, draws.steps[pair])
    for member in range(len(draws.rank_weights) + 1):
        child, step = tail(children, member * count), draws.steps[max(member - 1, 0) // 2]
        reach = strategy.size[0] * (member > 0) * (1 if member % 2 else -1)
        copy_items(child, genes, count)
        for gene in range(count):
            child[gene].weight = min(max(strategy.centre[gene] + reach * step[gene], -limit), limit)


@kernel
def learn(
    strategy: Strategy, draws: Draws, fitness: Vector, order: NDArray[np.int64], limit: float
) -> None:
    """`fitness` leaves out the centre's, and `order` lists it from worst to best."""
    rates, count, path = draws.rates[0], len(strategy.centre), strategy.path
    _weigh_pairs(draws, fitness, order)
    pull = _dot(draws.pulls, draws.pulls)
    if pull == 0:  # Each pair scored alike.
        return
    _scale(path, 1 - rates.path)
    gain = math.sqrt(rates.path * (2 - rates.path) / pull)
    for pair in range(len(draws.noise)):
        _add(strategy.centre, strategy.size[0] * draws.pulls[pair], draws.steps[pair])
        _add(path, gain * draws.pulls[pair], draws.noise[pair])
    for gene in range(count):
        strategy.centre[gene] = min(max(strategy.centre[gene], -limit), limit)
    _reshape(strategy, draws)
    growth = math.exp(min(1.0, rates.path / 2 * (_dot(path, path) / count - 1)))
    strategy.size[0] = min(strategy.size[0] * growth, rates.largest)


@inlined
def _weigh_pairs(draws: Draws, fitness: Vector, order: NDArray[np.int64]) -> None:
    """Equals share their ranks' weights."""
    _scale(draws.pulls, 0.0)
    _scale(draws.spreads, 0.0)
    last, first = len(order) - 1, 0
    while first <= last:
        end, better, both = first, 0.0, 0.0
        while end <= last and fitness[order[last - end]] == fitness[order[last - first]]:
            better += max(draws.rank_weights[end], 0.0)
            both += draws.rank_weights[end]
            end += 1
        for rank in range(first, end):
            member = order[last - rank]
            draws.pulls[member // 2] += better / (end - first) * (1 - 2 * (member % 2))
            draws.spreads[member // 2] += both / (end - first)
        first = end


@inlined
def _reshape(strategy: Strategy, draws: Draws) -> None:
    rates, shape, path = draws.rates[0], strategy.shape, strategy.path
    count, pairs, is_full = len(path), len(draws.noise), shape.shape[1] > 1
    if is_full:
        _shaped(path, shape, draws.steps[pairs])
    for pair in range(pairs):
        if draws.spreads[pair] < 0:  # Or one long sample could flatten the shape.
            draws.spreads[pair] *= min(count / _dot(draws.noise[pair], draws.noise[pair]), 1.5)
    for gene in range(count):
        row, stretch = shape[gene], 0.0
        if is_full:
            _scale(row, 1 - rates.rank_one / 2)
            _add(row, rates.rank_one / 2 * path[gene], draws.steps[pairs])
        for pair in range(pairs):
            noise, spread = draws.noise[pair, gene], draws.spreads[pair]
            stretch += spread * (noise * noise - 1)
            if is_full:
                _add(row, rates.rank_many / 2 * spread * noise, draws.steps[pair])
        # Single axes can be learned far faster than all their pairs (Akimoto and Hansen 2020).
        _scale(row, math.exp(rates.axes / 2 * stretch))


@kernel
def _shaped(noise: Vector, shape: Vector, step: Vector) -> None:
    _scale(step, 0.0)
    for gene in range(len(noise)):
        if shape.shape[1] > 1:
            _add(step, noise[gene], shape[gene])
        else:
            step[gene] = noise[gene] * shape[gene, 0]


@kernel
def _add(total: Vector, factor: float, addend: Vector) -> None:
    for index in range(len(total)):
        total[index] += factor * addend[index]


@kernel
def _scale(values: Vector, factor: float) -> None:
    for index in range(len(values)):
        values[index] *= factor


@kernel
def _dot(one: Vector, other: Vector) -> float:
    total = 0.0
    for index in range(len(one)):
        total += one[index] * other[index]
    return total
