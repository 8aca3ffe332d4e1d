"""A user's own regressors: "Coding found", and the differences between areas."""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.areas import compare_areas
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import OK
from circuit.analysis.permutation import NOISE_DRAWS
from circuit.analysis.units.coding_verdict import coding_verdict
from experiments._planted import cells, drift
from experiments.impostors import Claim, Trial
from experiments.impostors._counts import counted

FOUND, DIFFER = "Coding found for regressors", "Areas differ"
# For each session: its subject, and its units in ACC and in DLPFC.
LAYOUTS = {
    "1 and 1 separate sessions": [(0, 40, 0), (0, 0, 40)],
    "1 and 5 separate sessions": [(0, 40, 0)] + [(0, 0, 40)] * 5,
    "2 and 2 separate sessions": [(0, 40, 0)] * 2 + [(0, 0, 40)] * 2,
    "2 and 8 separate sessions": [(0, 40, 0)] * 2 + [(0, 0, 40)] * 8,
    "3 and 6 separate sessions of unequal size": [(0, n, 0) for n in (5, 20, 200)] + [(0, 0, n) for n in (8, 60) * 3],
    "2 sessions with both areas": [(0, 40, 40)] * 2,
    "4 sessions with both areas": [(0, 40, 40)] * 4,
    "1 session with both areas and 4 with one": [(0, 40, 40)] + [(0, 40, 0), (0, 0, 40)] * 2,
}
WELL_SAMPLED = {
    "5 and 5 separate sessions": [(0, 40, 0), (0, 0, 40)] * 5,
    "6 sessions with both areas": [(0, 40, 40)] * 6,
}


def coding(seed, trials=300, units=60):
    """Regressors that are fast, slow and of four options. Each area gets its own verdict."""
    rng = np.random.default_rng(seed)
    block = np.cumsum(rng.random(trials) < 0.05) % 2
    table = pd.DataFrame(
        {"reward": rng.integers(2, size=trials), "block": block, "choice": rng.integers(4, size=trials)}
    )
    means = {
        "steady cells": np.full((trials, units), 5.0),
        "3 drifting cells": 5 * drift(trials, 3, rng, 0.5),
        "drifting cells": 5 * drift(trials, 5 * units, rng, 0.5),
        "cells that drift together": 5 * drift(trials, 1, rng, 0.4) * np.ones(units),
        "cells that share noise from trial to trial": 5 * drift(trials, 1, rng, 0.4, memory=0.1) * np.ones(units),
        "cells that are nearly silent": np.full((trials, units), 0.03),
    }
    coded = {
        "reward in a quarter of the cells": 5 + np.outer(table["reward"], np.arange(units) < units / 4),
        "cells for the middle two of four choices": cells(5 + table["choice"].isin([1, 2]), 10),
    }
    result = circuit.analyze(counted(table, means | coded, rng), regressors=list(table), seed=seed, progress=False)
    return {
        Claim(FOUND, area, "true case" if area in coded else "impostor"): coding_verdict(own).tone == "yes"
        for area, own in result.proportions.groupby("area")
    }


def one_session(seed, trials=200, units=80):
    """Two areas that are alike, each with noise of its own that its units share."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"reward": rng.integers(2, size=trials)})
    tuned = 5 + 0.5 * np.outer(table["reward"], np.arange(units) < units / 2)
    means = {area: tuned * drift(trials, 1, rng, memory=2) for area in ("ACC", "DLPFC")}
    p = circuit.analyze(counted(table, means, rng), regressors="reward", seed=seed, progress=False).areas.at[0, "p"]
    return {Claim(DIFFER, "one session of two like areas, each with shared noise"): p <= ALPHA}


def areas_differ(layout, rng, shares=(0.4, 0.4), between_subjects=0.0):
    """Each area's share varies between sessions with SD 0.15. The units' tests are planted, and not their spikes."""
    subjects, *sizes = np.array(layout).T
    sizes = np.column_stack(sizes).ravel()
    own = shares + rng.normal(0, 0.15, (len(layout), 2)) + rng.normal(0, between_subjects, (len(layout), 1))[subjects]
    session, area = np.divmod(np.repeat(np.arange(len(sizes)), sizes), 2)
    names = {"recording": session, "subject": subjects[session], "area": area, "status": OK}
    tests = pd.DataFrame(names | {"significant": rng.random(len(area)) < own[session, area]})
    return compare_areas(tests, rng.chisquare(1, (NOISE_DRAWS, len(tests)))).at[0, "p"] <= ALPHA


def sessions(seed):
    rng = np.random.default_rng(seed)
    earned = {Claim(DIFFER, f"equal shares in {name}"): areas_differ(each, rng) for name, each in LAYOUTS.items()}
    for name, layout in WELL_SAMPLED.items():
        earned[Claim(DIFFER, f"shares of 0.6 and 0.2 in {name}", "true case")] = areas_differ(layout, rng, (0.6, 0.2))
    animals = [(0, 40, 0), (1, 40, 0), (2, 0, 40), (3, 0, 40)] * 4
    planted = "equal shares in 2 and 2 separate subjects that differ, with 4 sessions each"
    return earned | {Claim(DIFFER, planted): areas_differ(animals, rng, between_subjects=0.15)}


TRIALS = [Trial(coding, 150), Trial(one_session, 400), Trial(sessions, 500)]
