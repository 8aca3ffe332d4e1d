"""Numbers and tables as a reader wants to see them."""

import math
import re
from dataclasses import dataclass

import pandas as pd

from circuit.page.wording import format_p

MOST_ROWS = 500
_P_COLUMN = re.compile(r"p|p[_ ](value|fdr|FDR|\(.*)|.*[_ ]p")


@dataclass(frozen=True)
class Table:
    """A table's cells as text, with which columns hold numbers and how many rows were left out."""

    headers: list[str]
    rows: list[tuple[str, ...]]
    numeric: list[bool]
    omitted: int


def format_number(value: float) -> str:
    """Three significant digits, and every digit before the point."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    return (f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value else "0").replace("-", "−")


def format_table(frame: pd.DataFrame, most_rows: int = MOST_ROWS) -> Table:
    """Round each column. A named index is shown, and a column named like `p` or `p_fdr` holds p values."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    columns = [column for _, column in frame.head(most_rows).items()]
    return Table(
        headers=[str(column.name) for column in columns],
        rows=list(zip(*map(_format_column, columns), strict=True)),
        numeric=[column.dtype.kind in "iuf" for column in columns],
        omitted=max(len(frame) - most_rows, 0),
    )


def _format_column(column: pd.Series) -> list[str]:
    if column.dtype.kind != "f":
        return [_format_cell(cell) for cell in column.tolist()]
    values = column.astype(float).tolist()
    if _P_COLUMN.fullmatch(str(column.name)):
        return [format_p(value) for value in values]
    finite = [abs(value) for value in values if math.isfinite(value)]
    if all(value.is_integer() for value in finite):
        return [_format_cell(int(value) if math.isfinite(value) else value) for value in values]
    # One count of decimals lines the column up, unless that would round a small value down to one digit.
    decimals = max(0, min(3, 2 - math.floor(math.log10(max(finite)))))
    least = 0.0 if 0.1 <= max(finite) <= 1 else 10.0 ** (1 - decimals)
    return [
        f"{value:z,.{decimals}f}".replace("-", "−")
        if math.isfinite(value) and (abs(value) >= least or not value)
        else format_number(value)
        for value in values
    ]


def _format_cell(cell: object) -> str:
    if cell is None or cell is pd.NA:
        return "–"
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int):
        return str(cell).replace("-", "−")
    return format_number(cell) if isinstance(cell, float) else str(cell)
