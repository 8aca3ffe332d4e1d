"""Are the mixture's intervals, and the test between conditions, right at the real rats' sizes?"""

import numpy as np
import pandas as pd

import circuit
from experiments._agents import against_truth, rat, rat_file
from experiments._results import write_results

rng = np.random.default_rng(0)
COPIES, STUDIES = 100, 100
MODEL = "mb+csus+persev+bias"
real = circuit.fit(rat_file(), model=MODEL)

rows = []
for name in real.estimates["subject"]:
    fit = real.select(name)
    task = fit.task.but(**fit.task.schedule_like(fit.trials))
    lengths = fit.trials.query("choice >= 0").groupby("session").size()
    data = pd.concat(rat(fit.model, lengths, rng, task, subject=copy) for copy in range(COPIES))
    truth = dict.fromkeys(range(COPIES), fit.estimates)
    rows.append(against_truth(circuit.fit(data, model=MODEL).intervals, truth).assign(rat=name, trials=lengths.sum()))
rows = pd.concat(rows, ignore_index=True)
coverage = rows.pivot_table("covered", "rat", "parameter", sort=False, margins=True, margins_name="all")
errors = rows.assign(error=rows["estimate"] - rows["truth"]).pivot_table(
    "error", ["rat", "trials"], "parameter", lambda error: error.abs().median(), sort=False
)

# Each study gives every rat a control, a sham with no effect, and the talk's smallest effect (dH).
EFFECTS = {"control": 0, "sham": 0, "weaker planner": -0.94}
means, singles = [], []
for _ in range(STUDIES):
    study = []
    for name in real.estimates["subject"]:
        model = real.select(name).model
        for drug, effect in EFFECTS.items():
            changed = model.model_copy(update={"beta_mb": model.beta_mb + effect})
            study.append(rat(changed, [1000], rng, subject=name, drug=drug, session=drug))
    fit = circuit.fit(pd.concat(study), model=MODEL, condition="drug")
    means.append(fit.changes)
    singles.append(fit.subject_changes)
tests = {"paired t over six rats": pd.concat(means), "likelihood ratio in one rat": pd.concat(singles)}
rejections = pd.concat(
    table.dropna(subset="p").assign(test=name, rejected=lambda each: each["p"] <= 0.05) for name, table in tests.items()
).pivot_table("rejected", ["test", "condition"], "parameter", sort=False)
found = tests["paired t over six rats"].query("condition == 'weaker planner' and parameter == 'beta_mb'")["change"]

write_results(
    "two_step_recovery",
    "Recovery in the two-step task",
    [
        f"Each real rat's fitted mixture, `{MODEL}`, plays that rat's sessions {COPIES} times, with its mapping "
        "and its share of forced trials. Coverage has a standard error of about 0.02 for one rat, and 0.01 for all. "
        "`alpha_mb` is at its bound in M088 and M093, where an interval can miss on one side only.",
        f"For the last table, {STUDIES} studies give the six fitted rats 1,000 trials in each of three conditions. The "
        f"sham changes nothing. The weaker planner has `beta_mb` lowered by 0.94, and the fits find on average "
        f"a fall of {-found.mean():.2f}. Every other entry is a false-positive rate.",
    ],
    tables={
        "coverage": ("Share of 95% intervals that hold the truth", coverage.rename_axis(columns=None)),
        "errors": ("Median absolute error", errors.rename_axis(columns=None)),
        "conditions": ("Share of tests with p ≤ 0.05", rejections.rename_axis(columns=None)),
    },
    command="CIRCUIT_DATA=... python -m experiments.two_step_recovery",
)
