"""Phy folders, trials from other programs, Zarr, and other libraries' objects."""

import json
import pickle
import re
import sys

import numpy as np
import pandas as pd
import pytest

from circuit import InputError, analyze, export, inspect, load
from circuit.cli import app
from circuit.recording.limits import LIMITS
from tests.recording.rigs import TRIAL_FILES, write_matlab, write_phy, write_trials, write_zarr


def phy(lab, folder, **options):
    return write_phy(folder, lab.spikes, **options)


def t_by_command(tmp_path, *arguments):
    regressors = ["--regressors", "reward,common,chosen_value", "--out", tmp_path / "out"]
    app(["analyze", *map(str, [*arguments, *regressors])], standalone_mode=False)
    return pd.read_csv(tmp_path / "out/units.csv").sort_values("unit", kind="stable")["t"]


def test_the_monkey_as_a_phy_folder_and_as_zarr(data, tmp_path):
    source = data / "monkey_two_step/charlie_07.nwb"
    monkey, reference = load(source), pd.read_csv(data / "monkey_two_step/charlie_07_reference.csv")["t"]
    folder = write_phy(tmp_path / "phy", monkey.spikes)
    trials = monkey.trials.select_dtypes(["number", "bool"])
    files = [write_trials(tmp_path / name, trials) for name in TRIAL_FILES]
    found = t_by_command(tmp_path, folder, "--trial-table", files[0], "--sampling-rate", 30000)
    np.testing.assert_allclose(found, reference, atol=1e-3)
    others = [load(folder, trial_table=file, sampling_rate=30000) for file in files[1:]]
    for recording in *others, load(write_zarr(source, tmp_path / "charlie.nwb.zarr")):
        tests = analyze(recording, regressors="reward,common,chosen_value").units
        np.testing.assert_allclose(tests.sort_values("unit", kind="stable")["t"], reference, atol=1e-3)


def test_the_rats_matlab_file_says_what_it_holds(data):
    path = data / "rat_two_step/ofc_physdata.mat"
    with pytest.raises(InputError, match=r"6 tables: ratdatas\{1\}.*sides1") as caught:
        load(path)
    columns = {"choice": {"column": "sides1", "values": {"v": "omission"}}, "reward": "rewards", "subject": "ratname"}
    rat = load(re.search(r"as in '(.+?)'", str(caught.value))[1], columns).trials
    known = pd.read_csv(data / "rat_two_step/trials.csv").query("subject == @rat.subject[0]")
    answered = known["choice"].notna().to_numpy()
    np.testing.assert_array_equal(rat["choice"][answered], known["choice"][answered] == "right")


@pytest.mark.parametrize("name", [*TRIAL_FILES, "lab.nwb", "trials.csv"])
def test_trials_join_any_units(lab, name, tmp_path):
    file = tmp_path / name
    if name == "lab.nwb":
        lab.nwb(file)
    else:
        lab.trials.to_csv(file, index=False) if name == "trials.csv" else write_trials(file, lab.trials)
    wrong = lab.with_trials(lab.trials[:5])
    lab.check(load(phy(lab, tmp_path / "phy"), trial_table=file, sampling_rate=30000))
    for units in wrong.folder(tmp_path / "tables"), wrong.nwb(tmp_path / "units.nwb"), load(tmp_path / "tables"):
        lab.check(load(units, trial_table=file))


def test_params_gives_the_rate_and_is_never_run(lab, tmp_path):
    folder = phy(lab, tmp_path / "phy", rate=25000)
    with pytest.raises(InputError, match="--sampling-rate RATE"):
        load(folder, trial_table=lab.trials)
    (folder / "params.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w')\r\ndat_path = 'C:\\Users\\x.bin'\r\nsample_rate = 25000.  # Hz\r\n"
    )
    with pytest.raises(InputError, match="--trial-table FILE"):
        load(folder)
    write_trials(folder / "Trials.xlsx", lab.trials)
    lab.check(load(folder))
    assert "params.py says 25000" in load(folder, sampling_rate=25000.5).notes[0]
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match=f"the sorting in {folder}"):
        load(tmp_path)


def test_the_sorters_names_and_columns_reach_the_outputs(lab, tmp_path):
    folder = write_phy(tmp_path / "phy", [*lab.spikes, lab.spikes[0]], [7, 30, 412, 9], ["good", "mua", "", "Noise"])
    (folder / "cluster_KSLabel.tsv").write_text("cluster_id\tKSLabel\n7\tmua\n9\tgood\n30\tmua\n412\tgood\n")
    (folder / "cluster_info.tsv").write_text("id\tgroup\tdepth\tp\n7\tnoise\t20.5\t1\n30\tmua\t40\t2\n5\tgood\t0\t3\n")
    (folder / "cluster_area.tsv").write_text("cluster_id\tarea\n7\tACC\n")
    (folder / "cluster_notes.tsv").write_text("cluster_id\tnotes\n")
    reading = {"trial_table": lab.trials, "sampling_rate": 30000}
    lab.check(recording := load(folder, **reading))
    assert "noise are left out: 1 of 4" in " ".join(recording.notes)
    tests = analyze(recording, regressors="reward").units.set_index("unit")
    assert tests["group"].to_dict() == {7: "good", 30: "mua", 412: "unsorted"}
    assert tests.loc[7, ["area", "depth", "kslabel", "unit_p"]].tolist() == ["ACC", 20.5, "mua", 1]
    assert load(folder, keep_units="group=noise,mua", **reading).units["unit"].tolist() == [9, 30]
    assert load(folder, keep_units="group!=mua", **reading).units["unit"].tolist() == [7, 412]
    assert "depth" in str(inspect(folder, **reading))


def test_an_uncurated_kilosort_folder(lab, tmp_path):
    folder = phy(lab, tmp_path)
    (folder / "spike_clusters.npy").rename(folder / "spike_templates.npy")
    (folder / "cluster_group.tsv").write_text("cluster_id\tKSLabel\n0\tgood\n1\tmua\n2\tgood\n")
    lab.check(recording := load(folder, trial_table=lab.trials, sampling_rate=3e4))
    assert recording.units["group"].tolist() == ["good", "mua", "good"]


def test_nwb_keeps_the_sorters_names_and_an_export_keeps_all_that_it_was_given(lab, tmp_path):
    def prepare(file):
        for name in "unit_name", "quality":
            file.add_unit_column(name, name)

    said = [{"unit_name": name, "quality": kind} for name, kind in [("17", "good"), ("0", "noise"), ("1", "mua")]]
    path = lab.nwb(tmp_path / "lab.nwb", prepare=prepare, unit=lambda file, row: said[row])
    assert load(path).units["unit"].tolist() == [17, 1]
    whole = export(path, tmp_path / "whole.nwb", keep_units="quality=good,mua,noise")
    assert load(whole).units["unit"].tolist() == [17, 0, 1] and "are kept" in load(whole).notes[-1]


def test_probes_that_share_trials_are_one_session(lab, tmp_path):
    probes = [write_phy(tmp_path / "imec0", lab.spikes[:2]), write_phy(tmp_path / "imec1", lab.spikes[2:])]
    file, options = write_trials(tmp_path / "v5.mat", lab.trials), {"sampling_rate": 30000, "regressors": "reward"}
    with pytest.raises(InputError, match="once for each"):
        analyze(probes, trial_table=file, **options)
    (session,) = analyze(probes, trial_table=[file, file], **options).sessions
    lab.check(session.recording)
    assert session.units[["unit", "area"]].values.tolist()[1:] == [["imec0/1", "imec0"], ["imec1/0", "imec1"]]
    for probe in probes:
        write_trials(probe / "own.xlsx", lab.trials)
    assert len(analyze(probes, trial_table="own.xlsx", **options).sessions) == 2


@pytest.mark.parametrize("name", TRIAL_FILES[:2])
def test_matlabs_ways_to_hold_trials(lab, name, tmp_path):
    trials = lab.trials.assign(side=np.where(lab.trials["choice"], "right", "left"))
    trials.loc[3, "value"] = np.nan
    rows = np.array([tuple(row) for row in trials.to_numpy()], [(column, object) for column in trials])
    rows["value"][3] = np.empty((0, 0))
    vectors = {column: trials[column].to_numpy(object if column == "side" else None) for column in trials}
    extras = {"licks": np.ones((60, 3)), "rat": "M01", "gains": np.arange(5.0)}
    for variables in {"T": rows}, vectors | extras, {"session": {"info": extras, "behaviour": vectors}}:
        (path := tmp_path / name).unlink(missing_ok=True)
        pd.testing.assert_frame_equal(load(write_matlab(path, variables)).trials[trials.columns], load(trials).trials)
    path.unlink()
    with pytest.raises(InputError, match=r"holds events \(60×4 double\).*table2struct"):
        load(write_matlab(path, {"events": np.ones((60, 4))}))


def test_a_workbook_with_titles_and_other_sheets(lab, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "day.xlsx") as book:
        pd.DataFrame({"weight": [310]}).to_excel(book, sheet_name="Notes")
        lab.trials.rename(columns=str.title).to_excel(book, sheet_name="Morning", startrow=2, startcol=1, index=False)
        book.sheets["Morning"]["A1"] = "Rat 3, day 1"
    pd.testing.assert_frame_equal(load(path).trials, load(lab.trials).trials)
    with pd.ExcelWriter(path, mode="a") as book:
        lab.trials[:9].to_excel(book, sheet_name="Late evening", index=False)
    with pytest.raises(InputError, match=re.escape(f"'{path}:Morning'")):
        load(path)
    assert len(load(f"{path}:late evening").trials) == 9


def test_zarr_never_unpickles(lab, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    folder = write_zarr(lab.nwb(tmp_path / "lab.nwb"), tmp_path / "lab.zarr")
    lab.check(load(folder))
    (column := folder / "units/extra").mkdir()
    array = {"shape": [1], "chunks": [1], "dtype": "<f8", "order": "C", "fill_value": 0, "zarr_format": 2}
    (column / ".zarray").write_text(json.dumps(array | {"compressor": None, "filters": [{"id": "pickle"}]}))
    (column / "0").write_bytes(pickle.dumps(Trap()))
    lab.check(load(folder))
    assert not (tmp_path / "ran").exists()
    chunk = next(each for each in (folder / "units/spike_times").rglob("0") if each.is_file())
    for damage in lambda: chunk.write_bytes(b"x" * 99), chunk.unlink:
        damage()
        with pytest.raises(InputError, match="copied whole"):
            load(folder)


@pytest.mark.parametrize("name", [*TRIAL_FILES, "spike_times.npy", "spike_clusters.npy"])
def test_a_damaged_file_is_named(lab, name, tmp_path):
    folder = phy(lab, tmp_path)
    table = write_trials(tmp_path / name, lab.trials) if name in TRIAL_FILES else lab.trials
    whole = (tmp_path / name).read_bytes()
    for part in whole[: len(whole) // 2], b"", b"<html>" * 99:
        (tmp_path / name).write_bytes(part)
        with pytest.raises(InputError, match=f"Cannot read .*{name}"):
            load(folder, trial_table=table, sampling_rate=30000)


def test_what_cannot_be_read_says_why(lab, tmp_path, monkeypatch):
    folder, reading = phy(lab, tmp_path / "phy"), {"trial_table": lab.trials, "sampling_rate": 30000}
    parquet, zarr = write_trials(tmp_path / "t.parquet", lab.trials), tmp_path / "lab.zarr"
    (zarr.mkdir() or zarr / ".zgroup").touch()
    with monkeypatch.context() as without:
        for library, path in ("pyarrow.parquet", parquet), ("zarr", zarr):
            without.setitem(sys.modules, library, None)
            with pytest.raises(InputError, match=f"pip install {library.partition('.')[0]}"):
                load(path)
    for kind, source, options in ("spikes", folder, reading), ("units", folder, reading), ("trials", parquet, {}):
        with monkeypatch.context() as small, pytest.raises(InputError, match=f"limit of 2 {kind}"):
            small.setitem(LIMITS, kind, 2)
            load(source, **options)
    with pytest.raises(InputError, match="not in kHz"):
        load(folder, sampling_rate=30)
    with pytest.raises(InputError, match="leave out --sampling-rate"):
        load(lab.folder(tmp_path / "seconds"), sampling_rate=30000)
    with pytest.raises(InputError, match="has no spike times"):
        load(parquet, sampling_rate=30000)
    clusters = np.load(folder / "spike_clusters.npy")
    for wrong, cause in (clusters[1:], "the same sorting"), (clusters - 1, "whole numbers from 0"):
        np.save(folder / "spike_clusters.npy", wrong)
        with pytest.raises(InputError, match=cause):
            load(folder, **reading)


def test_pynapples_objects(lab, tmp_path):
    nap, recording = pytest.importorskip("pynapple"), load(lab.folder(tmp_path))
    objects = recording.to_pynapple()
    lab.check(again := load(objects))
    pd.testing.assert_frame_equal(again.units, recording.units)
    group = nap.TsGroup({10 * place: nap.Ts(train) for place, train in enumerate(lab.spikes)})
    trials = nap.IntervalSet(lab.trials["start_time"], lab.trials["stop_time"], metadata=lab.trials.iloc[:, 2:])
    assert analyze(group, trial_table=trials, regressors="reward").units["unit"].tolist() == [0, 10, 20]
    lab.check(load(group.restrict(trials[:40]), trial_table=trials), missing=slice(40, None))


def test_spikeinterfaces_sorting(lab):
    core = pytest.importorskip("spikeinterface.core")
    trains = dict(zip("abcd", (np.rint(each * 3e4).astype(int) for each in [*lab.spikes, lab.spikes[0]]), strict=True))
    sorting = core.NumpySorting.from_unit_dict(trains, 3e4)
    sorting.set_property("quality", ["good", "mua", "good", "noise"])
    lab.check(recording := load(sorting, trial_table=lab.trials))
    assert recording.units["unit"].tolist() == [*"abc"]
    with pytest.raises(InputError, match="2 segments"):
        load(core.NumpySorting.from_unit_dict([trains, trains], 3e4), trial_table=lab.trials)
