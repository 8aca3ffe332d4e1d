"""What is written opens whole, here and in other tools."""

import json
import shutil
import tempfile
import tracemalloc
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nwbinspector import Importance, inspect_nwbfile
from pynwb import NWBHDF5IO

from circuit import Config, InputError, Recording, export, load, simulate

STORED = Path(__file__).parent / "stored"
TEXT = st.sampled_from(["ACC", "NA", "é ü", "=1+1", "-x", "a,b", 'say "a"', "<b>", "a;b", "#1", "a/b"])


def synthetic(choice, spikes=None, areas=(), observed=None, label="a"):
    choice = np.array(choice)
    start = 5.0 * np.arange(len(choice))
    touch = np.where(choice < 0, np.nan, start + 3.1)
    trials = pd.DataFrame({"start_time": start, "stop_time": start + 5}).assign(
        stimulus_time=start + 2.7,
        choice_time=touch,
        feedback_time=touch + 0.6,
        problem=0,
        target=2,
        phase="search",
        choice=choice,
        reward=(choice == 2).astype(int),
        true_Q=np.sqrt(choice + 2),
        manipulated=choice == 1,
        condition=label,
    )
    metadata = {"seed": 3, "neurons": 4000, "config": {"model": {"alpha": 0.9}}, "versions": {"brian2": "2.10"}}
    if spikes is None:
        return Recording(trials, metadata=metadata)
    units = pd.DataFrame({"unit": np.arange(len(spikes)) * 3, "area": areas, "population": "mv"})
    return Recording(trials, units, tuple(map(np.array, spikes)), observed=observed, metadata=metadata)


def example():
    spikes = [np.arange(1, 400) * 0.0505, np.arange(1, 90) * 0.1005, []]
    observed = tuple(np.array([[0, stop]]) for stop in (21.0, 9.0, 21.0))
    return synthetic([1, -1, 3, 2], spikes, ["ACC", "VTA", "ACC"], observed)


def assert_same(read, written):
    pd.testing.assert_frame_equal(read.trials, written.trials, check_exact=True, check_dtype=False)
    assert [dtype.kind for dtype in read.trials.dtypes] == [dtype.kind for dtype in written.trials.dtypes]
    assert read.units.to_dict("list") == written.units.to_dict("list")
    assert read.metadata == written.metadata
    for name in ("spikes", "observed"):
        assert (getattr(read, name) is None) == (getattr(written, name) is None)
        for mine, theirs in zip(getattr(read, name) or (), getattr(written, name) or (), strict=True):
            np.testing.assert_allclose(mine, theirs, rtol=0, atol=1e-12)  # pandas 2 parses text to within a few bits


@st.composite
def recordings(draw):
    choice, label = draw(st.lists(st.integers(-1, 3), min_size=1, max_size=6)), draw(TEXT)
    areas = draw(st.lists(TEXT, max_size=3))
    if not areas:
        return synthetic(choice, label=label)
    spikes = [sorted(draw(st.lists(st.floats(0.001, 40), max_size=8))) for _ in areas]
    observed = draw(st.sampled_from([None, tuple(np.array([[0, 41.5], [50, 60.0]]) for _ in areas)]))
    recording = synthetic(choice, spikes, areas, observed, label)
    names = draw(st.none() | st.lists(TEXT, min_size=len(areas), max_size=len(areas), unique=True))
    return replace(recording, units=recording.units.assign(unit=names)) if names else recording


@pytest.mark.parametrize("name", ["day.nwb", "día 1"])
@settings(max_examples=25)
@given(recording=recordings())
def test_round_trip(name, recording):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        assert_same(load(recording.save(path) if name.endswith(".nwb") else recording.to_tables(path)), recording)


def test_counts_round_trip_with_a_missing_trial(lab, tmp_path):
    counts = lab.counts()
    counts[4] = np.nan
    recording = Recording(lab.trials, lab.tables()["units"], counts=counts)
    lab.check(load(export(recording, tmp_path / "tables")), missing=4)
    with pytest.raises(InputError, match="Export it as tables"):
        recording.save(tmp_path / "counts.nwb")


@pytest.mark.parametrize("name", ["version_1.nwb", "version_1"])
def test_a_stored_file_of_each_version_opens_whole(name):
    assert_same(load(STORED / name), example())


@pytest.mark.parametrize("task", ["pst", "two-step"])
def test_a_stored_configuration_runs_again_with_its_values(task):
    stored = json.loads((STORED / f"version_1_{task}.json").read_text())
    again = simulate(config=stored).metadata["config"]
    if task == "pst":
        del stored["network"]["ofc_drives"]  # it never acted in this task
    for name, value in stored.items():
        if isinstance(value, dict):
            assert {key: again[name][key] for key in value} == value
    assert again["manipulations"][0].items() >= stored["manipulations"][0].items()
    assert Config.parse(stored).seed == again["seed"] == 3


def test_a_newer_version_is_refused(tmp_path):
    newer = json.dumps({"circuit_format_version": 2})
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "version_1" / "recording.json").write_text(newer)
    with h5py.File(tmp_path / "version_1.nwb", "r+") as file:
        file["general/notes"][()] = newer
    for name in ("version_1.nwb", "version_1"):
        with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
            load(tmp_path / name)


@pytest.mark.parametrize("kind", ["spiking", "equations", "real"])
def test_written_nwb_is_clean(kind, lab, tmp_path):
    real = Recording(lab.trials, lab.tables()["units"], tuple(lab.spikes))
    recording = {"spiking": example(), "equations": synthetic([0, 1, -1, 2]), "real": real}[kind]
    path = recording.save(tmp_path / "day.nwb")
    assert list(inspect_nwbfile(path, importance_threshold=Importance.BEST_PRACTICE_VIOLATION)) == []
    with NWBHDF5IO(path) as io:
        file = io.read()
        assert json.loads(file.notes) == recording.metadata | {"circuit_format_version": 1}
        np.testing.assert_array_equal(file.trials["choice"][:], recording.trials["choice"])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_written_nwb_opens_in_pynapple(tmp_path):
    import pynapple

    file = pynapple.load_file(str(example().save(tmp_path / "day.nwb")))
    np.testing.assert_allclose(file["units"][3].t, example().spikes[1])
    assert file["units"]["area"].tolist() == ["ACC", "VTA", "ACC"]
    assert len(file["trials"]) == 4


def test_writing_makes_no_copy_of_the_spikes(tmp_path):
    times = np.memmap(tmp_path / "spikes", float, "w+", shape=4_000_000)
    times[:] = np.arange(len(times)) % 40_000 / 2000
    example().save(tmp_path / "warm.nwb")
    tracemalloc.start()
    recording = Recording(
        example().trials, pd.DataFrame({"unit": range(100), "area": "ACC"}), tuple(np.split(times, 100))
    )
    recording.save(tmp_path / "day.nwb")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < times.nbytes / 4
    assert (tmp_path / "day.nwb").stat().st_size < 0.7 * times.nbytes
    with NWBHDF5IO(tmp_path / "day.nwb") as io:
        np.testing.assert_array_equal(io.read().units["spike_times"].target.data[:], times)


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = example().save(tmp_path / "day.nwb")
    with pytest.raises(InputError, match="NWB needs start_time"):
        replace(example(), trials=example().trials.drop(columns="stop_time")).save(path)
    assert_same(load(path), example())


def test_export_never_replaces_its_input(lab, tmp_path):
    lab.folder(tmp_path)
    for data in tmp_path, tmp_path / "trials.csv":
        with pytest.raises(InputError, match="both an input and the output"):
            export(data, tmp_path)


def test_to_pynapple_keeps_overlapping_trials_and_lost_units(lab):
    trials = lab.trials.assign(stop_time=lab.trials["stop_time"] + 8)
    observed = tuple(np.array([[0, stop]]) for stop in (np.inf, 50, np.inf))
    objects = Recording(
        trials, lab.tables()["units"].assign(rate=1), tuple(lab.spikes), observed=observed
    ).to_pynapple()
    np.testing.assert_array_equal(objects["trials"].metadata[trials.columns], trials)
    np.testing.assert_array_equal(objects["feedback_time"].t, trials["feedback_time"])
    for row, train in enumerate(lab.spikes):
        np.testing.assert_array_equal(objects["units"][row].t, train)
    assert objects["units"]["area"].tolist() == list(lab.areas)
    assert objects["observed"][1].end.tolist() == [50]


def test_to_neo():
    recording = example()
    (segment,) = recording.to_neo().segments
    for train, spikes in zip(segment.spiketrains, recording.spikes, strict=True):
        np.testing.assert_array_equal(train.rescale("s").magnitude, spikes)
    assert [train.annotations["area"] for train in segment.spiketrains] == ["ACC", "VTA", "ACC"]
    assert segment.spiketrains[1].annotations["observed"].tolist() == [[0, 9]]
    assert segment.epochs[0].array_annotations["choice"].tolist() == [1, -1, 3, 2]
    assert {event.name: len(event) for event in segment.events}["feedback_time"] == 3
