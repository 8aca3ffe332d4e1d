"""What does the paper's design call planted cells? And how strong must a cell be for the controlled design?"""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.regress import regress
from circuit.analysis.units.design import PAPER
from circuit.analysis.windows import POST, PRE
from circuit.paradigms.problem_solving.designs import controlled_design
from experiments._planted import behaviour, cells, drift, planted
from experiments._results import write_results

SESSIONS, UNITS = 12, 24
SLOPES, TRIALS = (5, 10, 20, 40), (150, 300, 600, 2000)


def rates(trials, rng):
    target, search = np.arange(UNITS) % 4, trials["phase"] == "search"
    values, updated = (trials[[f"{name}_{each}" for each in target]].to_numpy() for name in ("q", "q_after"))
    before = {
        "search": cells(2 + 13 * search, UNITS),
        "repetition": cells(2 + 13 * ~search, UNITS),
        "chosen target": 2 + 18.0 * (trials[["choice"]].to_numpy() == target),
        "drift": 8 * drift(len(trials), UNITS, rng, size=0.5),
        "5 + 20 Q": 5 + 20 * values,
        "5 + 20 MV": cells(5 + 20 * trials["mv"], UNITS),
        "12 + 20 RPE": np.full((len(trials), UNITS), 12.0),
    }
    after = {
        "5 + 20 Q": 5 + 20 * updated,
        "5 + 20 MV": cells(5 + 20 * trials["mv_after"], UNITS),
        "12 + 20 RPE": cells(12 + 20 * trials["rpe"], UNITS),
    }
    # Each kind of cell is an area of its own, so that results come out by kind.
    return ({(kind, kind): rate for kind, rate in period.items()} for period in (before, after))


def papers_labels(rng):
    tables = []
    for seed in range(SESSIONS):
        trials = behaviour(600, seed)
        (session,) = circuit.analyze(planted(trials, *rates(trials, rng), seed)).sessions
        for window in (PRE, POST):
            design, windows, _ = session.regressions[PAPER, window]
            table = regress(session.counts(*windows), *design, null="shuffle").table
            tables.append(table.assign(cell=session.units["area"].to_numpy()[table["unit"]], window=window))
    shares = pd.concat(tables).pivot_table("significant", ["cell", "window"], "variable", sort=False)
    return shares.sort_index(level="cell", sort_remaining=False).rename_axis(columns=None).round(3)


def detection(rng):
    rows = []
    for count in TRIALS:
        for seed in range(6):
            trials = behaviour(count, seed)
            for variable, window, column in (
                ("Q", PRE, "q_0"),
                ("MV", PRE, "mv"),
                ("MV", POST, "mv_after"),
                ("RPE", POST, "rpe"),
            ):
                columns, groups = controlled_design(trials, trials, window)
                coded = trials[column].to_numpy() - min(trials[column].min(), 0)
                rate = 5 + np.outer(coded, np.repeat(SLOPES, UNITS))
                # Independent windows, of which only one codes: the search at its most costly.
                counts = rng.poisson(2.5, (count, 5 if window == PRE else 3, rate.shape[1]))
                counts[:, 0] = rng.poisson(rate / 2)
                table = regress(counts, columns, {variable: groups[variable]}, draws=400).table
                rows.append(table.assign(window=window, trials=count, slope=np.repeat(SLOPES, UNITS)))
    tests, keys = pd.concat(rows), ["variable", "window", "trials"]
    shares = tests.pivot_table("significant", keys, "slope")
    marked = shares.map(lambda share: f"{share:.2f}" + " *" * (share < 0.8)).rename(columns="{} Hz".format)
    return marked.rename_axis(columns=None).assign(**{"own variance": tests.groupby(keys)["unique"].mean()})


def main():
    rng = np.random.default_rng(0)
    write_results(
        "planted_cells",
        "Planted cells",
        [
            f"Poisson cells on behaviour from the equations. The first table gives the share of {SESSIONS * UNITS} "
            f"cells of each kind that is significant at 5% in the paper's design, "
            f"over {SESSIONS} sessions of 600 trials. The model is "
            "fitted to the choices and the window search is on. The cells for search, repetition, the chosen target "
            "and drift code none of Q, RPE and MV. [Impostors](../impostors/README.md) gives the false labels of the "
            "controlled design, which is the default.",
            "The second table gives the controlled design's detection "
            "against the slope, in Hz per unit of the variable above a floor of 5 Hz. "
            "It uses the true variables, and cells that code in only one of the searched windows. A star marks where "
            "fewer than 80% are found. For MV and RPE the cause is the task: it leaves them little variance of their "
            'own, so it cannot separate MV from phase or RPE from reward, and such cells are labelled "MV or phase" '
            'and "RPE or reward".',
        ],
        tables={
            "paper": ("The paper's design and its shuffle", papers_labels(rng)),
            "detection": ("Detection by slope and trial count", detection(rng)),
        },
    )


if __name__ == "__main__":
    main()
