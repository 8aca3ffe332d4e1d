import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

import circuit
from circuit.analysis.behaviour.session import fit_session
from circuit.cli import app
from circuit.paradigms.problem_solving.regressor_fit import regressor_fit
from experiments._planted import behaviour, model_cells
from tests.seeds import seeded

MONKEY = {"regressors": "reward,common,chosen_value", "align": "feedback_time", "window": (0, 0.5)}


@pytest.fixture(scope="module")
def recording():
    return model_cells(behaviour(600, seeded(2)), units=12, seed=seeded())


@pytest.fixture(scope="module")
def result(recording):
    return circuit.analyze(recording)


def counted(trials=200, seed=0, name="counted", **columns):
    rng = np.random.default_rng(seeded(seed))
    table = pd.DataFrame({"reward": rng.integers(2, size=trials), **columns})
    units = pd.DataFrame({"unit": ["a", "b"], "area": ["ACC", "DLPFC"]})
    return circuit.Recording(table, units, counts=rng.poisson(3 + np.outer(table["reward"], [5, 0])), name=name)


@pytest.mark.parametrize("name", ["charlie_07.nwb", "charlie_15"])
def test_real_monkey_matches_the_reference(data, name):
    folder = data / "monkey_two_step"
    reference = pd.read_csv(folder / f"{name.removesuffix('.nwb')}_reference.csv", dtype={"unit": str})
    ours = circuit.analyze(folder / name, **MONKEY).units.astype({"unit": str})
    both = reference.merge(ours, on=["unit", "area", "variable"])
    assert len(both) == len(reference) == len(ours)
    np.testing.assert_allclose(both["t_y"], both["t_x"], atol=1e-5)


def test_default_null_keeps_the_monkeys_reward_units(data):
    monkey = circuit.load(data / "monkey_two_step" / "charlie_07.nwb")
    default, shuffle = (
        circuit.analyze(monkey, null=null, **MONKEY).units.query("variable == 'reward'")["significant"].sum()
        for null in (None, "shuffle")
    )
    assert default >= 0.8 * shuffle > 10


def test_planted_cells_get_their_labels(recording, result):
    tests = result.units.query("design == 'controlled' and variable == 'Q'")
    kinds = recording.units["population"].to_numpy()[tests["unit"].astype(int)]
    labels = tests["label"].str.split(", ")
    for kind, window, names in [
        ("value", "pre_feedback", {"Q"}),
        ("mv", "pre_feedback", {"MV"}),
        ("rpe", "post_feedback", {"RPE", "RPE or reward", "reward"}),
        ("choice", "pre_feedback", {"choice"}),
        ("phase", "pre_feedback", {"phase", "MV or phase"}),
    ]:
        # Each is found in 90% or more, and then 5 of 12 or fewer has a chance under 1e-4.
        assert labels[(kinds == kind) & (tests["window"] == window)].map(names.intersection).map(bool).mean() >= 0.5


def test_both_predictions_hold_for_cells_that_follow_the_model(result):
    changes = result.mv_prediction.units[["search error", "first reward"]][:12].mean()
    # Each unit picked by chance dilutes the mean, so the 12 true ones are judged alone. The SEs are 0.3 and 0.7 Hz.
    assert changes["search error"] == pytest.approx(40 * 0.1, abs=1.2)
    assert changes["first reward"] == pytest.approx(-40 * 0.4, abs=3)
    verdicts = result.summary["verdicts"]
    assert list(verdicts) == ["prediction_1", "prediction_2", "gain"]
    assert verdicts["prediction_1"]["label"] == verdicts["prediction_2"]["label"] == "Supported"
    assert "does not show gain" in verdicts["prediction_2"]["text"]


def test_files_and_report(result, tmp_path):
    result.write(tmp_path)
    units = pd.read_csv(tmp_path / "units.csv")
    assert set(units["design"]) == {"controlled", "paper"} and set(units["window"]) == {"pre_feedback", "post_feedback"}
    assert units[["coefficient", "t", "p", "p_fdr"]].notna().all().all()
    assert units["significant"].equals(units["p"] <= 0.05) and (units["p_fdr"] >= units["p"] - 1e-12).all()
    assert list(pd.read_csv(tmp_path / "selectivity.csv"))[:5] == ["unit", "area", "search", "repetition", "index"]
    assert json.loads((tmp_path / "summary.json").read_text())["n_units"] == 72
    page = (tmp_path / "report.html").read_text()
    assert page.index("Prediction 1") < page.index("Prediction 2") < page.index("Gain test") < page.index("Behaviour")


@pytest.mark.parametrize(
    "name",
    "behaviour raster proportions null example mv selectivity selectivity_index gain time_course decoding".split(),  # noqa: SIM905
)
def test_plots_draw_on_the_axes_given(result, name):
    ax = Figure().subplots()
    assert getattr(result, f"plot_{name}")(ax=ax) is ax
    assert ax.has_data()


def test_ground_truth_is_not_read(recording, result):
    blind = replace(recording, units=recording.units[["unit", "area"]], trials=recording.trials.assign(mv=0.0, q_0=1))
    pd.testing.assert_frame_equal(circuit.analyze(blind).selectivity, result.selectivity)


def test_regressors_do_not_wander_along_the_ridge_of_alpha_and_omega():
    # About half of such sessions set ω₁ no upper limit, so none of 20 does with a chance of 1e-6.
    fits = (fit_session(behaviour(600, seeded(seed)), "pst") for seed in range(20))
    best, held = next((fit, held) for fit in fits if (held := regressor_fit(fit)) is not fit)
    assert held.constants["omega1"] == 10 and held.best.log_likelihood <= best.best.log_likelihood + 1e-3
    assert held.latents["mv"].corr(best.trials["mv"]) > 0.9
    sloppy = fit_session(behaviour(2000, seeded(), omega1=4), "pst")
    assert regressor_fit(sloppy) is sloppy


def test_aborted_trials_and_lost_units_are_left_out_and_counted(recording):
    trials = recording.trials.copy()
    trials.loc[[5, 50, 51], ["choice", "reward", "choice_time", "feedback_time"]] = [-1, 0, np.nan, np.nan]
    held = [np.array([[0, trials.at[299, "stop_time"]]]), *[np.array([[0, 1e9]])] * 71]
    result = circuit.analyze(replace(recording, trials=trials, observed=tuple(held)), regressors="reward")
    assert result.units["n_trials"].tolist() == [297] + [597] * 71
    assert result.summary["n_trials_left_out"] == 3
    assert "3 of 600 trials" in result.summary["notes"][0] and "1 unit" in result.summary["notes"][1]


def test_pooling_keeps_subject_and_session_and_each_units_test():
    first = counted(name="one", subject="A", session=np.repeat([1, 2], 100))
    second = counted(seed=1, name="two", subject="B", session=1)
    pooled, alone = (circuit.analyze(each, regressors="reward").units for each in ([first, second], second))
    assert pooled[["subject", "session"]].astype(str).sum(axis=1).tolist() == ["A1", "A1", "A2", "A2", "B1", "B1"]
    assert pooled[["t", "p"]][4:].to_numpy().tolist() == alone[["t", "p"]].to_numpy().tolist()


def test_sessions_without_units_serve_the_null():
    others = [counted(150 + 5 * seed, seed).trials for seed in range(1, 20)]
    units = circuit.analyze([counted(), *others], regressors="reward", null="sessions").units
    assert len(units) == 2 and units.at[0, "p"] == 0.05


def test_resimulated_null_finds_value_cells_in_counts():
    trials = behaviour(300, seeded())
    counts = np.random.default_rng(seeded()).poisson(2 + 30 * trials[["q_0"]])
    recording = circuit.Recording(trials, pd.DataFrame({"unit": [0], "area": "DLPFC"}), counts=counts)
    assert circuit.analyze(recording, null="resimulated").selectivity["value_unit"].all()


def test_words_are_tested_jointly():
    recording = counted(cue=np.random.default_rng(seeded(5)).choice(["red", "green", "blue"], 200))
    units = circuit.analyze(recording, regressors=["Reward", "cue"]).units
    assert units[["variable", "df"]].drop_duplicates().to_numpy().tolist() == [["Reward", 1], ["cue", 2]]


def test_short_session_gets_a_report_that_says_so(tmp_path):
    summary = circuit.analyze(model_cells(behaviour(12), units=1), out=tmp_path).summary
    assert {verdict["label"] for verdict in summary["verdicts"].values()} == {"Not tested"}
    assert "too few trials" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--regressors"),
        ({"regressors": "rewrd"}, "Did you mean 'reward'"),
        ({"regressors": ","}, "0 regressors"),
        ({"regressors": "mixed"}, "only numbers"),
        ({"regressors": "reward", "null": "shift"}, "Choose from: circular"),
        ({"regressors": "reward", "null": "resimulated"}, "fitted model"),
        ({"regressors": "reward", "null": "sessions"}, "19 other sessions"),
        ({"regressors": "reward", "window": (0, 0.5)}, "no spike times"),
        ({"regressors": "reward", "window": (0.5, 0)}, "later stop"),
        ({"regressors": "reward", "window": (0, 500)}, "in seconds"),
        ({"regressors": "reward", "seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(tmp_path, options, message):
    with pytest.raises(circuit.InputError, match=message):
        circuit.analyze(counted(mixed=["1", "oops"] * 100), out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_command_line_keeps_text_as_text_and_states_outcomes(tmp_path):
    recording = counted(**{"$x^": 1.0})
    recording.trials.to_csv(tmp_path / "trials.csv", index=False)
    pd.DataFrame(recording.counts, columns=["a", "b"]).to_csv(tmp_path / "counts.csv", index=False)
    recording.units.assign(area=["<script>$a^$", "=1+1"]).to_csv(tmp_path / "units.csv", index=False)
    done = CliRunner().invoke(
        app, ["analyze", str(tmp_path), "--regressors", "reward,$x^", "--out", str(tmp_path / "o")]
    )
    assert done.exit_code == 0 and "constant regressor" in done.output
    assert "<script>" not in (tmp_path / "o" / "report.html").read_text()
    assert "'=1+1" in set(pd.read_csv(tmp_path / "o" / "units.csv")["area"])
