"""Read one table of delimited text, as people and spreadsheets save it."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from circuit.errors import InputError
from circuit.recording.limits import check_limit
from circuit.recording.names import find
from circuit.recording.values import MISSING, typed

SAMPLE_ROWS = 60
ENCODING = {"encoding": "utf-8-sig", "errors": "backslashreplace"}
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d([eE][-+]?\d+)?\s*")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


class TextLayout(NamedTuple):
    delimiter: str
    rows: list[list[str]]
    header: int
    fit: tuple[int, float]


def read_delimited(
    path: Path,
    known: Sequence[str] = (),
    bulk: Callable[[str], bool] = lambda name: False,
    is_label: Callable[[str], bool] = lambda name: False,
    limits: tuple[str, str] = ("bytes in a table", "trials"),
    content: IO[bytes] | None = None,
) -> pd.DataFrame:
    """The table under its own headers, without titles and empty rows.

    `known` names help to find the header. `bulk` columns are long lists of numbers, which get the fast parser.
    Label columns stay text, and the others become numbers where they can. `limits` bound its bytes and rows.
    `content` is the text, where the file holds it in another form.
    """
    try:
        with content or _open(path) as stream:
            _check_size(stream, path, *limits)
            sample = stream.read(2**22).decode(**ENCODING)
            stream.seek(0)
            return _parse(stream, _layout(sample, known, path), bulk, is_label, path)
    except (OSError, EOFError, zlib.error, csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"Cannot read {path} as a table: {str(error).strip()}. Save it again as CSV.") from None


def _open(path: Path) -> IO[bytes]:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # type: ignore[return-value]


def _check_size(stream: IO[bytes], path: Path, byte_limit: str, row_limit: str) -> None:
    """In constant memory, and stopping as soon as a limit is passed."""
    check_limit(byte_limit, path.stat().st_size, path)
    lines = 0
    while chunk := stream.read(2**22):
        lines += chunk.count(b"\n")
        check_limit(byte_limit, stream.tell(), path)
        check_limit(row_limit, lines - SAMPLE_ROWS, path)  # Allowing for titles and the header.
    stream.seek(0)


def _layout(sample: str, known: Sequence[str], path: Path) -> TextLayout:
    if "\0" in sample:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as CSV (UTF-8), or give it its format's ending, such as .nwb."
        )
    if not sample.strip(" ,;\t\r\n"):
        raise InputError(f"{path} is empty. It needs a header and at least one row.")
    return max((_try_delimiter(sample, delimiter, known) for delimiter in "\t;,|"), key=lambda layout: layout.fit)


def _try_delimiter(sample: str, delimiter: str, known: Sequence[str]) -> TextLayout:
    reader = csv.reader(io.StringIO(sample, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(reader, SAMPLE_ROWS))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [index for index, count in enumerate(filled) if count > max(filled) / 2] or [0]
    named = {index: sum(find(cell, known) is not None for cell in rows[index]) for index in wide if known}
    text = []
    for index in wide:
        if any(map(_NUMBER.fullmatch, rows[index])):
            break
        text.append(index)
    # Titles are narrower than the header, and the header is text unless it is a row of unit ids.
    header = max(text or wide[:1], key=lambda index: (named.get(index, 0), filled[index]))
    best = max(wide, key=lambda index: named.get(index, 0))
    if named.get(best, 0) >= max(2, named.get(header, 0) + 1):
        header = best
    width = len(rows[header])
    lengths = [len(row) for row, count in zip(rows[header:], filled[header:], strict=True) if count]
    even = lengths.count(width) / len(lengths) if width > 1 and lengths else 0
    return TextLayout(delimiter, rows, header, (named.get(header, 0), even))


def _parse(
    stream: IO[bytes], layout: TextLayout, bulk: Callable[[str], bool], is_label: Callable[[str], bool], path: Path
) -> pd.DataFrame:
    names = [cell.strip() for cell in layout.rows[layout.header]]
    body = layout.rows[layout.header + 1 :]
    names += [""] * (max(map(len, body), default=0) - len(names))
    commas = layout.delimiter != "," and any(re.fullmatch(r"-?\d+,\d+", cell) for row in body for cell in row)
    frame = pd.read_csv(
        io.TextIOWrapper(stream, **ENCODING),  # type: ignore[arg-type]
        sep=layout.delimiter,
        skiprows=layout.header + 1,
        names=range(len(names)),
        index_col=False,
        dtype={index: object for index, name in enumerate(names) if not bulk(name)},
        keep_default_na=False,
        na_values={index: list(MISSING) if bulk(name) else [""] for index, name in enumerate(names)},
        decimal="," if commas and layout.delimiter == ";" else ".",
        skipinitialspace=True,
    ).dropna(how="all")
    unnamed = [index for index, name in enumerate(names) if not name]
    frame = frame.drop(columns=[index for index in unnamed if frame[index].isna().all()])
    if any(index and index in frame for index in unnamed):
        raise InputError(
            f"{path} has values under no header. Name every column, and put quotes around cells that hold a "
            f"{layout.delimiter!r}."
        )
    frame = _data_rows(frame, names, path)
    decimal_comma = commas and (layout.delimiter == ";" or _shows_decimal_comma(body))
    columns = [
        frame[index] if is_label(names[index]) else typed(frame[index], decimal_comma) for index in frame.columns
    ]
    return pd.concat(columns, axis="columns").set_axis([names[index] for index in frame.columns], axis="columns")


def _shows_decimal_comma(rows: list[list[str]]) -> bool:
    return any(re.fullmatch(r"-?(0,\d+|\d+,(\d{1,2}|\d{4,}))", cell) for row in rows for cell in row)


def _data_rows(frame: pd.DataFrame, names: list[str], path: Path) -> pd.DataFrame:
    """Without the headers that joining files repeats. A row of totals or a remark would pass as data."""
    leading = {index: [names[index]] for index in frame.columns[:2]}
    if not all(_NUMBER.fullmatch(name) for name in names if name):
        frame = frame[~frame[list(leading)].isin(leading).all(axis="columns")]
    if frame.empty:
        raise InputError(f"{path} has a header but no rows.")
    last = frame.iloc[-1].dropna()
    text = str(last.iloc[0]).strip()
    remark = len(last) == 1 < frame.shape[1] and re.search(r"^[#`]|[^\W\d] \w", text)
    if (remark or _SUMMARY.fullmatch(text)) and frame[last.index[0]].eq(last.iloc[0]).sum() == 1:
        raise InputError(f"The last row of {path} starts with {text!r}, and is not data. Remove that row.")
    return frame.reset_index(drop=True)
