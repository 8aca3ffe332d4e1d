"""Choosing units and trials."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import circuit
from circuit import InputError, Recording
from tests.seeds import seeded


@pytest.fixture(scope="module")
def recording():
    rng = np.random.default_rng(seeded(1))
    trials = circuit.simulate(level="equations", trials=400, seed=seeded(1)).trials
    trials = trials.assign(block=np.arange(400) // 100, drug=np.where(np.arange(400) < 300, "Saline", "muscimol"))
    units = pd.DataFrame({"unit": [*"abcd"], "area": ["ACC", "ACC", "DLPFC", "DLPFC"], "snr": [1, 2.5, np.nan, 4]})
    end = trials["stop_time"].max()
    return Recording(trials, units, tuple(rng.uniform(0, end, int(rate * end)) for rate in (2, 5, 10, 20)))


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ("area=acc", "ab"),
        ("Area == 'ACC'", "ab"),
        ("unit=a, d", "ad"),
        ("unit!=a,d", "bc"),
        ("snr>1", "bd"),
        ("snr<=2.5", "ab"),
        ("snr!=1.0", "bcd"),
        (["rate>3", "area=ACC"], "b"),
        ({"unit": ["b", "c"], "area": "DLPFC"}, "c"),
    ],
)
def test_filters(recording, filters, kept):
    part = circuit.load(recording, keep_units=filters)
    assert "".join(part.units["unit"]) == kept and f"{len(kept)} of 4 units are kept" in part.notes[-1]
    assert [*map(len, part.spikes)] == [len(recording.spikes["abcd".index(name)]) for name in kept]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("area", "Cannot read"),
        ("snr>1 and snr<3", "one condition"),
        ("snr>__import__('os').getpid()", "needs one number"),
        ("aera=ACC", "Did you mean 'area'"),
        ("area=OFC", "area has ACC, DLPFC"),
        ("area>1", "must hold numbers"),
    ],
)
def test_a_bad_filter_says_why(recording, text, cause):
    with pytest.raises(InputError, match=cause):
        recording.keep(units=text)


def test_a_value_that_nothing_has_is_noted(recording):
    assert "No trial has drug=musimol" in recording.keep(trials="drug!=musimol").notes[-1]


def test_slices_and_filters_agree_and_survive_saving(recording, tmp_path):
    sliced = recording[100:300, recording.units["area"] == "DLPFC"][:250]
    filtered = recording.keep("area=DLPFC", ["block=1,2", "trial<250"])
    expected = recording.count("feedback_time", 0, 0.5)[:, 2:]
    expected[:100] = expected[250:] = np.nan
    saved = map(circuit.load, (sliced.save(tmp_path / "part.nwb"), sliced.to_tables(tmp_path / "part")))
    for each in sliced, filtered, *saved:
        np.testing.assert_array_equal(each.count("feedback_time", 0, 0.5), expected)
    with pytest.raises(InputError, match=r"\.keep\(trials="):
        recording["block=1"]


def test_the_regression_has_only_the_kept_trials_and_their_true_history(recording):
    result = circuit.analyze(recording, regressors="reward + lag(reward)", keep_trials="phase=search")
    trials, rows = recording.trials, (recording.trials["phase"] == "search") & (recording.trials.index > 0)
    design = sm.add_constant(np.column_stack([trials["reward"], trials["reward"].shift()])[rows])
    expected = sm.OLS(recording.count("feedback_time", 0, 0.5)[rows, 0], design).fit().tvalues[1:]
    np.testing.assert_allclose(result.units.query("unit == 'a'")["t"], expected)
    assert result.summary["n_trials"] == rows.sum()


def test_a_dropped_trial_still_teaches_the_model(recording):
    whole, part = (circuit.analyze(recording, keep_trials=each) for each in (None, "drug=saline"))
    pd.testing.assert_frame_equal(part.sessions[0].latents, whole.sessions[0].latents)
    assert part.units["n_trials"].max() <= 300 < whole.units["n_trials"].min()

    (fit,) = circuit.fit(recording, keep_trials="phase=search", compare=False).sessions
    searching = (recording.trials["phase"] == "search").to_numpy()
    chances = fit.model.latents(recording.trials, fit.task).filter(regex=r"^p_\d").to_numpy()
    expected = np.log(chances[np.arange(400), recording.trials["choice"]])[searching].sum()
    assert fit.summary["n_trials"] == searching.sum() and fit.summary["log_likelihood"] == pytest.approx(expected)


def test_behaviour_is_that_of_the_kept_trials(recording):
    last = recording.trials["problem"].iloc[200]
    part = circuit.fit(recording, keep_trials=f"problem<{last}").behaviour.drop(columns="subject")
    pd.testing.assert_frame_equal(
        part, circuit.fit(recording.trials.query("problem < @last")).behaviour.drop(columns="subject")
    )


def test_a_session_may_lose_everything(recording):
    second = Recording(recording.trials.assign(drug="muscimol"), recording.units, recording.spikes, name="second")
    result = circuit.analyze([recording, second], regressors="reward", keep_trials="drug=saline")
    assert result.trials["recording"].tolist() == ["recording"]
