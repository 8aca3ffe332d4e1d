"""Choices, rewards and trial types in a lab's own codes, and the mapping that names them."""

import numpy as np
import pandas as pd
import pytest

from circuit import InputError, load
from circuit.cli.columns import mapping

CODINGS = {
    "from 1": {"choice": (1, 2), "outcome": (1, 2)},
    "only choice from 1": {"choice": (1, 2)},
    "signs": {"choice": (-1, 1), "outcome": (-1, 1), "reward": (-1, 1), "common": (-1, 1)},
    "only choice as signs": {"choice": (-1, 1)},
    "from 1 beside signs": {"choice": (1, 2), "outcome": (-1, 1)},
    "sides": {"choice": ("left", "right"), "outcome": ("Left", " RIGHT")},
    "letters": {"choice": ("L", "R"), "outcome": ("A", "B")},
    "pictures": {"choice": ("circle", "square")},
    "truth": {"reward": (False, True), "common": ("FALSE", "TRUE")},
    "words": {"reward": ("no", "yes"), "common": ("rare", "common")},
}


def coded(trials, codes):
    return trials.assign(**{name: np.array(pair, object)[trials[name]] for name, pair in codes.items()})


@pytest.mark.parametrize("lab", [1, 2], indirect=True)
@pytest.mark.parametrize("coding", CODINGS)
def test_a_coding_gives_the_clean_result(lab, coding, tmp_path):
    recording = load(lab.folder(tmp_path, trials=coded(lab.trials, CODINGS[coding])))
    lab.check(recording)
    pd.testing.assert_frame_equal(recording.trials.astype(float), lab.trials.astype(float))
    assert recording.task == "two-step"


def read(columns=None, **table):
    return load(pd.DataFrame(table), columns)


@pytest.mark.parametrize(
    ("choice", "reward", "expected"),
    [
        ([0, 1, -1, 1], [1, 1, 0, 0], [0, 1, -1, 1]),
        ([1, 2, -1, 2], [1, 1, 0, 0], [0, 1, -1, 1]),
        ([1, 2, None, 2], [1, 1, 0, 0], [0, 1, -1, 1]),
        ([-1, 1, 0, 1], [1, 1, 0, 0], [0, 1, -1, 1]),
        ([-1, 1, None, 1], [1, 1, 0, 0], [0, 1, -1, 1]),
        (["left", "right", "No response", "r"], [1, 1, 0, 0], [0, 1, -1, 1]),
        (["right", "right", None, "right"], [1, 1, 0, 0], [1, 1, -1, 1]),
    ],
)
@pytest.mark.parametrize("task", [{}, {"common": 1}])
def test_omissions_are_told_from_choices(choice, reward, expected, task):
    assert read(choice=choice, reward=reward, **task).trials["choice"].tolist() == expected


@pytest.mark.parametrize(
    "table",
    [
        {"choice": [1, 2, 3], "target": [3, 3, 3], "reward": [0, 0, 1], "problem": 0},
        {"choice": [0, 1, 2, 3, 4], "reward": [0, 1, 1, 1, 1], "problem": 0},
        {"choice": [0, 1, 2, 1], "reward": [1, 1, 0, 0]},
        {"choice": [0, 1, 2, 1], "reward": [0, 1, 1, 0], "common": 1},
        {"choice": [1, -1, 1, 1], "reward": [1, 0, 0, 1], "common": 1},
        {"choice": [-1, -1, 0, 1, 1], "reward": [1, 1, 1, 1, 0]},
        {"choice": ["left", "right", "centre"], "reward": [1, 0, 0]},
        {"choice": ["left", "broke", "left"], "reward": [1, 0, 0]},
        {"choice": [0.5, 1, 0], "reward": [1, 0, 0]},
    ],
)
def test_an_unclear_choice_stops_only_what_uses_it(table):
    recording = read(**table)
    with pytest.raises(InputError, match=r"Column 'choice' holds .* --recode"):
        recording.require("choice")
    assert recording.trials["choice_unread"].tolist() == table["choice"]
    assert recording.numbers("reward").tolist() == table["reward"]
    assert load(recording).unreadable == recording.unreadable


def test_the_target_shows_where_choices_count_from():
    for first in (0, 1):
        choice, target = np.array([1, 2, 1, 2]) + first, np.array([1, 2, 0, 3]) + first
        trials = read(choice=choice, target=target, reward=[1, 1, 0, 0], problem=[0, 1, 2, 3]).trials
        assert (trials["choice"].tolist(), trials["target"].tolist()) == ([1, 2, 1, 2], [1, 2, 0, 3])


def test_choices_and_targets_with_different_origins():
    target = np.tile([0, 1, 2, 3], 4)
    trials = read(choice=target + 1, target=target, reward=1, problem=range(16)).trials
    assert trials["choice"].tolist() == trials["target"].tolist() == target.tolist()
    assert "target" in read(choice=target % 3 + 1, target=target % 3, reward=1, problem=range(16)).unreadable


def test_phases_and_words_for_targets():
    corners = ["UL", "UR", "LL", "LR"]
    recording = read(choice=corners, target=["LR"] * 4, reward=[0, 0, 0, 1], phase=["Search"] * 3 + ["REP"])
    assert recording.task == "pst"
    assert (recording.trials["choice"] == recording.trials["target"]).tolist() == [False, False, False, True]
    assert recording.trials["phase"].tolist() == ["search"] * 3 + ["repetition"]
    assert "phase" in read(problem=[0, 0], phase=[0, 1]).unreadable


def test_amounts_of_reward_stay_amounts():
    assert read(reward=[0, 1, 2]).trials["reward"].tolist() == [0, 1, 2]
    assert read(reward=[-1, 0, 1]).trials["reward"].tolist() == [-1, 0, 1]
    assert read(choice=[0, 1, None], reward=[-1, 1, 0]).trials["reward"].tolist() == [0, 1, 0]


def test_another_tasks_outcome_and_target_are_plain_columns():
    recording = read(choice=[0, 1, 0, 1], reward=[0, 1, 1, 0], outcome=[-1, 1, 1, -1], target=[45, 90, 45, 90])
    assert recording.task is None
    assert recording.trials[["outcome", "target"]].to_numpy().T.tolist() == [[-1, 1, 1, -1], [45, 90, 45, 90]]


def test_an_unclear_forced_column_is_refused_at_once():
    with pytest.raises(InputError, match="'forced' holds 1, 2"):
        read(choice=[0, 1], forced=[1, 2])


def test_swapping_the_sides_swaps_the_outcomes_too(lab):
    trials = coded(lab.trials, CODINGS["sides"])
    swapped = load(trials, {"choice": {"values": {"left": 1, "right": 0}}}).trials
    assert swapped[["choice", "outcome"]].equals(1 - lab.trials[["choice", "outcome"]])


def test_a_recode_settles_the_origin():
    table = {"choice": [1, 2, 3], "target": [3, 3, 3], "reward": [0, 0, 1], "problem": 0}
    trials = read(mapping(None, None, ["choice:1=0,2=1,3=2"]), **table).trials
    assert (trials["choice"].tolist(), trials["target"].tolist()) == ([0, 1, 2], [2, 2, 2])


def test_a_renamed_standard_column_does_not_stay_behind():
    assert "target" not in read({"choice": "target"}, target=[0, 3], problem=0).trials


def test_a_mapping_from_toml_and_from_the_command_line(lab, tmp_path):
    tables, trials = lab.tables(), lab.trials
    theirs = trials.drop(columns=["choice", "reward", "feedback_time"]).assign(
        Response=np.array([7, 3])[trials["choice"]],
        paidL=(trials["reward"] == 1) & (trials["choice"] == 0),
        paidR=(trials["reward"] == 1) & (trials["choice"] == 1),
        delay=(trials["feedback_time"] - trials["start_time"]).round(3),
    )
    spikes = pd.DataFrame(
        {"cluster": tables["spikes"]["unit"], "sample": np.rint(tables["spikes"]["time"] * 4e4) + 8e4}
    )
    folder = lab.folder(
        tmp_path / "lab", trials=theirs, spikes=spikes, units=tables["units"].rename(columns={"area": "site"})
    )
    (tmp_path / "lab.toml").write_text("""
        choice = { column = "Response", values = { 7 = 0, 3 = 1 } }
        reward = { any = ["paidL", "paidR"] }
        feedback_time = { sum = ["start_time", "delay"] }
        units.area = "site"
        [spikes]
        unit = "cluster"
        time = { column = "sample", scale = 2.5e-5, offset = -2 }
    """)
    options = ["choice=Response", "reward=paidL|paidR", "feedback_time=start_time+delay", "units.area=site"]
    options += ["spikes.unit=cluster", "spikes.time=sample*2.5e-5-2"]
    both = mapping(tmp_path / "lab.toml", ["reward=paidL+paidR"], ["choice:9=omission"])
    for columns in tmp_path / "lab.toml", mapping(None, options, ["choice:7=0,3=1"]), both:
        recording = load(folder, columns)
        lab.check(recording)
        assert recording.units["area"].tolist() == list(lab.areas)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"choice": "respons"}, "Did you mean 'response'"),
        ({"choice": {"colum": "response"}}, "Did you mean 'column'"),
        ({"reward": {"sum": ["response"]}}, "row 1 has 'left'"),
        ({"reward": {"sum": ["a"], "any": ["b"]}}, "only one"),
        ({"time_unit": "hours"}, "time_unit"),
        ("absent.toml", "Cannot read"),
    ],
)
def test_a_bad_mapping_names_the_cause(columns, cause):
    with pytest.raises(InputError, match=cause):
        read(columns, response=["left", "right"])
