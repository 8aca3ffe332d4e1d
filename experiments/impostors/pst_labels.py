"""The labels of units in the problem-solving task, with the model fitted and the window search on."""

import pandas as pd

import circuit
from circuit.analysis.units.coding import run_model
from circuit.analysis.units.design import CONTROLLED
from circuit.analysis.windows import POST, PRE
from circuit.paradigms.problem_solving.designs import MODEL_VARIABLES
from circuit.paradigms.problem_solving.labels import BLENDS, COUNT, labels
from experiments._planted import planted
from experiments.impostors import Claim, Trial
from experiments.impostors._pst_cells import animal, mean_counts

LABELS = [(name,) for name in MODEL_VARIABLES] + list(BLENDS)
# What each kind of cell may be called. A blend is deserved if any of its parts is.
DESERVES = {
    "Q": {"Q"},
    "falling with Q": {"Q"},
    "Q squared": {"Q"},
    "MV": {"MV"},
    "RPE": {"RPE"},
    "phase": {"phase"},
    "phase and last outcome": {"phase"},
    "choice with a phase gain": {"phase"},
    "first reward": {"phase", "reward"},
    "chance of reward": {"phase"},
    "chance of reward, by targets left": {"phase"},
}


def label_shares(seed, trials=600, units=12, task=None):
    """For each window, kind of cell and label, the share of those cells that get it."""
    table, rng = animal(trials, seed, task)
    before, after = (
        {("ACC", kind): 2 * counts for kind, counts in mean_counts(table, units, rng, later).items()}
        for later in (False, True)
    )
    recording = planted(table, before, after, seed)
    kinds = recording.units["population"]
    (session,), shares = circuit.analyze(recording, seed=seed).sessions, {}
    for window in (PRE, POST):
        model = session.regressions[CONTROLLED, window]
        named = labels(session, (CONTROLLED, window), run_model(session, model, session.counts(*model.windows)).table)
        named = pd.Series(named).str.replace("chosen value", "RPE")
        # Both names mean a significant MV, which only the cells that do follow the count of errors should have.
        given = named.where(kinds.str.startswith("chance"), named.str.replace(COUNT, "MV")).str.get_dummies(", ")
        given = given.reindex(columns=[" or ".join(label) for label in LABELS], fill_value=0)
        shares[window] = given.groupby(kinds, sort=False).mean()
    return pd.concat(shares)


def earned(seed, **sizes):
    shares, found = label_shares(seed, **sizes), {}
    for kind, both in shares.groupby(level=1, sort=False):
        for label, name in zip(LABELS, shares, strict=True):
            if not DESERVES.get(kind, set()).intersection(label):
                found[Claim(f"label {name}", f"cells: {kind}")] = both[name].mean()
    for name, window in (("Q", PRE), ("Q", POST), ("MV", PRE), ("MV", POST), ("RPE", POST)):
        found[Claim(f"label {name}", f"cells: {name}, {window}", "true case")] = shares.at[(window, name), name]
    return dict(sorted(found.items()))


TRIALS = [Trial(earned, 48)]
