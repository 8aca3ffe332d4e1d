"""Which files in an output folder are circuit's own: those on its list, for as long as they are unchanged."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from circuit.errors import InputError

MANIFEST = ".circuit-outputs.json"
# Outputs of different kinds may share a folder, and leave each other's files alone.
RESULTS, RECORDING, SWEEP, COHORT = "results", "recording", "sweep", "cohort"
NAMES_SHOWN = 5


class NotOursError(InputError):
    """An output would replace the user's files."""

    def __init__(self, files: Sequence[Path]) -> None:
        names = ", ".join(map(str, files[:NAMES_SHOWN]))
        names += f" and {len(files) - NAMES_SHOWN} more" if len(files) > NAMES_SHOWN else ""
        it, was = ("it", "it has") if len(files) == 1 else ("them", "they have")
        super().__init__(
            f"The output would replace {names}. This command did not write {it}, or {was} been changed since. "
            f"Choose another output path, or move {it} away."
        )


class Entry(NamedTuple):
    """A file on the list. `origin` tells what a recording was made from."""

    stamp: str
    kind: str
    origin: str = ""

    def matches(self, file: Path) -> bool:
        return not file.is_symlink() and os.access(file, os.R_OK) and stamp_of(file) == self.stamp


def stamp_of(file: Path) -> str:
    """Tells a file that was written here from one that the user has since changed. It survives a copy."""
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()[:16]


def listed(folder: Path) -> dict[str, Entry]:
    """The files that outputs put in `folder` and that are still there. If the list is lost, all are the user's."""
    try:
        written = dict(json.loads((folder / MANIFEST).read_bytes()))
        # The first release listed bare stamps, of one output.
        only_kind = RECORDING if "recording.json" in written else SWEEP if "run.json" in written else RESULTS
        entries = {
            name: Entry(entry, only_kind) if isinstance(entry, str) else Entry(**entry)
            for name, entry in written.items()
        }
        return {
            name: entry
            for name, entry in entries.items()
            if (folder / name).is_file() and (folder / name).parent.resolve().is_relative_to(folder.resolve())
        }
    except (OSError, ValueError, TypeError):
        return {}


def write_list(folder: Path, entries: Mapping[str, Entry]) -> None:
    text = json.dumps({name: entries[name]._asdict() for name in sorted(entries)})
    (folder / MANIFEST).write_text(text, encoding="utf-8")


def obstacles(folder: Path, names: Iterable[str], kind: str, set_aside: Iterable[str] = ()) -> list[Path]:
    """What of the user's stands where files of these names would go. Those `set_aside` need only their folders."""
    entries, names = listed(folder), list(names)

    def free(name: str) -> bool:
        entry = entries.get(name)
        return vacant(folder / name) or (entry is not None and entry.kind == kind and entry.matches(folder / name))

    folders = {folder / parent for name in (*names, *set_aside) for parent in PurePosixPath(name).parents[:-1]}
    blocked = [each for each in folders if each.is_symlink() or each.is_file()]
    return sorted([*blocked, *(folder / name for name in names if not free(name))])


def vacant(path: Path) -> bool:
    """Whether there is nothing to lose: no file, or an empty one, such as `tempfile` makes."""
    return not os.path.lexists(path) or (path.is_file() and not path.is_symlink() and path.stat().st_size == 0)
