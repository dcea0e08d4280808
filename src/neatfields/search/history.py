"""What a run notes of each generation."""

from typing import NamedTuple

_MOST_ROWS = 2000


class Generation(NamedTuple):
    generation: int
    best_fitness: float  # Of the best network so far, whose size follows.
    neurons: int
    connections: int
    top_fitness: float  # The best within this generation.
    mean_fitness: float
    species: int
    evaluations: int
    steps: int
    seconds: float
    census: list[list[int]]  # The id and the size of each species.


COLUMNS = Generation._fields[:-1]


class History(NamedTuple):
    """Every generation at first. A long run keeps evenly spaced ones, so its memory stays flat."""

    kept: list[Generation]  # Only ever appended to, so that earlier histories can share it.
    length: int
    latest: Generation | None

    @classmethod
    def of(cls, rows: list[Generation]) -> "History":
        kept = [row for row in rows if _is_kept(row, rows[-1].generation)]
        return cls(kept, len(kept), rows[-1] if rows else None)

    def followed_by(self, row: Generation) -> "History":
        if self.length >= _MOST_ROWS and _is_kept(row, row.generation):
            return History.of([*self.kept, row])
        if _is_kept(row, row.generation):
            self.kept.append(row)
        return History(self.kept, len(self.kept), row)

    @property
    def rows(self) -> list[Generation]:
        rows = self.kept[: self.length]
        return [*rows, self.latest] if self.latest and self.latest not in rows[-1:] else rows


def _is_kept(row: Generation, generations: int) -> bool:
    stride = 1 << ((generations - 1) // _MOST_ROWS).bit_length()
    return (row.generation - 1) % stride == 0
