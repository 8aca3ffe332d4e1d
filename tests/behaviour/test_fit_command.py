import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

import circuit
from circuit.agents.pst import ValueModel
from circuit.analysis.behaviour.models import Model
from circuit.analysis.behaviour.session import fit_session
from circuit.cli import app
from circuit.commands.fit_result import Fit
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.task import TwoStepTask
from circuit.report.behaviour import session_section
from experiments._agents import monkey, rat
from tests.seeds import seeded

ODD = r"=$\frac$<script>"
PST = monkey(ValueModel(), 300, np.random.default_rng(seeded()))
RAT = rat(Mixture(), [400, 400], np.random.default_rng(seeded()))


def test_pst_files(tmp_path):
    never_chose = PST[:5].assign(session=3, choice=-1, reward=0)
    table = pd.concat([PST.assign(session=10), PST[:-3].assign(session=2), never_chose]).assign(subject=ODD)
    table.to_csv(tmp_path / "trials.csv", index=False)
    arguments = [
        "fit",
        tmp_path / "trials.csv",
        "--out",
        tmp_path / "out",
        "--model",
        "no-forgetting",
        "--set",
        "shift=0",
    ]
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    fits, page = pd.read_csv(tmp_path / "out" / "fits.csv"), (tmp_path / "out" / "report.html").read_text("utf-8")
    assert fits[["session", "model", "n_trials"]].to_numpy().tolist() == [
        [2, "no-forgetting", 297],
        [10, "no-forgetting", 300],
    ]
    assert fits["normalised_likelihood"].tolist() == pytest.approx(np.exp(fits["log_likelihood"] / [297, 300]).tolist())
    assert len(pd.read_csv(tmp_path / "out" / "latents.csv")) == 597
    assert pd.read_csv(tmp_path / "out" / "comparison.csv")["model"].nunique() == 6
    assert "has no free choice" in page
    assert ODD not in page
    assert fits["subject"][0] == f"'{ODD}"


def test_two_step_files_and_plots(tmp_path):
    fit = circuit.fit(RAT.assign(subject=ODD, drug=RAT["session"].map({0: "control", 1: ODD})), condition="Drug")
    fit.write(tmp_path)
    tables = {"fits", "latents", "behaviour", "comparison", "indices", "history", "changes", "subject_changes"}
    assert {path.stem for path in tmp_path.glob("*.csv")} == tables
    assert len(pd.read_csv(tmp_path / "fits.csv")) == 1
    for plot in (fit.plot_session, fit.plot_comparison, fit.plot_history, fit.plot_indices, fit.plot_changes):
        ax = Figure().subplots()
        assert plot(ax=ax) is ax
        assert ax.has_data()
    assert fit.plot_parameter("bias").has_data()


@pytest.mark.parametrize("trials", [PST, RAT], ids=["pst", "two-step"])
def test_a_single_trial_gets_a_report_that_claims_nothing(trials, tmp_path):
    fit = circuit.fit(trials[:1].assign(choice=0, outcome=0, forced=False), out=tmp_path)
    assert fit.comparison["cv_log_likelihood"].isna().all()
    assert fit.intervals["status"].str.contains("unconstrained").all()


@pytest.mark.parametrize(("task", "trials"), [("pst", PST), ("two-step", RAT)])
def test_a_fit_drives_a_simulation(task, trials):
    fit = circuit.fit(trials)
    recording = circuit.simulate(task, "equations", trials=50, seed=1, set=fit.parameters())
    assert type(fit.select().model).parse(recording.metadata["config"]["model"]) == fit.select().model
    assert len(session_section(fit_session(trials, task)).figures) == 1


def test_two_files_of_one_rat_are_two_sessions():
    first, second = (each.assign(subject="r", session=1) for _, each in RAT.groupby("session"))
    assert circuit.fit([first, second]).sessions[0].summary == pytest.approx(circuit.fit(RAT).sessions[0].summary)


def test_a_model_is_one_definition():
    trials = monkey(ValueModel(alpha_minus=1), 3000, np.random.default_rng(seeded()))
    fit = circuit.fit(trials, model=Model("free-gain", ["alpha", "omega1", "alpha_minus"]), compare=["constant-beta"])
    assert fit.parameters()["alpha_minus"] == pytest.approx(1, abs=0.45)  # SE 0.1
    assert fit.comparison["model"].tolist() == ["free-gain", "constant-beta"]


TWO_MAPPINGS = pd.concat(
    [RAT, rat(Mixture(), [99], np.random.default_rng(seeded(1)), TwoStepTask(crossed=True), session=5)]
)


@pytest.mark.parametrize(
    ("trials", "options", "message"),
    [
        (PST.drop(columns="problem"), {}, "show no task"),
        (PST, {"task": "two-step"}, "'outcome' or 'common'"),
        (PST, {"task": "maze"}, "Unknown task"),
        (PST, {"model": "ful"}, "Did you mean 'full'"),
        (PST, {"set": {"alpha": 2}}, "alpha = 2"),
        (PST, {"model": Model("x", ["beta_mb"])}, "Unknown free parameter"),
        (RAT.assign(forced=True), {}, "no free choice"),
        (RAT, {"model": "mb+habit"}, "Unknown agent"),
        (RAT.assign(reward=np.arange(len(RAT)) % 3), {}, "Recode it as 0 and 1"),
        (TWO_MAPPINGS, {}, "one mapping"),
        (RAT, {"condition": "drug"}, "Unknown trial column"),
        (RAT.assign(drug="x"), {"condition": "drug"}, "has 1 values"),
        (RAT, {"condition": "session", "baseline": "x"}, "Unknown baseline"),
        (RAT.assign(subject=RAT["session"]), {"condition": "session"}, "No subject has both"),
        ([PST, RAT], {}, "Fit them apart"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(trials, options, message, tmp_path):
    with pytest.raises(circuit.InputError, match=message):
        circuit.fit(trials, out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


NEVER_PAID = RAT.drop(columns="common").assign(reward=RAT["reward"] * RAT["outcome"])
TYPO = RAT[:300].drop(columns="common").assign(choice=np.array(["left", "right"])[RAT["choice"][:300]])
TYPO.iloc[3, TYPO.columns.get_loc("choice")] = "left."


@pytest.mark.parametrize(
    ("trials", "message", "remedy"),
    [
        (TYPO, "left.", ["--recode", "choice:left=0,left.=0,right=1"]),
        (PST.rename(columns={"problem": "block"}), "--column problem=NAME, from: block", ["--column", "problem=block"]),
        (NEVER_PAID, "--task two-step", ["--task", "two-step"]),
    ],
    ids=["typo", "other name", "a port that never pays"],
)
def test_a_table_that_shows_no_task_gets_its_cause_and_a_remedy_that_works(
    trials, message, remedy, tmp_path, monkeypatch
):
    monkeypatch.setattr(Fit, "write", lambda self, out: out)  # the report takes most of the time
    trials.to_csv(tmp_path / "trials.csv", index=False)
    with pytest.raises(circuit.InputError, match=message):
        circuit.fit(tmp_path / "trials.csv")
    arguments = ["fit", str(tmp_path / "trials.csv"), "--out", str(tmp_path / "out"), "--no-compare", *remedy]
    assert "log_likelihood" in CliRunner().invoke(app, arguments, catch_exceptions=False).output


@pytest.mark.parametrize(
    ("trials", "options", "message", "mend", "mended"),
    [
        (
            RAT.assign(reward=RAT["reward"] * (1 + RAT["choice"])),
            {},
            "Recode it as 0 and 1",
            {"reward": RAT["reward"]},
            {},
        ),
        (TWO_MAPPINGS, {}, "give it a 'subject' column", {"subject": TWO_MAPPINGS["session"] == 5}, {}),
        (RAT.assign(subject=RAT["session"]), {"condition": "session"}, "the same 'subject'", {"subject": "r"}, {}),
        (RAT, {"baseline": 0}, "Name the column", {}, {"condition": "session"}),
        (RAT, {"model": "mb+mb1"}, "choose mb or mb1", {}, {"model": "mb1"}),
        (RAT, {"biases": False}, "--set bias=0", {}, {"biases": True, "set": {"bias": 0}}),
        (PST, {"model": Model("x", ["carry"])}, "Free another", {}, {"model": Model("x", ["carry", "alpha"])}),
    ],
)
def test_following_a_refusal_gives_a_fit(trials, options, message, mend, mended):
    with pytest.raises(circuit.InputError, match=message):
        circuit.fit(trials, **options)
    assert circuit.fit(trials.assign(**mend), **options | mended).estimates["log_likelihood"].notna().all()
