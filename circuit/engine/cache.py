"""Built programs, kept between runs and shared by runs that start together."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from circuit.caches import own_cache

SIZE_LIMIT = 1 << 30
_SEAL = "checksum"


def cache_folder() -> Path:
    return own_cache("programs")


def key(*parts: str | bytes) -> str:
    digests = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:24]


def fetch(key: str, build: Callable[[Path], None], destination: Path) -> None:
    """Copy the entry for `key` into `destination`, building it first if it is absent or damaged.

    A run works on its own copy, so that no eviction or rebuild can pull files from under it.
    """
    entry = cache_folder() / key
    entry.parent.mkdir(parents=True, exist_ok=True)
    with _lock(entry):
        seal = entry / _SEAL
        if not (seal.is_file() and seal.read_bytes() == _checksum(entry)):
            shutil.rmtree(entry, ignore_errors=True)
            entry.mkdir()
            build(entry)
            seal.write_bytes(_checksum(entry))
            _evict(keep=entry)
        entry.touch()
        for file in _files(entry):
            copy = destination / file.relative_to(entry)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)  # it may be running
            shutil.copy(file, copy)


def _lock(entry: Path, timeout: float = -1) -> FileLock:
    return FileLock(entry.with_suffix(".lock"), timeout=timeout)


def _files(folder: Path) -> list[Path]:
    return sorted(Path(parent, name) for parent, _, names in os.walk(folder) for name in names if name != _SEAL)


def _checksum(entry: Path) -> bytes:
    digest = hashlib.sha256()
    for file in _files(entry):
        digest.update(f"{file.name} {os.access(file, os.X_OK)}".encode() + file.read_bytes())
    return digest.hexdigest().encode()


def _evict(keep: Path) -> None:
    """Drop the least recently used entries that are over the limit and not in use."""
    with FileLock(keep.parent / "eviction.lock"):
        others = [entry for entry in keep.parent.iterdir() if entry.is_dir() and entry != keep]
        total = _size(keep)
        for entry in sorted(others, key=_last_used, reverse=True):
            try:
                with _lock(entry, timeout=0):
                    total += _size(entry)
                    if total > SIZE_LIMIT:
                        shutil.rmtree(entry)
            except Timeout:
                continue


def _last_used(entry: Path) -> float:
    return entry.stat().st_mtime


def _size(entry: Path) -> int:
    return sum(file.stat().st_size for file in _files(entry))
