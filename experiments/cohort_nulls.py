"""Where animals differ but areas and groups do not, how often do the pooled tests find a difference?"""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.areas import compare_areas
from circuit.analysis.comparison import contrast, verdicts
from circuit.analysis.ensemble import ensemble_test, side_by_side
from circuit.analysis.ols import OK
from circuit.paradigms.problem_solving.prediction_selectivity import unit_selectivity
from experiments._results import write_results

SUBJECTS, SESSIONS, TRIALS, UNITS, DRAWS = 24, 4, 200, 60, 400
SIZES = (3, 4, 8)


def null_cohorts(rng, result, index_draws, count):
    """Whether each test rejects, in some of the animals. What they are labelled, or which way they lean, is random."""
    animals = rng.permutation(result.trials["subject"].unique())
    family, found = ("controlled", "pre_feedback", "Q"), {}
    tests = result.coding.table.groupby(["design", "window", "variable"]).get_group(family)
    own = (tests["subject"].isin(animals[:count]) & (tests["area"] == "DLPFC") & (tests["status"] == OK)).to_numpy()
    tests, draws = tests[own], result.coding.draws[family][:, own]
    # Each animal's electrodes lean toward value cells in one made-up area or the other.
    lean = tests["subject"].map(dict(zip(animals, rng.normal(0, 0.15, len(animals)), strict=True)))
    labels = {
        "Areas, drawn unit by unit": rng.random(len(tests)) < 0.5,
        "Areas, with a lean in each animal": rng.random(len(tests))
        < 0.5 + lean * np.where(tests["significant"], 1, -1),
        "Areas, each in its own animals": tests["subject"].isin(animals[: count // 2]),
    }
    for name, first in labels.items():
        split = tests.assign(area=np.where(first, "A", "B"))
        for way, table in {"allowing for animals": split, "sessions alone": split.drop(columns="subject")}.items():
            found[name, way] = (compare_areas(table, draws)["p"] <= 0.05).any()

    # The index rises in every animal. Times a normal draw for each, it does not in the population.
    units = result.selectivity
    own = (units["subject"].isin(animals[:count]) & (units["area"] == "DLPFC")).to_numpy()
    lean = units["subject"].map({name: rng.normal() for name in animals}).to_numpy()
    values = units["expected"] + lean * (units["index"] - units["expected"])
    for way, origins in {"allowing for animals": units, "sessions alone": units.drop(columns="subject")}.items():
        test = ensemble_test(values[own].to_numpy(), index_draws[:, own], origins[own])
        found["Selectivity, rising in some animals and falling in others", way] = test.p <= 0.05

    sessions = result.measures[result.measures["subject"].isin(animals[: 2 * count])].drop(columns="session")
    sessions = sessions.assign(condition=np.where(sessions["subject"].isin(animals[:count]), "control", "other"))
    means = sessions.drop(columns="recording").groupby(["condition", "subject"]).mean().reset_index()
    tables = {
        "allowing for animals": contrast(means, case="subject"),
        "sessions alone": contrast(sessions.drop(columns="subject"), case="recording"),
    }
    for way, table in tables.items():
        found["Groups of that many animals: each measure", way] = (table["p"].dropna() <= 0.05).mean()
        found["Groups of that many animals: the verdict", way] = verdicts(table)["other"].tone == "yes"
    return found


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        circuit.cohort(
            SUBJECTS, SESSIONS, folder, level="rate", trials=TRIALS, record=[], set={"units": UNITS, "vta_units": 0}
        )
        result = circuit.analyze(folder)
        index_draws = side_by_side([unit_selectivity(each).index_draws for each in result.sessions])
        draw = partial(null_cohorts, np.random.default_rng(0), result, index_draws)
        rates = {f"{count} animals": pd.DataFrame(draw(count) for _ in range(DRAWS)).mean() for count in SIZES}
    write_results(
        "cohort_nulls",
        "False differences in cohorts",
        f"One cohort of {SUBJECTS} animals with {SESSIONS} sessions each, at the rate level: {TRIALS} trials, and "
        f"{UNITS} units in each area. Each column is {DRAWS:,} draws of some of those animals, with labels that are "
        "random, so every rejection is false. The draws reuse the same animals, and so are not independent. The "
        "areas are two halves of DLPFC, compared on their shares of Q units. `sessions alone` is the same test with "
        "every session taken for another animal.",
        {
            "rates": (
                "Share rejected at the 5% level",
                pd.DataFrame(rates).set_axis(
                    pd.MultiIndex.from_tuples(rates["3 animals"].index, names=["test", "way"])
                ),
            )
        },
    )
