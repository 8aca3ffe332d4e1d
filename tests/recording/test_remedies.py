"""Each refusal names its cause, and doing what it says gives the right recording."""

import re
import shlex
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

from circuit import InputError, load
from circuit.cli.columns import mapping
from circuit.recording.load import load_all


def refusal(source, columns=None):
    with pytest.raises(InputError) as caught:
        recording = load(source, columns)
        recording.require(*recording.unreadable)
        recording.count("feedback_time", 0, 0.5)
    return str(caught.value)


def remedies(message, **blanks):
    """The mapping for each run of options that a message prints, with its blanks filled in."""
    for blank, value in blanks.items():
        message = message.replace(blank, str(value))
    message = re.sub(r"--sampling-rate ([\d.]*\d)", r"--column spikes.time_unit=\1Hz", message)
    found = []
    for run in re.findall(r"(?:--(?:column|recode) (?:'[^']+'|\S*[^\s.,]) ?)+", message):
        words = shlex.split(run)
        given = list(zip(words[::2], words[1::2], strict=True))
        found.append(
            mapping(None, *([text for flag, text in given if flag == kind] for kind in ("--column", "--recode")))
        )
    return found


def follow(source, which=0, **blanks):
    return load(source, remedies(refusal(source), **blanks)[which])


@pytest.mark.parametrize("rate", [20000, 24414.0625, 32000])
@pytest.mark.parametrize("trials_too", [False, True])
def test_sample_numbers_need_the_users_rate(lab, rate, trials_too, tmp_path):
    ticks = lab.changed(lambda times: times * (rate if trials_too else 1), lambda times: times * rate)
    path = ticks.nwb(tmp_path / "lab.nwb") if rate == 32000 else ticks.folder(tmp_path)
    assert not re.search(r"\d", refusal(path).partition("both seconds")[2]) and "=ms" not in refusal(path)
    lab.check(follow(path, RATE=rate))


@pytest.mark.parametrize("scales", [(1, 1000), (1000, 1), (1000, 1000)])
def test_milliseconds(lab, scales, tmp_path):
    lab.check(follow(lab.changed(lambda t: t * scales[0], lambda t: t * scales[1]).folder(tmp_path), RATE=1000))


def test_clocks_that_differ_or_only_seem_to(lab, tmp_path):
    late = lab.changed(spikes=lambda times: times - 5000).folder(tmp_path)
    assert len(remedies(refusal(late))) == 1  # No offset of 0 is offered where no trial would have spikes.
    lab.check(follow(late, SECONDS=5000))
    end = lab.trials["start_time"][20]
    lab.check(follow(lab.changed(spikes=lambda t: t[t < end]).folder(tmp_path), 1), missing=np.s_[20:])


def test_the_offset_remedy_keeps_the_users_column(lab, tmp_path):
    spikes = lab.tables()["spikes"]
    lab.folder(tmp_path, spikes=spikes.assign(stamp=spikes.pop("time") - 5000))
    lab.check(load(tmp_path, remedies(refusal(tmp_path, {"spikes.time": "stamp"}), SECONDS=5000)[0]))


@pytest.mark.parametrize("which", [0, 1])
def test_an_event_off_the_trials_clock(lab, which, tmp_path):
    event = lab.trials["feedback_time"]
    wrong = [event - lab.trials["start_time"], event * 1000][which]
    lab.check(follow(lab.folder(tmp_path, trials=lab.trials.assign(feedback_time=wrong)), which))


def test_spikes_that_count_from_each_trials_start(lab, tmp_path):
    spikes, trials = lab.tables()["spikes"], lab.trials.assign(trial=range(1, 61))
    row = np.searchsorted(trials["start_time"], spikes["time"]) - 1
    spikes = spikes.assign(trial=row + 1, time=spikes["time"] - trials["start_time"].to_numpy()[row])
    spikes = spikes[spikes["time"].between(0, 3.5)]
    lab.check(follow(lab.folder(tmp_path, trials=trials, spikes=spikes)))
    columns = remedies(refusal(tmp_path))[0]
    lab.folder(tmp_path, trials=trials.rename(columns={"trial": "n"}), spikes=spikes)
    lab.check(load(tmp_path, columns | remedies(refusal(tmp_path, columns), NAME="n")[0]))
    lab.folder(tmp_path, trials=trials.assign(trial=range(60)), spikes=spikes)
    assert "of trial 60, which the trials table lacks" in refusal(tmp_path, columns)


@pytest.mark.parametrize("which", [0, 1])
def test_a_dropout(lab, which, tmp_path):
    start, stop = lab.trials["start_time"][[20, 30]]
    cut = lab.changed(spikes=lambda times: times[(times < start) | (times > stop)])
    cut.check(follow(cut.folder(tmp_path), which), missing=None if which else np.s_[20:30])


@pytest.mark.parametrize("at", [40, 150, 280])
def test_a_clock_that_was_reset(lab, at, tmp_path):
    reset = lab.changed(spikes=lambda times: np.where(times < at, times, times - at))
    for path in reset.folder(tmp_path / "tables"), reset.nwb(tmp_path / "lab.nwb"):
        assert "spike times of 3 units start again" in refusal(path)


def test_spikes_in_the_order_of_conditions_are_no_reset(lab, tmp_path):
    paid = np.append(0, lab.trials["reward"])

    def by_reward(times):
        return times[np.argsort(paid[np.searchsorted(lab.trials["start_time"], times)], kind="stable")]

    lab.check(load(lab.changed(spikes=by_reward).folder(tmp_path)))


def people(lab, name, timed=False):
    tables = [lab.make(seed, 30).trials.assign(**{name: f"p{seed}", "trial": range(30)}) for seed in range(3)]
    table = pd.concat(tables, ignore_index=True)
    return table if timed else table.filter(regex="^(?!.*_time$)")


@pytest.mark.parametrize("name", ["subjID", "Participant", "animal_id"])
def test_usual_names_for_the_subject(lab, name):
    assert load(people(lab, name)).trials["subject"].unique().tolist() == ["p0", "p1", "p2"]


@pytest.mark.parametrize("form", ["in turn", "interleaved", "timed", "on one clock"])
def test_several_people_under_another_name(lab, form):
    table = people(lab, "who", timed=form in ("timed", "on one clock"))
    if form == "on one clock":
        table[table.filter(regex="_time$").columns] += 1000 * (table.index.to_numpy() // 30)[:, None]
    if form == "interleaved":
        table = table.sort_values("trial", kind="stable")
    assert follow(table).trials["subject"].nunique() == 3
    assert len(follow(table, 1).sessions()) == 3


def test_trial_numbers_that_rightly_repeat(lab):
    assert len(follow(people(lab, "who"), 2).sessions()) == 1
    assert len(load(people(lab, "block")).sessions()) == 1
    assert len(load(pd.DataFrame({"trial": np.arange(90) * 9 // 10, "x": 0})).trials) == 90
    assert "Add a subject or session column" in refusal(people(lab, "who").drop(columns="who"))


@pytest.mark.parametrize("row", [0, 44, 89])
@pytest.mark.parametrize("slip", ["pl", "N/A", "nan"])
def test_a_slip_in_one_subject_cell(lab, row, slip):
    table = people(lab, "subject")
    table.loc[row, "subject"] = slip
    assert f"rial row {row + 1}" in refusal(table)
    assert len(load(table.drop(index=row)).sessions()) == 3


@pytest.mark.parametrize(("name", "slip"), [("subject", "p2"), ("session", "p11"), ("session", "NaN")])
def test_a_slip_that_breaks_into_a_session(lab, name, slip):
    table = people(lab, name)
    table.loc[44, name] = slip
    assert "rial row 45" in refusal(table)


@pytest.mark.parametrize(
    ("name", "words", "slip"),
    [
        ("choice", ["left", "right"], "left."),
        ("outcome", ["left", "right"], "lefft"),
        ("reward", ["error", "correct"], "eror"),
        ("common", ["rare", "common"], "raer"),
    ],
)
def test_a_slip_in_a_word(lab, name, words, slip, tmp_path):
    trials = lab.trials.assign(**{name: np.array(words)[lab.trials[name]]})
    row = lab.trials[name].argmin()
    trials.loc[row, name] = slip
    assert f"{slip!r} in row {row + 1}" in refusal(lab.folder(tmp_path, trials=trials))
    assert follow(tmp_path).trials[name].tolist() == lab.trials[name].tolist()


def test_an_unclear_choice_does_not_hide_the_task(lab):
    trials = lab.trials.drop(columns="common")
    trials.loc[3, "choice"] = 7
    assert load(trials).task == "two-step"
    assert "7 in row 4" in refusal(trials)


@pytest.mark.parametrize(
    "table",
    [
        {"choice": [1, 2, 3], "target": [3, 3, 3], "reward": [0, 0, 1], "problem": 0},
        {"choice": [0, 1, 2, 3, 4], "reward": [0, 1, 1, 1, 1], "problem": 0},
        {"choice": [0, 1, 2, 1], "reward": [1, 1, 0, 0]},
        {"choice": [0, 1, 7, 1, 0], "reward": [0, 1, 1, 0, 1], "common": 1},
        {"choice": [1, -1, 1, 1], "reward": [1, 0, 0, 1], "common": 1},
        {"choice": [-1, -1, 0, 1, 1], "reward": [1, 1, 1, 1, 0]},
        {"choice": ["left", "right", "broke", "left"], "reward": [1, 0, 0, 0], "common": 1},
        {"choice": list("NESWU"), "reward": [1, 0, 0, 1, 1]},
        {"choice": [0.5, 1, 0], "reward": [1, 0, 0]},
        {"choice": [0, 1, 0], "common": [1, 2, 2]},
        {"choice": [0, 1, 0], "forced": [0, 2, 2]},
        {"phase": ["explore", "exploit"], "problem": 0},
        {"phase": ["search", "exploit"], "problem": 0},
    ],
)
def test_the_recode_that_is_printed_can_be_used_as_it_is(table):
    recording = follow(pd.DataFrame(table))
    assert not recording.unreadable and set(table) <= set(recording.trials)


def test_an_unclear_column_under_another_name():
    assert follow(pd.DataFrame({"choice": [0.5, 1, 0]}), 1).numbers("own_choice").tolist() == [0.5, 1, 0]


def test_targets_numbered_unlike_the_choices():
    target = np.tile([0, 1, 2], 5)
    table = pd.DataFrame({"choice": target + 1, "target": target, "reward": 1, "problem": range(15)})
    recording = follow(table, **{"OLD=NEW,OLD=NEW": "0=1,1=2,2=3"})
    assert recording.trials["choice"].equals(recording.trials["target"])


def test_columns_under_other_names(lab, tmp_path):
    lab.check(follow(lab.folder(tmp_path, trials=lab.trials.rename(columns={"feedback_time": "fb"})), NAME="fb"))
    spikes = lab.tables()["spikes"].rename(columns={"unit": "cell"})
    lab.check(follow(lab.folder(tmp_path, spikes=spikes), NAME="cell"))


@pytest.mark.parametrize("blank", ["", "NaN", "N/A", "None"])
def test_a_missing_unit_is_not_a_unit(lab, blank, tmp_path):
    spikes = pd.concat([lab.tables()["spikes"], pd.DataFrame({"unit": [blank], "time": 5.0})])
    assert f"no unit in row {len(spikes)}." in refusal(lab.folder(tmp_path, spikes=spikes, units=None))
    lab.check(load(lab.folder(tmp_path, spikes=spikes[:-1])))


def test_missing_words_are_not_levels_or_areas(lab, tmp_path):
    trials = lab.trials.assign(cue=["none", "-", "N/A", "nan", "NA", "null"] * 10, subject="n/a")
    units = lab.tables()["units"].assign(area=["NA", "N/A", "NaN"])
    folder = load(lab.folder(tmp_path / "tables", trials=trials, units=units))
    for recording in folder, load(lab.with_trials(trials).nwb(tmp_path / "lab.nwb")):
        assert set(recording.trials["cue"].dropna()) == {"none", "-"} and "subject" not in recording.trials
    assert folder.units["area"].tolist() == ["NA", "unknown", "unknown"]


def test_a_stray_row_is_not_a_silent_unit(lab, tmp_path):
    units = pd.DataFrame({"unit": [0, 0, 9, 1, 2], "area": ["ACC", "ACC", "M1", "ACC", "DLPFC"]})
    recording = load(lab.folder(tmp_path, units=units))
    lab.check(recording)
    assert "no spikes are left out: 9 (row 3)" in recording.notes[0]
    observed = pd.DataFrame({"unit": [9], "start_time": 0, "stop_time": 400})
    assert load(lab.folder(tmp_path, units=units, observed=observed)).units["unit"].tolist() == [0, 9, 1, 2]


def test_a_copy_of_a_session_is_not_a_second_one(lab, tmp_path):
    first = lab.folder(tmp_path / "a")
    for copy in shutil.copytree(first, tmp_path / "b"), lab.nwb(tmp_path / "c.nwb"):
        with pytest.raises(InputError, match="holds the same data as a"):
            load_all([first, copy])
    table = people(lab, "subject")
    with pytest.raises(InputError, match="holds the same data"):
        load_all([table, table[30:60]])
    other_probe = lab.changed(spikes=lambda times: times[1:]).folder(tmp_path / "d")
    assert len(load_all([first, other_probe])) == 2


def moved(path, old, *places):
    with h5py.File(path, "r+") as file:
        for place in places:
            file.copy(old, place)
        del file[old]
    return path


def test_units_in_a_processing_module(lab, tmp_path):
    lab.check(load(moved(lab.nwb(tmp_path / "one.nwb"), "units", "processing/ecephys/sorted")))
    path = moved(lab.nwb(tmp_path / "two.nwb"), "units", "processing/a/units", "processing/b/units")
    assert "Copy one to /units" in load(path).notes[0]
    lab.check(load(moved(path, "processing/a/units", "units")))


def test_trials_in_another_table_or_beside_the_file(lab, tmp_path):
    lab.check(load(moved(lab.nwb(tmp_path / "one.nwb"), "intervals/trials", "intervals/go_trials")))
    (folder := tmp_path / "day").mkdir()
    path = moved(lab.nwb(folder / "two.nwb"), "intervals/trials", "intervals/presentations")
    assert re.search("presentations.*--trial-table NAME", refusal(path))
    lab.check(load(path, trial_table="Presentations"))
    assert "Add a trials.csv" in refusal(folder)
    lab.check(load(lab.folder(folder, spikes=None, units=None)))


@pytest.mark.parametrize(
    ("name", "peaks", "which"),
    [
        ("peak_channel_id", [21, 21, 20], None),
        ("max_electrode", [1, 1, 0], None),
        ("best", [21, 21, 20], 0),
        ("best", [1, 1, 0], 1),
    ],
)
def test_the_peak_channel_gives_the_area(lab, name, peaks, which, tmp_path):
    def prepare(file):
        group = file.create_electrode_group("shank", "a shank", "M1", file.create_device("probe"))
        for number, area in enumerate(["DLPFC", "ACC", "M1", "M1"], 20):
            file.add_electrode(id=number, group=group, location=area)
        file.add_unit_column(name, name)

    def unit(file, row):
        return {"electrodes": [0, 1, 2, 3], name: peaks[row]}

    path = lab.nwb(tmp_path / "lab.nwb", unit=unit, prepare=prepare, area=False)
    recording = load(path)
    if which is not None:
        assert set(recording.units["area"]) == {"unknown"}
        recording = load(path, remedies(recording.notes[0], NAME=name)[which])
    assert recording.units["area"].tolist() == list(lab.areas)


def test_what_nwb_cannot_hold_goes_into_tables(lab, tmp_path):
    recording = load(lab.folder(tmp_path / "in", trials=lab.trials.drop(columns="stop_time")))
    with pytest.raises(InputError, match="Export it as tables"):
        recording.save(tmp_path / "day.nwb")
    lab.check(load(recording.to_tables(tmp_path / "out")))


def test_slips_that_lose_nothing(lab, tmp_path):
    spikes = pd.concat([lab.tables()["spikes"], pd.DataFrame({"unit": [0], "time": np.nan})])
    recording = load(lab.folder(tmp_path, spikes=spikes, units=lab.tables()["units"].assign(area=["ACC", "ACC.", "é"])))
    lab.check(recording)
    assert recording.units["area"].tolist() == ["ACC", "ACC", "é"] and "no time are left out: 1" in recording.notes[0]


TRIALS = "choice,reward\n0,1\n1,0\n"
SPIKES = "unit,time\n1,0.5\n"


@pytest.mark.parametrize(
    ("name", "broken", "remedy", "mended", "beside"),
    [
        ("trials", "", "needs a header and at least one row", TRIALS, {}),
        ("trials", TRIALS + "Total,1\n", "Remove that row", TRIALS, {}),
        ("trials", "choice,Choice\n0,1\n1,0\n", "Rename or remove", TRIALS, {}),
        ("trials", "choice,x\n0,a,b\n1,c,d\n", "put quotes around", 'choice,x\n0,"a,b"\n1,"c,d"\n', {}),
        ("trials", TRIALS.encode("utf-16").decode("latin-1"), "Save it as CSV (UTF-8)", TRIALS, {}),
        ("trials", "choice,start_time\n0,1\n1,2\n1,2\n", "Remove it", "choice,start_time\n0,1\n1,2\n", {}),
        ("trials", "choice,start_time\n0,1\n1,soon\n", "leave it empty", "choice,start_time\n0,1\n1,\n", {}),
        ("trials", 'choice,start_time\n0,"1,234"\n', "decimal points only", "choice,start_time\n0,1.234\n1,5\n", {}),
        ("trials", "choice,session\n0,1\n1,NaN\n", "Fill in every row", "choice,session\n0,1\n1,1\n", {}),
        ("counts", "a\n3\n", "with NaN where a trial has no count", "a\n3\nNaN\n", {}),
        ("counts", "a,b\n3,1\n-1,2\n", "leave a missing one empty", "a,b\n3,1\n,2\n", {}),
        ("counts", "a\n3\n1\n", "the same name in both", "b\n3\n1\n", {"units": "unit\nb\n"}),
        ("spikes", "unit,time\n1,\n", "Give each spike's time", SPIKES, {}),
        ("units", "unit\n2\n", "Add it there", "unit\n2\n1\n", {"spikes": SPIKES}),
        (
            "spikes",
            SPIKES,
            "add an area or probe column",
            "unit,area,time\n1,A,0.5\n",
            {"units": "unit,area\n1,A\n1,B\n"},
        ),
        (
            "observed",
            "unit,start_time,stop_time\n1,9,0\n",
            "not before it",
            "unit,start_time,stop_time\n1,0,9\n",
            {"spikes": SPIKES},
        ),
    ],
)
def test_a_file_mended_as_the_message_says_is_read(name, broken, remedy, mended, beside, tmp_path):
    def write(text):
        for table, content in ({"trials": TRIALS} | beside | {name: text}).items():
            (tmp_path / f"{table}.csv").write_bytes(content.encode("latin-1"))
        return tmp_path

    assert remedy in refusal(write(broken))
    recording = load(write(mended))
    assert recording.trials["choice"].tolist() == [0, 1] and not recording.unreadable
