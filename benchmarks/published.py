"""Run cells of the papers' tables, and print our results beside theirs.

    python benchmarks/published.py neatfields-control --presets neat lc-f --runs 20

published.csv holds the figures of Inden, Jin, Haschke and Ritter (2012) and of Inden (2008).
Seeds count up from 0. With --store, each run is saved as it ends and is not run again.
"""

import argparse
import csv
import json
import statistics
import tomllib
from pathlib import Path

import neatfields as nf


def parsed(assignments):
    return tomllib.loads("\n".join(assignments))


def run_once(cell, seed, changes):
    task = nf.task(cell["task"], **parsed(cell["parameters"].split()))
    limits = {"population": int(cell["population"])}
    limits["generations"] = int(cell["max_generations"] or 1000)
    result = nf.evolve(task, preset=cell["preset"], seed=seed, **limits | changes)
    return {
        "solved": result.solved,
        "evaluations": result.evaluations,
        "seconds": round(result.seconds, 2),
    } | result.measures


def row(cell, runs):
    costs = [run["evaluations"] for run in runs if run["solved"]]
    ours = statistics.mean(costs) if costs else None
    theirs = float(cell["mean_evaluations"]) if cell["mean_evaluations"] else None
    others = {
        name: statistics.mean(run[name] for run in runs)
        for name in runs[0]
        if name not in ("solved", "evaluations")
    }
    return [
        f"{cell['task']} {cell['parameters']}".strip(),
        cell["preset"],
        f"{len(costs)}/{len(runs)}",
        cell["success"],
        f"{ours:,.0f}" if ours else "",
        f"{theirs:,.0f}" if theirs else "",
        f"{ours / theirs:.2f}" if ours and theirs else "",
        ", ".join(f"{name} {value:.5g}" for name, value in others.items()),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--tasks", nargs="+")
    parser.add_argument("--presets", nargs="+")
    parser.add_argument("--parameters", nargs="+", help="such as bits=2")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--store", type=Path)
    arguments = parser.parse_args()

    known = {}
    if arguments.store and arguments.store.exists():
        known = dict(map(json.loads, arguments.store.read_text().splitlines()))
    wanted = {
        "table": arguments.tables,
        "task": arguments.tasks,
        "preset": arguments.presets,
        "parameters": arguments.parameters,
    }
    print("| Task | Preset | Solved | Paper | Evaluations | Paper | Ratio | Means |")
    print("|---|---|---|---|---|---|---|---|")
    for cell in csv.DictReader(Path(__file__).with_suffix(".csv").read_text().splitlines()):
        # Cells that start from other runs' champions are not single runs.
        if "from the" in cell["note"]:
            continue
        if any(values and cell[column] not in values for column, values in wanted.items()):
            continue
        runs = []
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.runs):
            key = " ".join([*(cell[column] for column in wanted), str(seed), *arguments.set])
            if key not in known:
                known[key] = run_once(cell, seed, parsed(arguments.set))
                if arguments.store:
                    with arguments.store.open("a") as store:
                        print(json.dumps([key, known[key]]), file=store)
            runs.append(known[key])
        print("|", " | ".join(row(cell, runs)), "|", flush=True)


if __name__ == "__main__":
    main()
