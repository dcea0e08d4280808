"""The runs that have ended. In a folder they outlast the process, so that work can go on."""

from collections import defaultdict
from pathlib import Path

import msgspec

from neatfields.errors import InputError
from neatfields.experiments.setup import Outcome, Setup
from neatfields.files import append, read_bytes
from neatfields.model import Network, load
from neatfields.search.folder import locked

RUNS = "runs.jsonl"
_MOST_BYTES = 2**28


class _Line(msgspec.Struct, array_like=True):
    name: str  # For people who read the file.
    key: str
    outcome: Outcome


class Store:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._outcomes: dict[str, dict[int, Outcome]] = defaultdict(dict)
        self._champions: dict[tuple[str, int], Network] = {}
        self._lock = locked(folder) if folder else None
        try:
            if folder and (folder / RUNS).exists():
                self._read(folder / RUNS)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._lock:
            self._lock.release()

    def outcomes(self, setup: Setup) -> list[Outcome]:
        known = self._outcomes[setup.key]
        return [known[seed] for seed in range(setup.runs) if seed in known]

    def champion(self, setup: Setup, seed: int) -> Network | None:
        if self._folder and (file := self._file_of(setup, seed)).exists():
            return load(file)
        return self._champions.get((setup.key, seed))

    def add(self, setup: Setup, outcome: Outcome, champion: Network | None) -> None:
        if champion and self._folder:
            (file := self._file_of(setup, outcome.seed)).parent.mkdir(exist_ok=True)
            champion.save(file)
        elif champion:
            self._champions[setup.key, outcome.seed] = champion
        if self._folder and outcome.seed not in self._outcomes[setup.key]:
            line = msgspec.json.encode(_Line(setup.name, setup.key, outcome))
            append(self._folder / RUNS, line + b"\n")
        self._outcomes[setup.key].setdefault(outcome.seed, outcome)

    def _file_of(self, setup: Setup, seed: int) -> Path:
        assert self._folder
        return self._folder / "champions" / f"{setup.key}-{seed}.json"

    def _read(self, path: Path) -> None:
        whole, newline, torn = read_bytes(path, _MOST_BYTES).rpartition(b"\n")
        try:
            lines = msgspec.json.Decoder(_Line).decode_lines(whole)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(
                f"{path} is damaged ({error}): mend it, or give a new folder"
            ) from None
        for line in lines:
            self._outcomes[line.key][line.outcome.seed] = line.outcome
        if torn:  # A write was cut short, and its run is made again.
            with path.open("r+b") as file:
                file.truncate(len(whole + newline))
