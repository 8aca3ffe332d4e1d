"""A sweep's table of runs, as the effect of each of its settings."""

import pandas as pd

from circuit.analysis.behaviour.conditions import usual_baseline
from circuit.analysis.comparison import contrast
from circuit.errors import InputError

POINT = "point"


def varied(runs: pd.DataFrame) -> list[str]:
    """`condition`, if the sweep has any, and then the grid's settings."""
    if not {"run", "seed", "status"} <= set(runs):
        raise InputError("That is not a sweep's table. Give what `circuit.sweep` returned, or its runs.csv.")
    return list(runs.columns[runs.columns.get_loc("run") + 1 : runs.columns.get_loc("seed")])


def effects(runs: pd.DataFrame) -> pd.DataFrame:
    """A row per measure and point of a sweep: the mean over seeds, and the change from the point's reference.

    The reference is the control condition at the same place in the grid. Without conditions, it is the first value of
    the grid's first setting, at the same values of the others. The columns are those of `Comparison.table`.
    """
    names = varied(runs)
    places = runs[names].map(lambda value: str(value) if isinstance(value, list | dict) else value)
    references = places.copy()
    if names:
        values = list(places[names[0]].unique())
        references[names[0]] = usual_baseline(values) if names[0] == "condition" else values[0]
    points, against = (_named(each) for each in (places, references))
    measures = runs.iloc[:, runs.columns.get_loc("status") + 1 :].select_dtypes("number")
    table = contrast(measures.assign(condition=points, seed=runs["seed"]), dict(zip(points, against, strict=True)))
    table = table.rename(columns={"condition": POINT}).merge(places.assign(**{POINT: points}).drop_duplicates(POINT))
    return table[["measure", *names, *table.columns.drop(["measure", *names])]]


def _named(places: pd.DataFrame) -> list[str]:
    rows = places.to_dict("records") or [{}] * len(places)
    return [", ".join(f"{name} = {value}" for name, value in row.items()) or "all runs" for row in rows]
