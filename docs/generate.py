"""Rewrite the part of each generated page that follows its mark: python docs/generate.py"""

import json
import shutil
import tempfile
from pathlib import Path

from neatfields.experiments import output, published
from neatfields.experiments.reproduction import Reproduction
from neatfields.experiments.sheets import Sheet
from neatfields.presets import resolve
from neatfields.settings import Settings, descriptions

DOCS = Path(__file__).parent
MARK = "<!-- The rest is written by generate.py. -->\n"


def settings():
    presets = [resolve(name) for name in ("default", "basic")]
    rows = []
    for name, meaning in descriptions(Settings).items():
        ours, theirs = (json.dumps(getattr(one, name)).replace("null", "unset") for one in presets)
        rows.append([name, theirs, "" if ours == theirs else ours, meaning])
    return Sheet(["Setting", "In basic", "In default", "Meaning"], rows).markdown()


def reproduction():
    cells = published.cells()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(DOCS.parent / "benchmarks" / "reproduction" / "runs.jsonl", folder)
        with output.opened(Path(folder)) as store:
            known = {name: store.outcomes(cell.setup) for name, cell in cells.items()}
    result = Reproduction(cells, known)
    runs = [run for some in result.runs.values() for run in some]
    hours = sum(run.cpu_seconds for run in runs) / 3600
    parts = [f"{result.agreement} The {len(runs):,} runs took {hours:.1f} hours of one core.\n"]
    parts += [f"### {name}\n\n{sheet.markdown()}" for name, sheet in result.sheets().items()]
    return "\n".join(parts)


def page(part):
    """Its path, and the text that it should have."""
    path = DOCS / f"{part.__name__}.md"
    return path, f"{path.read_text().partition(MARK)[0]}{MARK}\n{part()}"


PARTS = settings, reproduction

if __name__ == "__main__":
    for path, text in map(page, PARTS):
        path.write_text(text)
