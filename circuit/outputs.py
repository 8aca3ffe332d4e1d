"""Outputs that appear whole or not at all, and in which users' text stays text."""

import errno
import io
import json
import os
import re
import shutil
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from circuit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

UNFINISHED = ".unfinished-"
MANIFEST = ".circuit-outputs.json"
EARLIER = "earlier"
FILE_SUFFIXES = {".nwb", ".csv", ".json", ".html", ".svg", ".pdf", ".png"}
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r" *[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)? *")


def check_writable(path: str | Path, *, folder: bool | None = None, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any long work, an output that cannot be written or that is one of the `inputs`.

    The path counts as a folder unless it ends like a file (".nwb", ".csv", ...) or `folder` is False.
    """
    path = Path(path)
    folder = path.suffix.lower() not in FILE_SUFFIXES if folder is None else folder
    if os.path.exists(path) and path.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise InputError(f"{path} is a {found}, and the output is a {wanted}. Choose another output path.")
    if any(isinstance(each, str | Path) and Path(each).resolve() == path.resolve() for each in inputs):
        raise InputError(f"{path} is both an input and the output. Choose another output path.")
    try:
        with _scratch(path.resolve()) as scratch:
            (scratch / path.resolve().name).touch()
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Choose another output path.") from None


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path with the same name, which replaces `path` if the block succeeds."""
    check_writable(path, folder=False)
    path = Path(path).resolve()
    with _scratch(path) as scratch:
        yield scratch / path.name
        _flush(scratch / path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        (scratch / path.name).replace(path)


@contextmanager
def atomic_folder(path: str | Path) -> Iterator[Path]:
    """Yield an empty temporary folder, whose files appear in `path` if the block succeeds.

    They replace their namesakes from an earlier output. What else that output left, and any file of the
    user's that is in the way, moves to `earlier/`. Other files are not touched.
    """
    check_writable(path, folder=True)
    path = Path(path).resolve()
    with _scratch(path) as scratch:
        new = scratch / "new"
        new.mkdir()
        yield new
        files = {file.relative_to(new).as_posix(): _stamp(file) for file in new.rglob("*") if file.is_file()}
        (new / MANIFEST).write_text(json.dumps(files), encoding="utf-8")
        for name in [*files, MANIFEST]:
            _flush(new / name)
        with _uninterrupted():
            if path.exists():
                _merge(new, path, files)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                new.rename(path)


@contextmanager
def atomic_stream(path: str | Path) -> Iterator[io.FileIO]:
    """As `atomic_file`, for HDF5, which crashes if a write fails: a full disk or Ctrl+C is raised after the block."""
    with atomic_file(path) as temporary, _uninterrupted(), _Stoic(temporary, "w+") as stream:
        try:
            yield stream
        finally:
            if stream.error:
                raise stream.error


def write_table(frame: "pd.DataFrame", path: str | Path) -> None:
    """Write UTF-8 CSV with no index. Text that a spreadsheet would run gets a leading apostrophe."""
    import pandas as pd

    safe = frame.rename(columns=_defuse)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufcmM":
            safe.isetitem(position, pd.Series(map(_defuse, frame.iloc[:, position]), frame.index, dtype=object))
    with atomic_file(path) as temporary:
        # With this line end, a cell that holds either character is quoted and so cannot start a row.
        safe.to_csv(temporary, index=False, lineterminator="\r\n")


def write_json(data: Any, path: str | Path) -> None:
    """Write strict JSON: NumPy values become plain ones, and NaN and infinity become null."""
    with atomic_file(path) as temporary:
        temporary.write_text(json.dumps(_plain(data), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def safe_name(text: object) -> str:
    """A file name made from any text. Different texts give different names."""
    name = re.sub(r"[^\w.-]+", "_", str(text))[:48].strip("._-")
    if name and name == str(text):
        return name
    return f"{name or 'x'}-{sha256(str(text).encode(errors='replace')).hexdigest()[:6]}"


class _Stoic(io.FileIO):
    """A file that notes a failed write and carries on."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = error
            return 0


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    """A hidden folder on the same disk as `path`. It is locked while in use, so what a kill left can be told."""
    home = path if os.path.isdir(path) else next(each for each in path.parents if os.path.exists(each))
    if not home.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, f"{home} is a file")
    for left in home.glob(f"{UNFINISHED}*/"):
        with suppress(OSError), _holding(left):
            pass
    scratch = home / f"{UNFINISHED}{uuid.uuid4().hex[:12]}"
    with _holding(scratch):
        scratch.mkdir()
        yield scratch


@contextmanager
def _holding(scratch: Path) -> Iterator[None]:
    lock = scratch.with_suffix(".lock")
    with FileLock(lock, blocking=False):
        try:
            yield
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()


def _merge(new: Path, folder: Path, files: dict[str, str]) -> None:
    ours = {name: stamp for name, stamp in _listed(folder).items() if _stamp(folder / name) == stamp}
    # A recording describes itself and may be this output's input, so only other recordings supersede it.
    has_recordings = any(name.endswith(".nwb") for name in files)
    kept = {name: stamp for name, stamp in ours.items() if name.endswith(".nwb") and not has_recordings}
    (new / MANIFEST).write_text(json.dumps(kept | files), encoding="utf-8")
    stale = ours.keys() - files.keys() - kept.keys()
    in_the_way = {name for name in files if name not in ours and (folder / name).exists()}
    for name in files:  # before anything moves, since a full disk can refuse a folder
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name in stale | in_the_way:
        (folder / EARLIER / name).parent.mkdir(parents=True, exist_ok=True)
    for name in stale | in_the_way:
        aside = folder / EARLIER / name
        spares = (aside.with_stem(f"{aside.stem}-{n}") if n > 1 else aside for n in count(1))
        (folder / name).rename(next(spare for spare in spares if not spare.exists()))
    for name in [*files, MANIFEST]:
        (new / name).replace(folder / name)


def _listed(folder: Path) -> dict[str, str]:
    """The stamps of the files that the last output put in `folder`. If the list is lost, all count as the user's."""
    try:
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    return {
        name: stamp
        for name, stamp in listed.items()
        if folder in (folder / name).resolve().parents and (folder / name).is_file()
    }


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl+C and SIGTERM until the block ends."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def _stamp(file: Path) -> str:
    """Tells a file that was written here from one that the user has since changed. It survives a copy."""
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()[:16]


def _flush(file: Path) -> None:
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())


def _defuse(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if repr(value) in ("nan", "inf", "-inf", "<NA>"):
        return None
    return str(value) if isinstance(value, Path) else value
