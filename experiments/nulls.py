"""Which null should be the default? False positives on unrelated pairings, and power on planted effects."""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.regress import regress
from circuit.paradigms.problem_solving.designs import paper_design
from experiments._data import real_data
from experiments._planted import behaviour, drift
from experiments._results import write_results

LONGEST = 330
MONKEY = ["reward", "common", "chosen_value"]
NULLS = ("shuffle", "circular", "linear", "sessions")


def shares(populations, design, groups=None, **options):
    """The share of each population's tested units that is significant, and the share that has no test."""
    names = np.repeat(list(populations), [counts.shape[1] for counts in populations.values()])
    counts = np.hstack(list(populations.values()))[: len(design)]
    table = regress(counts, design, groups, draws=LONGEST, **options).table
    table = table.assign(units=names[table["unit"]], share=table["significant"].where(table["p"].notna()).astype(float))
    return table.groupby(["units", "variable"], sort=False)["share"].mean().reset_index().assign(null=options["null"])


def by_null(tables, *rows):
    return pd.concat(tables).pivot_table("share", list(rows), "null", sort=False).rename_axis(columns=None)


def real_pairings(monkeys, rng):
    motor = pd.read_csv(real_data("negative_control", "counts.csv")).to_numpy(float)
    frontal = np.hstack([monkey.count("feedback_time", 0, 0.5)[:LONGEST] for monkey in monkeys])
    rats = [
        rows[["q_0", "q_1"]] for _, rows in pd.read_csv(real_data("negative_control", "values.csv")).groupby("session")
    ]
    sessions = pd.read_csv(real_data("monkey_two_step", "all_sessions.csv")).query("session not in (7, 15)")
    monkey = [rows[MONKEY] for _, rows in sessions.groupby("session") if len(rows) >= LONGEST]
    unrelated, planted = [], []
    for trials in (LONGEST, 100, 60):
        for designs in (rats, monkey):
            for place, design in enumerate(designs):
                design, time = design[:trials], np.arange(LONGEST)[:, None]
                units = {
                    "motor cortex": motor,
                    "ACC and DLPFC": frontal,
                    "random walk": rng.poisson(abs(5 + rng.normal(0, 0.3, (LONGEST, 40)).cumsum(0))),
                    "settling": rng.poisson(5 + 10 * np.exp(-time / rng.uniform(10, 100, 40))),
                }
                real, coded = frontal[:trials], design.iloc[:, 0].to_numpy()
                effect = 0.25 * np.outer((coded - coded.mean()) / coded.std(), real.std(0))
                for null in NULLS:
                    options = {"null": null, "others": designs[:place] + designs[place + 1 :], "seed": place}
                    unrelated.append(shares(units, design, **options).assign(trials=trials))
                    planted.append(shares({"": real + effect}, design, **options).head(1).assign(trials=trials))
    return by_null(unrelated, "trials", "units", "variable"), by_null(planted, "variable", "trials")


def periodic_problems(rng):
    tables = []
    for trials in (600, 150):
        for seed in range(8):
            played = behaviour(trials, seed)
            fit, time = fit_session(played, "pst"), np.arange(trials)[:, None]
            others = [paper_design(each, each).columns for each in fit.resimulate(99, rng)]
            strangers = [behaviour(trials, 1000 + 40 * seed + each) for each in range(40)]
            period = trials / played["problem"].nunique()
            rates = {
                "drift": 5 * drift(trials, 80, rng),
                "another session's phase": np.tile(np.transpose([3 + 5 * (each["mv"] > 0) for each in strangers]), 2),
                "rhythm of the problems": 5 + 3 * np.sin(time * 2 * np.pi / period + rng.uniform(0, 7, 80)),
                "planted: 5 + 3 Q0 Hz": (5 + 3 * played[["q_0"]].to_numpy()) / 2 * drift(trials, 80, rng),
            }
            units = {name: rng.poisson(rate) for name, rate in rates.items()}
            for null in (*NULLS, "resimulated"):
                borrowed = [paper_design(each, each).columns for each in strangers] if null == "sessions" else others
                found = shares(units, *paper_design(played, fit.latents), null=null, others=borrowed, seed=seed)
                tables.append(found.assign(trials=trials))
    return by_null(tables, "trials", "units", "variable")


def reward_units(monkey):
    found = {null: circuit.analyze(monkey, regressors=MONKEY, null=null).units for null in NULLS[:3]}
    return pd.DataFrame({null: table.groupby("variable")["significant"].sum() for null, table in found.items()})


def main():
    rng = np.random.default_rng(0)
    monkeys = [circuit.load(real_data("monkey_two_step", name)) for name in ("charlie_07.nwb", "charlie_15")]
    unrelated, power = real_pairings(monkeys, rng)
    write_results(
        "nulls",
        "False positives and power of each null",
        [
            "Each cell is the share of tested units with p ≤ 0.05, averaged over sessions. `q_0` and `q_1` are the "
            "action values of 52 rat sessions. `reward`, `common` and `chosen_value` come from the monkey's other "
            "sessions. The motor-cortex units are the negative control, and the ACC and DLPFC units are the monkey's "
            "two recorded sessions. The random-walk and settling units are synthetic, and never stationary.",
            "[The statistics page](../../docs/statistics.md#nulls) says why `circular` is the default.",
        ],
        tables={
            "summary": ("Worst false-positive rate over the pairings below", unrelated.groupby("trials").max()),
            "power": ("Power: a quarter of an SD of a slow or a fast regressor, added to the monkey's units", power),
            "monkey": ("Significant units among the 39 of charlie_07", reward_units(monkeys[0])),
            "problems": ("Unrelated and planted cells in the problem-solving task", periodic_problems(rng)),
            "unrelated": ("False positives on unrelated pairings", unrelated),
        },
    )


if __name__ == "__main__":
    main()
