"""A compiled task: swing a pendulum up with a motor too weak to lift it, and hold it there.

neatfields run examples/swing_up.py:task
"""

import math
from typing import NamedTuple

import numpy as np

import neatfields as nf
from neatfields.lanes import clamp, get_lane, load, set_lane, sine, store

ANGLE, SPIN, HEIGHT = range(3)
STEPS = 400


class Pendulum(NamedTuple):
    starts: np.ndarray  # The angle from upright at which each episode begins.
    torque: float

    def reset(self, state, lane, episode):
        set_lane(state, ANGLE, lane, self.starts[episode])
        set_lane(state, SPIN, lane, 0.0)
        set_lane(state, HEIGHT, lane, 0.0)

    def observe(self, state, inputs):
        store(inputs, 0, sine(load(state, ANGLE)))
        store(inputs, 1, sine(load(state, ANGLE) + math.pi / 2))
        store(inputs, 2, load(state, SPIN) / 4)

    def act(self, state, outputs):
        pull = 15 * sine(load(state, ANGLE)) + self.torque * load(outputs, 0)
        spin = clamp(load(state, SPIN) + 0.05 * pull, 8.0)
        angle = load(state, ANGLE) + 0.05 * spin
        store(state, SPIN, spin)
        store(state, ANGLE, angle)
        store(state, HEIGHT, load(state, HEIGHT) + sine(angle + math.pi / 2))
        return abs(angle) > 8 * math.pi  # A pendulum that only spins has failed.

    def score(self, state, lane, steps, ended):
        return (get_lane(state, HEIGHT, lane) - (STEPS - steps)) / STEPS


world = Pendulum(starts=np.linspace(0.5, 1.5, 5) * math.pi, torque=9.0)
task = nf.compiled_task(world, inputs=3, outputs=1, state=3, steps=STEPS, episodes=5, goal=0.8)


def main(**settings):
    result = nf.evolve(task, progress=True, **settings)
    print(result)
    return result


if __name__ == "__main__":
    main()
