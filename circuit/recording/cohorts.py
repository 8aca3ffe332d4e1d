"""A folder that `circuit cohort` wrote, as the files of its sessions."""

import json
from pathlib import Path
from typing import Any

from circuit.errors import InputError

PLAN = "cohort.json"


def read_plan(folder: Path) -> dict[str, Any] | None:
    """What the cohort was made with, and its `files`. None if the folder holds no cohort."""
    if not (folder / PLAN).is_file():
        return None
    try:
        plan = dict(json.loads((folder / PLAN).read_bytes()))
        return plan | {"files": [str(name) for name in plan["files"]]}
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{folder / PLAN} is damaged, or is not a cohort's. Name the NWB files instead.") from None


def session_files(folder: Path) -> list[Path] | None:
    if (plan := read_plan(folder)) is None:
        return None
    files = [folder / name for name in plan["files"]]
    if missing := [file for file in files if not file.is_file()]:
        raise InputError(
            f"The cohort in {folder} lacks {len(missing)} of its {len(files)} sessions, such as {missing[0].name}. "
            "Run the same `circuit cohort` command again to finish it, or name the NWB files that you want."
        )
    return files
