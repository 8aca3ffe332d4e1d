"""Read one table from text, Excel, Parquet or MATLAB."""

import io
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from circuit.errors import InputError, unknown
from circuit.extras import optional
from circuit.recording.columns import TableRules
from circuit.recording.delimited import read_delimited
from circuit.recording.limits import check_limit
from circuit.recording.matlab import matlab_tables
from circuit.recording.names import PLACES, find, plain, standardise

TEXT = tuple(ending + packed for ending in (".csv", ".tsv", ".txt") for packed in ("", ".gz"))
WORKBOOKS, PARQUET, MATLAB = (".xlsx", ".xlsm", ".xls", ".ods"), (".parquet", ".pq", ".pqt"), (".mat",)
_PART = re.compile(rf"(.+(?:{'|'.join(map(re.escape, WORKBOOKS + MATLAB))})):(.+)", re.IGNORECASE)


def split_part(path: Path) -> tuple[Path, str | None]:
    """`day.xlsx:Trials` is a sheet of a workbook, and `day.mat:trials` a variable."""
    found = _PART.fullmatch(str(path))
    return (Path(found[1]), found[2]) if found and not path.exists() else (path, None)


def locate(folder: Path, table: str, others: Sequence[str] = WORKBOOKS + PARQUET + MATLAB) -> Path | None:
    """The folder's file of that table. Text comes before the `others`, from which it may have been saved."""
    for endings in TEXT, others:
        found = sorted(path for path in folder.iterdir() if path.name.lower() in [table + end for end in endings])
        if len(found) > 1:
            raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep only one.")
        if found:
            return found[0]
    return None


def read_table(
    path: Path, table: str, rules: TableRules, own: bool = False, notes: list[str] | None = None
) -> pd.DataFrame:
    """One table, with plain headers unless this package wrote it."""
    (path, part), notes = split_part(path), [] if notes is None else notes
    places, known = [source for name in ("unit", *PLACES) for source in rules.sources(name)], rules.known(table)
    limits = ("bytes in a spikes table", "spikes") if table == "spikes" else ("bytes in a table", "trials")
    as_text = partial(
        read_delimited,
        path,
        known,
        bulk=lambda name: table == "spikes" and find(name, rules.sources("time")) is not None,
        is_label=lambda name: (
            find(name, places) is not None or (table == "spikes" and find(name, rules.sources("time")) is None)
        ),
        limits=limits,
    )
    check_limit(limits[0], path.stat().st_size, path)
    if (ending := path.suffix.lower()) in WORKBOOKS:
        # As text, a sheet gets the same care over titles, empty rows and totals.
        sheet = _chosen(_sheets(path), part, known, path, notes)
        frame = as_text(content=io.BytesIO(sheet.to_csv(index=False, header=False).encode()))
    elif ending in MATLAB + PARQUET:
        frame = (
            _parquet(path, limits[1]) if ending in PARQUET else _chosen(matlab_tables(path), part, known, path, notes)
        )
        if skipped := frame.attrs.pop("left_out"):
            notes.append(f"Columns of {path.name} without one value a row are left out: {', '.join(skipped)}.")
    else:
        frame = as_text()
    if own:
        frame = frame.rename(columns=_unescaped)
        for name in frame.columns[[dtype.kind == "O" for dtype in frame.dtypes]]:
            frame[name] = frame[name].map({cell: _unescaped(cell) for cell in frame[name].unique()})
    frame.columns = [(name if own else plain(name)) or "row" for name in frame.columns]
    return standardise(frame, table, path)


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    named = any(name is not None and name not in frame for name in frame.index.names)
    return frame.reset_index(drop=not named)


def _unescaped(cell: object) -> object:
    """Without the apostrophe that keeps a spreadsheet from running the text."""
    return re.sub(r"^'(?=\s*[=+\-@])", "", cell) if isinstance(cell, str) else cell


def _sheets(path: Path) -> dict[str, pd.DataFrame]:
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="calamine")
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}. Open it, and save it again.") from None
    if not (filled := {name: sheet for name, sheet in sheets.items() if sheet.size}):
        raise InputError(f"{path} is empty. It needs a header and at least one row.")
    return filled


def _parquet(path: Path, row_limit: str) -> pd.DataFrame:
    parquet, arrow = optional("pyarrow.parquet", "Reading Parquet"), optional("pyarrow", "Reading Parquet")
    try:
        with parquet.ParquetFile(path) as file:
            check_limit(row_limit, file.metadata.num_rows, path)
            nested = [field.name for field in file.schema_arrow if arrow.types.is_nested(field.type)]
            frame = file.read([name for name in file.schema_arrow.names if name not in nested]).to_pandas()
    except (arrow.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error} Check that it was copied whole.") from None
    frame = with_named_index(frame)
    frame = frame.assign(**{name: frame[name].dt.total_seconds() for name in frame.select_dtypes("timedelta")})
    frame.attrs["left_out"] = nested
    return frame


def _chosen(
    tables: dict[str, pd.DataFrame], part: str | None, known: Sequence[str], path: Path, notes: list[str]
) -> pd.DataFrame:
    """The table that is named, or the only one, or the only one with headers that are known."""
    if part is not None:
        if (name := find(part, tables)) is None:
            raise unknown(f"table of {path.name}", part, tables)
        return tables[name]

    def headers(table: pd.DataFrame) -> list:
        return [*table.columns] if table.attrs else [*table.head(10).to_numpy().ravel()]

    likely = [name for name, table in tables.items() if sum(bool(find(each, known)) for each in headers(table)) > 1]
    if len(names := likely or [*tables]) > 1:
        listed = "; ".join(f"{name} ({len(tables[name]):,} rows)" for name in [*tables][:12])
        columns = ", ".join(map(str, filter(None, headers(tables[names[0]])[:30])))
        raise InputError(
            f"{path} holds {len(tables)} tables: {listed}. Name one after a colon, as in '{path}:{names[0]}'. "
            f"That one has {columns}. Name your columns with --column."
        )
    notes += [f"Of the {len(tables)} tables in {path.name}, {names[0]} is read."] * (len(tables) > 1)
    return tables[names[0]]
