"""Compress DL1 solutions of the double pole without velocities, and evolve them back (Inden 2008).

python benchmarks/compression.py [RUNS]
"""

import sys

import numpy as np

import neatfields as nf

TASK = "double-pole-no-velocity"
STAGES = [
    nf.Stage(TASK, preset="neon-dl1"),
    nf.Stage(nf.task(TASK, steps=1000), preset="neon-dl2", compress=True),
    nf.Stage(TASK, preset="neon-dl1"),
]

rows = []
for seed in range(int(sys.argv[1]) if sys.argv[1:] else 20):
    long, short, again = nf.evolve_in_stages(STAGES, seed=seed, generations=500, workers=1)
    genes = [result.measures["genes"] for result in (long, short, again)]
    rows.append([*genes, again.measures["mean_volume"], again.solved, again.evaluations])
    print(f"seed {seed}:", *rows[-1], flush=True)
names = "genes", "compressed", "re-evolved", "volume", "solved again", "evaluations to re-evolve"
print(", ".join(f"{name} {mean:.4g}" for name, mean in zip(names, np.mean(rows, 0), strict=True)))
