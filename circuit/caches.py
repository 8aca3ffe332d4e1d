"""Somewhere to keep caches, even for a user who can write neither to the install nor to a home folder."""

import os
import stat
import tempfile
from pathlib import Path

from platformdirs import user_cache_path, user_config_path


def own_cache(name: str) -> Path:
    """A folder of this package's cache if it can be written or made, and else of the user's own temporary cache."""
    preferred = Path(os.environ.get("CIRCUIT_CACHE") or user_cache_path("circuit")).absolute() / name
    return preferred if _writable(preferred) else _temporary_cache() / preferred.name


def redirect_library_caches() -> None:
    """Without a writable cache, numba and pynwb fail on import, and matplotlib lists the fonts anew in every run."""
    if not _writable(user_cache_path()):
        cache = _temporary_cache()
        os.environ["XDG_CACHE_HOME"] = str(cache)
        os.environ.setdefault("NUMBA_CACHE_DIR", str(cache / "numba"))
    if not _writable(user_config_path("matplotlib")):
        os.environ.setdefault("MPLCONFIGDIR", str(_temporary_cache() / "matplotlib"))


def _writable(folder: Path) -> bool:
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK) and folder.parts[:1] != ("~",)


def _temporary_cache() -> Path:
    folder = Path(tempfile.gettempdir(), f"circuit-cache-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    # Caches hold code that will be run, so a folder that anyone else could have filled is not used.
    private = found.st_uid == os.getuid() and stat.S_ISDIR(found.st_mode) and stat.S_IMODE(found.st_mode) & 0o077 == 0
    return folder if private else Path(tempfile.mkdtemp(prefix="circuit-cache-"))
