"""What a chunk of networks costs on a Dask cluster of two local processes.

    python benchmarks/cluster.py

The fitness does nothing, so all the time is overhead. The scheduler runs in the client's process.
"""

import time

from distributed import Client, LocalCluster

import neatfields as nf
from neatfields.search.workers.sharing import pieces_for

GENERATIONS, NETWORKS_IN_A_CHUNK = 15, 10


def nothing(network):
    return 0.0


def main():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        for workers in 2, 100, 1000:
            chunks, marks = pieces_for(workers), []
            nf.evolve(
                nothing,
                inputs=10,
                outputs=2,
                preset="neat",
                population=chunks * NETWORKS_IN_A_CHUNK,
                generations=GENERATIONS if workers < 1000 else 3,
                executor=client,
                workers=workers,
                callback=lambda _, marks=marks: marks.append(
                    (time.perf_counter(), time.process_time())
                ),
            )
            wall, own = (
                (b - a) / (len(marks) - 1) for a, b in zip(marks[0], marks[-1], strict=True)
            )
            print(
                f"cut for {workers:,} workers, {chunks:,} chunks: {1000 * wall / chunks:.2f} ms a "
                f"chunk, and {1000 * own / chunks:.2f} ms of the client's and scheduler's CPU time"
            )


if __name__ == "__main__":
    main()
