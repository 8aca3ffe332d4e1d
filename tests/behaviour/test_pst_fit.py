import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import circuit
from circuit.agents.pst import ValueModel, latents
from circuit.analysis.behaviour.comparison import cross_validate, held_out_groups
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.session import fit_session, fit_sessions
from circuit.analysis.behaviour.trials import chronological
from circuit.paradigms.problem_solving.fitting import MODELS
from experiments._agents import against_truth, constants, following, monkey, summarise
from experiments.impostors.fits import MILD
from tests.seeds import seeded

INTERIOR = ValueModel(alpha=0.6, forgetting=0.15, shift=0.4, omega1=6)


@pytest.fixture
def rng():
    return np.random.default_rng(seeded())


def log_likelihood(trials, model):
    p = latents(trials, model)[["p_0", "p_1", "p_2", "p_3"]].to_numpy()
    return np.log(p[np.arange(len(p)), trials["choice"]]).sum()


@pytest.mark.parametrize("model", [ValueModel(), ValueModel(forgetting=0.1), INTERIOR])
def test_the_fit_is_at_least_as_likely_as_the_truth(model, rng):
    trials = monkey(model, 3000, rng)
    fit = fit_session(trials, "pst")
    assert fit.summary["log_likelihood"] == pytest.approx(log_likelihood(trials, fit.model))
    assert fit.summary["log_likelihood"] >= log_likelihood(trials, model)


def test_scipy_finds_the_same_maximum_and_the_same_interval(rng):
    trials = monkey(INTERIOR, 1000, rng)
    fit = fit_session(trials, "pst")

    def best(**held):
        names = [name for name in fit.estimates if name not in held]
        return -minimize(
            lambda x: -log_likelihood(trials, ValueModel(**dict(zip(names, x, strict=True)), **held)),
            [constants(INTERIOR)[name] for name in names],
            bounds=[(0, 50 if name == "omega1" else 1) for name in names],
        ).fun

    assert fit.best.log_likelihood == pytest.approx(best(), abs=0.01)
    for limit in fit.intervals.set_index("parameter").loc["alpha", ["low", "high"]]:
        assert fit.best.log_likelihood - best(alpha=limit) == pytest.approx(1.92, abs=0.03)


def test_intervals_cover_the_truth(rng):
    data = pd.concat(monkey(INTERIOR, 1000, rng, subject=subject) for subject in range(60))
    rows = against_truth(circuit.fit(data).intervals, dict.fromkeys(range(60), constants(INTERIOR)))
    assert 0.88 < rows["covered"].mean() < 1  # SE 0.016; all 60 subjects are covered once in 100,000 runs


def test_bounds_and_unconstrained_parameters_are_named(rng):
    # One problem has no signal to change, so nothing bears on the shift.
    fit = fit_session(pd.DataFrame({"problem": 0, "choice": [0, 1, 2, 2, 2, 2], "reward": [0, 0, 1, 1, 1, 1]}), "pst")
    shift = fit.intervals.set_index("parameter").loc["shift"]
    assert (shift["low"], shift["high"], shift["status"]) == (0, 1, "unconstrained")
    assert "omega1 at upper bound" in fit_session(monkey(ValueModel(omega1=500, q0=0.05), 500, rng), "pst").warnings


def test_ties_share_a_prediction():
    trials = pd.DataFrame({"problem": 0, "choice": [0, 1, 2, 2], "reward": [0, 0, 1, 1]})
    fit = fit_session(trials, "pst", model=Model("gain only", ["omega1"]))
    assert fit.summary["predicted"] == pytest.approx((1 / 4 + 1 / 3 + 1 / 2 + 1) / 4)


def test_biases_come_from_the_same_animals_previous_session(rng):
    early = pd.DataFrame({"problem": [0, 0, 0, 1, 2, 3], "choice": [-1, 1, 0, 1, 1, 3], "reward": [0, 0, 1, 1, 1, 1]})
    tables = [
        monkey(INTERIOR, 200, rng, subject="a", session="day10"),
        monkey(INTERIOR, 200, rng, subject="b", session="day11"),
        early.assign(subject="a", session="day9"),
    ]
    later, other, first = fit_sessions(tables, ["pst"] * 3, "full")
    assert np.array(later.model.q0) == pytest.approx(later.estimates["q0"] * np.array([0, 3, 0, 1]))
    assert other.carried == first.carried == {}
    assert circuit.fit(pd.concat(tables)).select("a", "day10").carried == later.carried
    assert circuit.fit(pd.concat(tables), biases=False).select("a", "day10").carried == {}


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ([10, 2, 1], [2, 1, 0]),
        (["m7_s10", "m7_s9"], [1, 0]),
        (["2021-01-05", "2020-12-30"], [1, 0]),
        (["30/12/2020", "05/01/2021"], [0, 1]),
        (["pre", "post"], [0, 1]),
    ],
)
def test_sessions_are_ordered_naturally(names, order):
    assert chronological(names) == order


def test_a_bare_table_is_completed_and_a_cut_off_search_is_not_counted():
    trials = pd.DataFrame(
        {"problem": [7, 7, 7, 7, 7, 3], "choice": [0, -1, 1, 1, 2, 0], "reward": [0, np.nan, 0.4, 0.4, 0, 0]}
    )
    done = circuit.ProblemSolvingTask().complete(trials)
    assert done["phase"].tolist() == ["search"] * 3 + ["repetition"] * 2 + ["search"]
    assert done["target"].tolist() == [1] * 5 + [-1]
    assert circuit.ProblemSolvingTask().complete(done.drop(columns="problem"))["problem"].tolist() == [1] * 5 + [2]
    assert summarise(trials, "pst") == {"search_length": 2, "repetition_accuracy": 0.5, "omissions": 1 / 6}


def test_omissions_change_no_fit(rng):
    trials = monkey(INTERIOR, 400, rng)
    gaps = pd.concat([trials[::7].assign(choice=-1, reward=0), trials]).sort_index(kind="stable")
    assert fit_session(gaps, "pst").summary == pytest.approx(fit_session(trials, "pst").summary, rel=1e-5)


@pytest.mark.parametrize(
    "model",
    [each for each in MODELS if each.name not in ("constant-beta", "full")],
    ids=lambda m: m.name,
)
def test_comparison_finds_the_generating_model(model, rng):
    values = constants(INTERIOR) | {"forgetting": 0.4, "floor": 0.5}
    trials = monkey(following(model, values), 3000, rng)
    table = circuit.fit(trials).comparison.set_index("model").drop("constant-beta")
    # One needless parameter wins by 10 in BIC once in 50,000 runs. Two rivals cannot mimic the animal at all.
    lead = table["bic"] - table["bic"][model.name]
    assert lead.min() > -10 and (lead > 50).sum() >= 2
    assert (table["cv_log_likelihood"] - table["cv_log_likelihood"][model.name])[lead > 50].max() < -10
    assert (table["cv_log_likelihood"] - table["log_likelihood"]).sum() < 0


def test_cross_validation_holds_out_whole_problems(rng):
    trials = monkey(INTERIOR, 500, rng)
    fit = fit_session(trials, "pst", model="no-forgetting")
    assert np.array_equal(held_out_groups(fit), trials["problem"])
    # With no shift, problems are independent, so dropping a fold's rows is the same as not scoring them.
    model, held = Model("plain", ["alpha", "omega1"]), trials["problem"] % 5 == 0
    expected = log_likelihood(trials[held], fit_session(trials[~held], "pst", model=model).model)
    fit = fit_session(trials, "pst", model=model)
    assert cross_validate(fit, held_out_groups(fit))[::5].sum() == pytest.approx(expected, abs=0.1)


def test_resimulated_sessions_have_the_animals_task(rng):
    problem = np.repeat(np.arange(30), 6)
    trials = pd.DataFrame({"problem": problem, "choice": problem % 4, "reward": 1})
    (again,) = fit_session(trials, "pst").resimulate(1, rng)
    assert len(again) == len(trials)
    assert set(again.groupby("problem")["reward"].sum()[:-1]) == {6}


def test_the_default_recovers_q0_where_biases_are_mild_and_the_papers_rule_does_not(rng):
    model = ValueModel(**INTERIOR.model_dump() | {"q0": MILD})
    # First choices that overstate the biases fourfold.
    earlier = pd.DataFrame({"problem": range(8), "choice": [0, 0, 0, 0, 1, 1, 2, 3], "reward": 1, "session": 1})
    data = pd.concat([earlier, monkey(model, 10_000, rng, session=2)])
    fit = circuit.fit(data)
    assert fit.parameters(session=2)["q0"] == pytest.approx(model.q0, abs=0.15)  # SE 0.035
    assert fit.estimates["carry"].isna().tolist() == [True, False]
    paper = circuit.fit(data, model="full").estimates
    assert fit.estimates.at[0, "log_likelihood"] == paper.at[0, "log_likelihood"]
    assert fit.estimates.at[1, "log_likelihood"] - paper.at[1, "log_likelihood"] > 20  # 90, SE 13


@pytest.mark.parametrize("model", ["partial-reset", Model("own", ["alpha", "omega1"])])
def test_chance_biases_of_the_session_before_distort_no_other_model(model, rng):
    earlier = pd.DataFrame({"problem": range(8), "choice": [0, 0, 0, 0, 1, 1, 2, 3], "reward": 1, "session": 1})
    data = pd.concat([earlier, monkey(ValueModel(), 3000, rng, session=2)])
    fit = circuit.fit(data, model=model, compare=False)
    assert fit.estimates.at[1, "omega1"] == pytest.approx(10, abs=2.5)  # SE 0.5. With the biases at full strength, 5


def test_a_held_q0_is_not_scaled(rng):
    data = pd.concat(monkey(INTERIOR, 200, rng, session=session) for session in (1, 2))
    assert circuit.fit(data, set={"q0": MILD}).parameters(session=2)["q0"] == pytest.approx(MILD)
