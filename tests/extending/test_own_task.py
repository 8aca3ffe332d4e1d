"""The tutorial's task, agent and analysis, from a file outside the package."""

import os
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy.optimize import minimize
from typer.testing import CliRunner

import circuit
from circuit.cli import app
from circuit.references import load
from tests.manual import commands_of, write_files
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("pennies")


@pytest.fixture
def pennies(tmp_path, monkeypatch):
    write_files("own-task.md", tmp_path)
    monkeypatch.chdir(tmp_path)
    return load("pennies.py:MatchingPennies")


@pytest.mark.parametrize("level", ["equations", "rate"])
def test_each_level_keeps_the_rules_and_learns(pennies, level):
    trials = circuit.simulate(pennies(memory=0.3), level, 400, seeded(), set={"gain": 8}).trials
    made = trials[trials["choice"] >= 0]
    lean = pd.concat([pd.Series([0.5]), made["choice"]]).ewm(alpha=0.3, adjust=False).mean()
    assert made["lean"].to_numpy() == pytest.approx(lean.to_numpy()[:-1], abs=1e-12)
    assert (made["reward"] == (made["choice"] == (made["lot"] > made["lean"]))).all()
    found = circuit.fit(trials, task=pennies, compare=False).parameters()
    assert found == {"rate": pytest.approx(0.2, abs=0.14), "gain": pytest.approx(8, abs=4)}  # SE 0.035 and 0.9


def test_the_fit_is_scipys(pennies):
    recording = circuit.simulate(pennies, "equations", 1000, seeded(1))

    def cost(x):
        income, total = np.full(2, 0.5), 0
        for choice, reward in recording.trials[["choice", "reward"]].to_numpy():
            total += np.logaddexp(*(x[1] * income)) - x[1] * income[choice]
            income += x[0] * (reward * (np.arange(2) == choice) - income)
        return total

    judge, fit = minimize(cost, [0.2, 4], bounds=[(0, 1), (0, 50)]), circuit.fit(recording)
    assert fit.estimates.loc[0, ["rate", "gain"]].tolist() == pytest.approx(judge.x, rel=0.01)
    assert fit.estimates.at[0, "log_likelihood"] == pytest.approx(-judge.fun, abs=0.01)
    assert (
        circuit.simulate(pennies, "equations", 5, set=fit.parameters()).metadata["config"]["agent"].endswith("Matcher")
    )


def test_the_tutorials_commands(pennies):
    for command in commands_of("own-task.md"):
        done = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
        assert done.exit_code == 0, done.output
    assert pd.read_csv("fits/fits.csv")["model"].tolist() == ["Matcher"]
    units = pd.read_csv("analysis/units.csv").merge(circuit.load("pennies.nwb").units[["unit", "population"]])
    found = units.groupby(["population", "design", "variable"])["significant"].mean()
    assert found["dopamine", "paper", "surprise"] > 0.7 and found["untuned"].max() < 0.3  # SEs up to 0.05
    assert len(pd.read_csv("analysis/reward_response.csv")) == 220
    assert "Each unit&#39;s count in the 0.5 s" in open("analysis/report.html", encoding="utf-8").read()  # noqa: SIM115
    assert "imbalance" in set(pd.read_csv("lesion/comparison.csv")["measure"])
    assert pd.read_csv("power/power.csv")["test"].tolist() == ["reward response"]
    imbalance = pd.read_csv("sweep/runs.csv").groupby("memory")["imbalance"].mean()
    assert imbalance[0.3] > 2 * imbalance[0.02]  # 0.2 and 0.05


def test_a_data_file_runs_no_code(pennies, tmp_path):
    circuit.simulate(pennies, "equations", 50, out="a.nwb")
    (tmp_path / "pennies.py").write_text("open('ran', 'w')")
    done = subprocess.run(
        [sys.executable, "-m", "circuit", "fit", "a.nwb", "--out", "f"], capture_output=True, text=True
    )
    assert done.returncode == 2 and "--task pennies.py:MatchingPennies" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_a_sweep_finds_the_file_beside_it_reaches_dask_and_sees_an_edit(pennies, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    local = circuit.sweep("../pennies.toml", "local", workers=1)
    source = (tmp_path / "pennies.py").read_text()
    cluster = LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster, set_as_default=False) as client:
        client.run(os.chdir, "/")
        pd.testing.assert_frame_equal(
            circuit.sweep("../pennies.toml", "remote", scheduler=cluster.scheduler_address), local
        )
    (tmp_path / "pennies.py").write_text(source.replace("choice == computer", "choice != computer"))
    edited = circuit.sweep("../pennies.toml", "local", workers=1)
    assert not set(edited["run"]) & set(local["run"])
    assert edited["reward_rate"].min() > 0.5 > local["reward_rate"].max()
