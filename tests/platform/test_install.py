"""A shared install: the user can write to neither the package nor a home folder."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit import caches
from tests.seeds import seeded

# Root writes anywhere unless it gives up the power to. Another user might not be able to read this Python.
AS_A_USER = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
COMMANDS = """
import os, sys
import circuit.cli

assert not os.access(circuit.__path__[0], os.W_OK) and not os.access(os.environ["HOME"], os.W_OK)
for command in sys.argv[1:]:
    circuit.cli.app(command.split(), standalone_mode=False)
"""


@pytest.mark.skipif(bool(AS_A_USER) and not shutil.which("setpriv"), reason="root needs setpriv to act as a user")
def test_a_read_only_install_with_no_home_simulates_fits_and_analyses(tmp_path):
    site, home, work = (tmp_path / name for name in ("site", "home", "work"))
    shutil.copytree(circuit.__path__[0], site / "circuit", ignore=shutil.ignore_patterns("__pycache__"))
    home.mkdir()
    rng = np.random.default_rng(seeded(1))
    times = np.arange(200.0)
    trials = pd.DataFrame({"start_time": times, "stop_time": times + 1, "feedback_time": times + 0.25})
    trials["reward"] = rng.integers(2, size=200)
    rewarded = np.repeat(times[trials["reward"] == 1], 10)
    spikes = np.append(rng.uniform(0, 200, 1000), rewarded + rng.uniform(0.25, 0.75, len(rewarded)))
    circuit.Recording(trials, pd.DataFrame({"unit": ["a"], "area": ["ACC"]}), (spikes,)).save(work / "units.nwb")
    commands = [
        "simulate --level equations --trials 100 --out session.nwb",
        "fit session.nwb --no-compare --out fit",
        "analyze units.nwb --regressors reward --out analysis",
    ]
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG", "NUMBA", "MPL", "CIRCUIT"))
    }
    environment = kept | {"HOME": str(home), "TMPDIR": str(tmp_path), "PYTHONPATH": str(site)}
    folders = [home, *site.glob("**/")]
    for folder in folders:
        folder.chmod(0o555)
    try:
        program = [*AS_A_USER, sys.executable, "-c", COMMANDS, *commands]
        done = subprocess.run(program, cwd=work, env=environment, capture_output=True, text=True)
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert done.returncode == 0, done.stderr
    assert "matplotlib" not in done.stderr.lower()
    assert len(pd.read_csv(work / "fit/latents.csv")) == 100
    assert pd.read_csv(work / "analysis/units.csv")["t"].item() > 20  # 10 spikes over an SE of 0.22: about 45
    assert list(tmp_path.glob("circuit-cache-*/numba/**/*.nbi"))


def test_a_cache_falls_back_only_to_a_folder_that_no_one_else_can_fill(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "file").touch()
    monkeypatch.setenv("CIRCUIT_CACHE", str(tmp_path / "new"))
    assert caches.own_cache("programs") == tmp_path / "new/programs"
    monkeypatch.setenv("CIRCUIT_CACHE", str(tmp_path / "file"))
    fallback = caches.own_cache("programs")
    assert fallback == tmp_path / f"circuit-cache-{os.getuid()}/programs"
    fallback.parent.chmod(0o777)
    assert caches.own_cache("programs").parent != fallback.parent
