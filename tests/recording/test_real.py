"""Published recordings, and the inspect and export commands."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from circuit import InputError, analyze, export, inspect, load

FORAGING = {
    "choice": {"column": "animal_response", "values": {2: "omission"}},
    "reward": {"any": ["rewarded_historyL", "rewarded_historyR"]},
    "feedback_time": "reward_outcome_time",
}


def assert_reference(recording, data, name, judge):
    reference = pd.read_csv(data / "monkey_two_step" / f"{name}_reference.csv")
    t = judge(recording.count("feedback_time", 0, 0.5), recording.trials, ["reward", "common", "chosen_value"])
    np.testing.assert_allclose(t.T.ravel(), reference["t"], atol=1e-3)
    assert recording.units["area"].tolist() == reference["area"][::3].tolist()


@pytest.mark.parametrize("name", ["charlie_07.nwb", "charlie_15"])
def test_the_monkeys_t_values(data, name, judge):
    assert_reference(load(data / "monkey_two_step" / name), data, name.removesuffix(".nwb"), judge)


def test_the_monkey_from_a_spreadsheet_on_a_late_clock(data, judge, tmp_path):
    for path in (data / "monkey_two_step" / "charlie_15").iterdir():
        table = pd.read_csv(path).sample(frac=1, random_state=0) if "units" not in path.name else pd.read_csv(path)
        table[[name for name in table if name.endswith("time")]] += 1e6
        text = table.rename(columns=lambda name: name.replace("_", " ").title()).to_csv(
            sep=";", decimal=",", index=False
        )
        (tmp_path / path.name.removesuffix(".gz")).write_text(f"Charlie, day 15\n\n{text}", encoding="utf-8-sig")
    assert_reference(load(export(tmp_path, tmp_path / "again.nwb")), data, "charlie_15", judge)


def test_analyze_gives_the_clean_t_from_an_untidy_recording(lab, judge, tmp_path):
    lab = lab.make(3, size=200)
    trials = lab.trials.assign(choice=lab.trials["choice"] + 1, outcome=lab.trials["outcome"] + 1)
    trials.loc[[3, 9], "feedback_time"] = np.nan
    trials = trials.rename(columns={"value": "Chosen Value"}).sample(frac=1, random_state=0)
    observed = pd.DataFrame({"unit": [2], "start_time": 0, "stop_time": lab.trials["start_time"][150]})
    lab.folder(
        tmp_path, lambda table: table.to_csv(sep=";", decimal=",", index=False), trials=trials, observed=observed
    )
    counts = lab.counts()
    counts[[3, 9]] = counts[150:, 2] = np.nan
    names = ["choice", "reward", "common", "Chosen Value"]
    t = analyze(tmp_path, regressors=names).units.pivot(index="variable", columns="unit", values="t")
    np.testing.assert_allclose(t.loc[names], judge(counts, lab.trials), atol=1e-3)


def test_the_rats(data):
    recording = load(data / "rat_two_step" / "trials.csv")
    words = pd.read_csv(data / "rat_two_step" / "trials.csv")["choice"]
    assert recording.trials["choice"].tolist() == words.map({"left": 0, "right": 1}).fillna(-1).tolist()
    assert sum(len(part.trials) for part in recording.sessions()) == 36413


def test_counts_with_trials_that_have_no_choice(data, tmp_path):
    shutil.copy(data / "negative_control" / "counts.csv", tmp_path)
    pd.read_csv(data / "negative_control" / "values.csv").query("session == 1").to_csv(
        tmp_path / "trials.csv", index=False
    )
    np.testing.assert_array_equal(load(tmp_path).counts, pd.read_csv(tmp_path / "counts.csv"))


@pytest.mark.parametrize("name", ["mouse_foraging.nwb", "one_trial.nwb"])
def test_another_labs_columns(data, name):
    trials = load(data / "other_labs_nwb" / name, FORAGING).trials
    assert trials["choice"].tolist() == trials["animal_response"].replace(2, -1).tolist()
    assert trials["reward"].tolist() == (trials["rewarded_historyL"] | trials["rewarded_historyR"]).tolist()


def test_no_response_is_not_taken_for_a_choice(data):
    recording = load(data / "other_labs_nwb" / "mouse_foraging.nwb", FORAGING | {"choice": "animal_response"})
    with pytest.raises(InputError, match="choice:0=0,1=1,2=omission"):
        recording.require("choice")


def test_inspect_describes_a_file_with_no_trials(data):
    found = inspect(data / "other_labs_nwb" / "no_trials.nwb")
    assert found.areas[["units", "spikes"]].to_numpy().tolist() == [[3, 21354]]
    assert not found.analyses["possible"].any()
    assert "no trials table" in str(found)


def test_inspect_says_which_analyses_are_possible(lab, tmp_path):
    def possible(data):
        return inspect(data).analyses.query("possible")["analysis"].tolist()

    assert possible(lab.folder(tmp_path)) == ["fit", "analyze", "analyze --regressors"]
    assert possible(lab.trials) == ["fit"]
    assert possible(lab.folder(tmp_path, trials=lab.trials.drop(columns="choice"))) == ["analyze --regressors"]
    assert "\x1b" not in str(inspect(lab.trials.assign(subject="\x1b[2J")))


def test_the_commands(lab, tmp_path):
    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "circuit", *map(str, arguments)], capture_output=True, text=True)

    folder = lab.changed(spikes=lambda times: times * 1000).folder(tmp_path / "ms")
    refused = run("export", folder, "--out", tmp_path / "clean")
    assert refused.returncode == 2 and "spikes.time_unit=ms" in refused.stderr
    assert run("export", folder, "--out", tmp_path / "clean", "--column", "spikes.time_unit=ms").returncode == 0
    lab.check(load(tmp_path / "clean"))
    assert "DLPFC: 1 unit" in run("inspect", tmp_path / "clean").stdout
