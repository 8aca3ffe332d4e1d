"""Every unit of every session, tested against every variable."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circuit.analysis.ensemble import side_by_side
from circuit.analysis.permutation import Effort
from circuit.analysis.regress import Regression, false_discovery, p_values, regress
from circuit.analysis.units.design import CONTROLLED, PAPER, Design, WindowedDesign
from circuit.analysis.units.sessions import UnitSession
from circuit.forks import forked_map

FAMILY = ["design", "window", "variable"]
FIRST_COLUMNS = ["unit", "area", "window", "variable", "coefficient", "t", "p", "significant", "p_fdr", "design"]


class Coding(NamedTuple):
    """A row per unit, design, window and variable, and for each family of tests the null's draws by its rows."""

    table: pd.DataFrame
    draws: dict[tuple, np.ndarray]

    def by_family(self, summarise: Callable[[pd.DataFrame, np.ndarray], pd.DataFrame]) -> pd.DataFrame:
        """One of `circuit.analysis.areas`' summaries, for each design, window and variable."""
        families = self.table.groupby(FAMILY, sort=False)
        parts = {family: summarise(tests, self.draws[family]) for family, tests in families}
        filled = {family: part for family, part in parts.items() if len(part)}  # empty parts would blur the types
        return pd.concat(filled or parts, names=FAMILY).reset_index(FAMILY).reset_index(drop=True)


def run_model(
    session: UnitSession, model: WindowedDesign, counts: np.ndarray, variables: Sequence[str] = ()
) -> Regression:
    """Test a model's variables, or only those named, against the session's null."""
    groups = {name: model.design.groups[name] for name in variables or model.design.groups}
    return regress(counts, model.design.columns, groups, null=session.null.name, others=model.others, seed=session.seed)


def shuffle_p(session: UnitSession, counts: np.ndarray, design: Design, tests: pd.DataFrame) -> np.ndarray:
    """The paper's p for each row of `tests`, which `regress` gave under the session's null."""
    if not session.null.robust:
        return tests["p"].to_numpy()
    return np.where(tests["t"].notna(), p_values(counts, *design, "shuffle", Effort(), session.seed).ravel(), np.nan)


def unit_coding(sessions: Sequence[UnitSession], update: Callable[[float], None] = lambda share: None) -> Coding:
    """Run each session's models and pool the tests. `update` is told what share of them is done."""
    tasks = [(session, key) for session in sessions for key in session.regressions]
    results = forked_map(lambda task: _tested(*task), tasks, lambda done: update(done / len(tasks)))
    found, tables, draws = dict(zip(tasks, results, strict=True)), [], dict[tuple, list[np.ndarray]]()
    for session, key in tasks:
        table, drawn = session.tested[key] = found[session, key]
        if key[0] == PAPER and "label" in found[session, (CONTROLLED, key[1])].table:  # it shares them
            named = found[session, (CONTROLLED, key[1])].table["label"].array[: len(session.units)]
            table.insert(table.columns.get_loc("design"), "label", np.resize(named, len(table)))
        tables.append(table)
        for variable, statistics in drawn.items():
            draws.setdefault((*key, variable), []).append(statistics)
    pooled = pd.concat(tables, ignore_index=True)
    pooled["p_fdr"] = pooled.groupby(FAMILY)["p"].transform(false_discovery)
    ordered = pooled[[*FIRST_COLUMNS, *pooled.columns.drop(FIRST_COLUMNS)]]
    return Coding(ordered, {family: side_by_side(each) for family, each in draws.items()})


def _tested(session: UnitSession, key: tuple[str, str]) -> Regression:
    model = session.regressions[key]
    counts = session.counts(*model.windows)
    table, drawn = run_model(session, model, counts)
    if key[0] == CONTROLLED and (labels := session.plan.labels(session, key, table)) is not None:
        table["label"] = labels[table["unit"]]
    units = session.units.iloc[table.pop("unit")].reset_index(drop=True)
    names = np.array([window.name(session.recording) for window in model.windows])
    table = table.assign(
        design=key[0],
        window=key[1],
        preferred=names[table["preferred"]],
        p_shuffle=shuffle_p(session, counts, model.design, table),
    )
    return Regression(pd.concat([units, table], axis=1), drawn)
