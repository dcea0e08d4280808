"""A flapping game in which a whole generation flies at once. Positions are in pixels, unscaled.

python examples/side_scroller.py [--show]     (--show draws the champion in the terminal)
"""

import sys
import time

import numpy as np

import neatfields as nf

HEIGHT, GAP, SPACING, SPEED, FRAMES = 600, 90, 300, 5, 3000


def fly(decide, birds, generator, show=False):
    """Frames survived. `decide` maps (birds, 4) observations and the living to outputs."""
    y, velocity = np.full(birds, HEIGHT / 2), np.zeros(birds)
    alive, frames = np.ones(birds, bool), np.zeros(birds)
    distance, gap_y = SPACING, HEIGHT / 2
    while alive.any() and frames.max() < FRAMES:
        seen = np.column_stack([y, velocity, np.full(birds, gap_y), np.full(birds, distance)])
        velocity = np.where(decide(seen, alive)[:, 0] > 0, -8, velocity + 1)
        y, distance = y + velocity, distance - SPEED
        alive &= (y > 0) & (y < HEIGHT) & ((distance > 30) | (abs(y - gap_y) < GAP / 2))
        frames += alive
        if distance <= 0:
            distance, gap_y = SPACING, generator.uniform(150, HEIGHT - 150)
        if show:
            draw(y[0], distance, gap_y)
    return frames


def draw(y, distance, gap_y):
    rows = [
        (">" if row == y // 30 else " ")
        + " " * (distance // 10)
        + "#" * int(abs(30 * row - gap_y) > GAP / 2)
        for row in range(HEIGHT // 30)
    ]
    print("\033[H\033[J" + "\n".join(rows))
    time.sleep(0.02)


def main(generations=100, show=False):
    generator = np.random.default_rng(0)
    search = nf.Search(inputs=4, outputs=1, seed=0, goal=FRAMES)
    while search.generation < generations and not search.solved:
        networks = search.ask()
        search.tell(fly(networks.step, len(networks), generator))
        print(f"generation {search.generation}: best {search.best_fitness:.0f} frames")
    if show:
        fly(lambda seen, _: search.best.step(seen[0])[None], 1, generator, show=True)
    return search


if __name__ == "__main__":
    main(show="--show" in sys.argv)
