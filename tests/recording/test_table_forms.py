"""Tables as people save them give the clean file's result."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest

from circuit import InputError, load
from circuit.recording.limits import LIMITS


def saved(**options):
    return lambda table: table.to_csv(index=False, **options)


def headed(spell):
    return lambda table: table.rename(columns=spell).to_csv(index=False)


def spreadsheet(table):
    text = table.rename(columns=lambda name: name.replace("_", " ").title()).to_csv(index=False, sep=";", decimal=",")
    blank = ";" * (table.shape[1] - 1)
    return f"\ufeffMonkey C, day 3{blank}\n{blank}\n{text}{blank}\n".replace("\n", "\r\n")


FORMS = {
    "clean": saved(),
    "semicolons and decimal commas": saved(sep=";", decimal=","),
    "semicolons and points": saved(sep=";"),
    "tabs": saved(sep="\t"),
    "tabs and decimal commas": saved(sep="\t", decimal=","),
    "quoted decimal commas": saved(decimal=","),
    "all quoted": saved(quoting=1),
    "byte-order mark": lambda table: "\ufeff" + saved()(table),
    "windows line ends": saved(lineterminator="\r\n"),
    "old mac line ends": saved(lineterminator="\r"),
    "upper case": headed(str.upper),
    "spaces": headed(lambda name: f" {name.replace('_', ' ').title()} "),
    "camel case": headed(lambda name: name.title().replace("_", "")),
    "seconds in the header": headed(lambda name: f"{name} (s)" if name.endswith("time") else name),
    "title": lambda table: "Session 15\n\n" + saved()(table),
    "title with commas": lambda table: "Monkey C, session 15\nsubject,C\nsession,15\n" + saved()(table),
    "separator line": lambda table: "sep=;\n" + saved(sep=";")(table),
    "empty rows": lambda table: saved()(table).replace("\n", f"\n\n{',' * (table.shape[1] - 1)}\n  \n", 3),
    "space after commas": lambda table: saved()(table).replace(",", ", "),
    "trailing commas": lambda table: saved()(table).replace("\n", ",\n"),
    "row numbers": lambda table: table.to_csv(),
    "joined files": lambda table: saved()(table[:2]) + saved()(table[2:]),
    "whole numbers as decimals": lambda table: saved()(table.astype({n: float for n in table.select_dtypes(int)})),
    "numpy's savetxt": lambda table: saved(float_format="%.18e")(
        table.astype({n: float for n in table.select_dtypes(int)})
    ),
    "spreadsheet": spreadsheet,
}


@pytest.mark.parametrize("lab", [1, 2], indirect=True)
@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_result(lab, form, tmp_path):
    recording = load(lab.folder(tmp_path, FORMS[form]))
    lab.check(recording)
    assert recording.units[["unit", "area"]].to_numpy().tolist() == [[0, "ACC"], [1, "ACC"], [2, "DLPFC"]]


def test_gzipped_tables(lab, tmp_path):
    for path in list(lab.folder(tmp_path).iterdir()):
        path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    lab.check(load(tmp_path))
    assert load(tmp_path / "trials.csv.gz").trials.equals(lab.trials)


def table(tmp_path, text):
    path = tmp_path / "day.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("choice,reward\n", "no rows"),
        ("choice,reward,Reward\n0,1,0\n", "2 columns named 'reward'"),
        ("value,value\n0,1\n", "2 columns named 'value'"),
        ("choice,value\n0,1,5\n1,2,5\n", "under no header"),
        ("choice,value\n" + "0,1\n" * 99 + "1,2,5\n", "line 101"),
        ("subject,choice,reward\nA,0,1\nA,1,1\nTotal,1,2\n", "'Total'"),
        ("choice,reward\n0,1\n1,1\nExported by the rig\n", "not data"),
        ("session,choice\n1,0\n,1\n", "no session in trial row 2"),
        ("choice,reward\n0,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_broken_table_names_the_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=re.escape(cause)):
        load(table(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;y\n1,234;0\n2,500;1\n", [1.234, 2.5]),
        ("x;y\n1.234,5;0\n2,25;1\n", [1234.5, 2.25]),
        ('x,y\n"1,234.5",0\n2.25,1\n', [1234.5, 2.25]),
        ("x;y\n1\u00a0234,5;0\n2,25;1\n", [1234.5, 2.25]),
        ("x;y\n1.234;0,5\n850;1\n", [1234, 850]),
        ("x;y\n1.234;0.5\n850;1\n", [1.234, 850]),
        ("x,y\nN/A,0\n−2e-1,1\n", [np.nan, -0.2]),
        ("x,y\nTRUE,0\n,1\nfalse,1\n", [1, np.nan, 0]),
        ("x,y\nyes,0\nNo,1\n", [1, 0]),
    ],
)
def test_numbers_as_they_are_spelled(text, values, tmp_path):
    np.testing.assert_array_equal(load(table(tmp_path, text)).trials["x"].to_numpy(float), values)


def test_a_comma_that_could_be_either_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match=r"'1,234' in row 1.*decimals or thousands"):
        load(table(tmp_path, 'x,y\n"1,234",0\n"2,500",1\n')).numbers("x")


def test_labels_stay_as_written(lab, tmp_path):
    tables = lab.tables()
    names = {0: "1.1", 1: "1.10", 2: "007"}
    units = tables["units"].assign(unit=names.values(), area=["NA", "acc", "ACC"])
    spikes = tables["spikes"].assign(unit=tables["spikes"]["unit"].map(names))
    recording = load(lab.folder(tmp_path, trials=lab.trials.assign(subject="007"), units=units, spikes=spikes))
    lab.check(recording)
    assert recording.units.to_numpy().tolist() == [["1.1", "NA"], ["1.10", "acc"], ["007", "acc"]]
    assert set(recording.trials["subject"]) == {"007"}


def test_a_cut_off_gzip_is_refused(lab, tmp_path):
    path = tmp_path / "trials.csv.gz"
    path.write_bytes(gzip.compress(lab.trials.to_csv().encode())[:-200])
    with pytest.raises(InputError, match="Cannot read"):
        load(path)


def counted(lab, path, counts, **tables):
    return lab.folder(path, **{"spikes": None, "units": None, "counts": counts} | tables)


@pytest.fixture
def counts(lab):
    return pd.DataFrame(lab.counts().astype(int), columns=["a", "B 1", "c"])


@pytest.mark.parametrize("form", [form for form in FORMS if form != "title with commas"])
def test_counts_in_each_form(lab, counts, form, tmp_path):
    lab.check(load(lab.folder(tmp_path, FORMS[form], spikes=None, units=None, counts=counts)))


@pytest.mark.parametrize("name", ["", "Trial", "index", "n"])
def test_an_index_column_of_counts_is_no_unit(lab, counts, name, tmp_path):
    counts.insert(0, name, range(1, 61))
    recording = load(counted(lab, tmp_path, counts))
    lab.check(recording)
    assert recording.units["unit"].tolist() == ["a", "B 1", "c"]


def test_counts_follow_their_trials(lab, counts, tmp_path):
    order = np.random.default_rng(0).permutation(60)
    lab.check(load(counted(lab, tmp_path, counts.iloc[order], trials=lab.trials.iloc[order])))
    numbered = counts.assign(trial=range(60)).iloc[order]
    lab.check(load(counted(lab, tmp_path, numbered, trials=lab.trials.assign(trial=range(60)))))
    with pytest.raises(InputError, match="do not follow the trials"):
        load(counted(lab, tmp_path, numbered))


def test_unnamed_row_numbers_that_disagree_are_not_guessed(lab, counts, tmp_path):
    shuffled = lab.trials.sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="do not follow the trials"):
        load(lab.folder(tmp_path, FORMS["row numbers"], trials=shuffled, counts=counts, spikes=None, units=None))


def test_a_gzipped_table_past_the_limit_is_refused(monkeypatch, tmp_path):
    monkeypatch.setitem(LIMITS, "bytes in a table", 10_000)
    (tmp_path / "trials.csv.gz").write_bytes(gzip.compress(b"choice\n" + b"0\n" * 10_000))
    with pytest.raises(InputError, match="10,000 bytes in a table"):
        load(tmp_path)


def test_too_many_rows_are_refused_before_they_are_parsed(tmp_path):
    with pytest.raises(InputError, match="2,000,000 trials"):
        load(table(tmp_path, 'choice\n"' + "0\n" * 2_100_000))


def test_columns_of_counts_find_their_areas(lab, counts, tmp_path):
    units = pd.DataFrame({"unit": ["c", "a", "b_1"], "area": ["PL", "OFC", "dH"]})
    assert load(counted(lab, tmp_path, counts, units=units)).units["area"].tolist() == ["OFC", "dH", "PL"]
    with pytest.raises(InputError, match="column 'c'"):
        load(counted(lab, tmp_path, counts, units=units[1:]))


@pytest.mark.parametrize(("names", "read"), [([0, 1, 2], [0, 1, 2]), (["a", "a", "b"], ["a", "a#2", "b"])])
def test_numbered_and_repeated_headers_of_counts(lab, counts, names, read, tmp_path):
    recording = load(counted(lab, tmp_path, counts.set_axis(names, axis="columns")))
    lab.check(recording)
    assert recording.units["unit"].tolist() == read


def test_counts_that_cannot_be_matched(lab, counts, tmp_path):
    with pytest.raises(InputError, match=r"59 rows .* 60 trials"):
        load(counted(lab, tmp_path, counts[1:]))
    with pytest.raises(InputError, match="cannot be negative"):
        load(counted(lab, tmp_path, counts.replace(3, -1)))
    with pytest.raises(InputError, match="Keep only one"):
        load(lab.folder(tmp_path, counts=counts))


def test_one_subject_in_two_spellings_is_one_subject():
    (session,) = load(pd.DataFrame({"subject": ["zoe\u0308", "Zoë", "Zoë "], "choice": [0, 1, 0]})).sessions()
    assert session.trials["subject"].tolist() == ["Zoë"] * 3


def test_spikes_with_no_times_are_not_silent_units(lab, tmp_path):
    with pytest.raises(InputError, match="is empty"):
        load(lab.folder(tmp_path, spikes=lab.tables()["spikes"].assign(time=np.nan)))
