from dataclasses import replace

import numpy as np
import pytest

from circuit.analysis.decoding import ridge_decode
from circuit.analysis.ridge import PENALTIES, contiguous_blocks
from circuit.errors import InputError
from circuit.paradigms.problem_solving.findings import decode_model as decode
from circuit.paradigms.problem_solving.plots import decoding as report
from experiments._planted import behaviour, drift, planted
from tests.seeds import seeded


@pytest.mark.parametrize("units", [10, 120])
def test_ridge_equals_the_textbook_formulas(units):
    rng = np.random.default_rng(seeded())
    counts = rng.poisson(5, (100, units)).astype(float)
    target = counts[:, :5].sum(1) + rng.normal(0, 3, 100)
    x, y = (counts - counts[20:].mean(0)) / counts[20:].std(0), target[20:] - target[20:].mean()
    maps = [np.linalg.solve(x[20:].T @ x[20:] + 80 * each * np.eye(units), x[20:].T) for each in PENALTIES]
    best = min(maps, key=lambda m: ((y - x[20:] @ m @ y) ** 2).sum() / (79 - np.trace(x[20:] @ m)) ** 2)
    np.testing.assert_allclose(ridge_decode(counts, target)[:20], target[20:].mean() + x[:20] @ best @ y)


def test_blocks_are_contiguous_and_keep_problems_whole():
    problem = behaviour(200, seeded())["problem"].to_numpy()
    block = contiguous_blocks(problem, 5)
    assert np.array_equal(np.unique(block), range(5))
    assert (np.diff(block) >= 0).all()
    assert not np.diff(block)[np.diff(problem) == 0].any()


def test_gaps_and_silent_units_cost_only_the_trials_that_have_nothing():
    rng = np.random.default_rng(seeded(1))
    target = rng.random(300)
    counts = rng.poisson(2 + 20 * target[:, None], (300, 20)).astype(float)
    counts[100:, 0], counts[:, 1], counts[:, 2], counts[3], target[4] = np.nan, 0, np.nan, np.nan, np.nan
    predicted = ridge_decode(counts, target)
    assert np.flatnonzero(np.isnan(predicted)).tolist() == [3, 4]
    assert np.corrcoef(predicted[5:], target[5:])[0, 1] > 0.95  # 0.99, SE 0.001
    with pytest.raises(InputError, match="two folds"):
        ridge_decode(counts, target, np.zeros(300))


@pytest.fixture(scope="module")
def session():
    trials = behaviour(400, seeded())
    values = 5 + 20 * trials[[f"q_{unit % 4}" for unit in range(24)]].to_numpy()
    drifting = 10 * drift(400, 24, np.random.default_rng(seeded()), size=0.6)
    recording = planted(trials, {("DLPFC", "value"): values, ("ACC", "drift"): drifting}, seed=seeded())
    recording.trials.loc[[10, 50], ["choice", "choice_time", "feedback_time"]] = [-1, np.nan, np.nan]
    return recording, trials


def test_value_cells_decode_and_drifting_cells_do_not(session):
    table = decode(*session)
    # The scores are 0.94 (SE 0.01) for values. Unrelated ones are 0 with an SE of 0.1, and 5% of them pass chance.
    assert table.query("area == 'DLPFC' and phase == 'all' and variable.str.startswith('Q')")["score"].min() > 0.85
    drifting = table.query("area == 'ACC'").dropna()
    assert drifting.query("measure == 'r'")["score"].mean() < 0.15
    assert (drifting["score"] > drifting["chance"]).mean() <= 0.4
    assert set(table.query("phase == 'all'")["trials"]) == {398}
    assert len(report.section(table).figures["decoding"].axes) == 3


def test_what_cannot_be_decoded_says_why(session):
    recording, trials = session
    table = decode(replace(recording, trials=recording.trials.drop(columns="choice_time")), trials.assign(mv=0.25))
    assert set(table.query("variable == 'choice'")["note"]) == {"no choice_time column"}
    assert set(table.query("variable == 'MV'")["note"]) == {"constant"}
    assert (
        "too few trials" in report.section(decode(replace(recording, trials=recording.trials[:20]), trials[:20])).text
    )


@pytest.mark.parametrize("trials", [200, 400])
def test_many_units_decode_as_in_double_precision(trials, monkeypatch):
    rng = np.random.default_rng(0)
    target = rng.normal(size=trials)
    counts = rng.poisson(np.exp(1 + 0.2 * target[:, None] * rng.normal(size=250)))
    quick = ridge_decode(counts, target)
    monkeypatch.setattr("circuit.analysis.ridge.LARGE", 250)
    assert quick == pytest.approx(ridge_decode(counts, target), abs=1e-3)
