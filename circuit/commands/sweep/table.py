"""runs.csv: a row for each run of a sweep."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from circuit.commands.sweep.runs import finished
from circuit.outputs import check_writable
from circuit.ownership import SWEEP, Entry, listed, stamp_of, write_list

TABLE = "runs.csv"
LOCK = ".sweep.lock"


def check_folder(out: Path, writes: Sequence[str]) -> None:
    """Refuse a folder that cannot be written, or whose runs.csv is not a sweep's own."""
    if TABLE not in (entries := listed(out)) and _agrees_with_runs(out):  # the first release did not list it
        write_list(out, entries | {TABLE: Entry(stamp_of(out / TABLE), SWEEP)})
    check_writable(out, folder=True, writes=[TABLE, LOCK, *writes], kind=SWEEP)


def row(folder: Path, place: dict[str, Any], error: str | None) -> dict[str, Any]:
    start = {"run": folder.name, **place, "status": "failed" if error else "done", "error": error or ""}
    return start | {name: value for name, value in (finished(folder) or {}).items() if name not in start}


def _agrees_with_runs(out: Path) -> bool:
    """Whether runs.csv has a sweep's form, to the byte, and no result but those in the runs' own records."""
    try:
        text = (out / TABLE).read_bytes().decode()
        header, *rows = csv.reader(text.splitlines(keepends=True))
        results = slice(header.index("status") + 1, -1)
        return (
            (header[0], header[-1], text[-2:]) == ("run", "error", "\r\n")
            and all(len(cells) == len(header) and re.fullmatch("run-[0-9a-f]{12}", cells[0]) for cells in rows)
            and all(_agrees(finished(out / cells[0]), header[results], cells[results]) for cells in rows)
            and any(out.glob("run-*/run.json"))
        )
    except (OSError, ValueError, csv.Error):
        return False


def _agrees(results: dict[str, Any] | None, names: list[str], cells: list[str]) -> bool:
    if results is None:  # it failed, or was deleted to have it done again
        return True
    values = [results.get(name) for name in names]
    return all(
        float(cell) == value if isinstance(value, int | float) else cell == (value or "")
        for cell, value in zip(cells, values, strict=True)
    )
