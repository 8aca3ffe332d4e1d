"""From the text in a column to numbers and truth values."""

from unicodedata import normalize

import numpy as np
import pandas as pd

NO_VALUE = frozenset({"", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "[]", "\\n"})
# Among numbers these are missing too, but among words they can be names.
MISSING = NO_VALUE | {"na", "none", "-", "--", "–", "—", "."}
TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}
_POINT = r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?(e[-+]?\d+)?"
_COMMA = r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?(e[-+]?\d+)?"


def words(column: pd.Series) -> pd.Series:
    """The cells as lower-case text without padding, and NaN where they are missing."""
    rows, cells = pd.factorize(column)
    text = [normalize("NFKC", str(cell)).strip().lower() for cell in cells]
    found = np.array([np.nan if cell in MISSING else cell for cell in [*text, ""]], object)
    return pd.Series(found[rows], column.index, object)


def typed(column: pd.Series, decimal_comma: bool = False) -> pd.Series:
    """Numbers or truth values where every cell is one. Other text stays text, but for "NaN" and its like.

    "1,234" is a number only if other cells or `decimal_comma` show what its comma means.
    """
    if column.dtype == np.float32:
        return pd.Series(widen(column.to_numpy()), column.index)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "bif":
        return column
    text = words(column)
    present = text.dropna()
    seen = set(present.unique())
    if seen and (seen <= {"true", "false"} or seen <= {"yes", "no"} or seen in ({"t", "f"}, {"y", "n"})):
        truth = text.map(TRUTH).astype(float)
        return truth.astype(bool) if len(present) == len(text) else truth
    numbers = _numbers(present.str.replace("−", "-"), decimal_comma)
    if numbers is None or (present.empty and column.isin(["none", "None", "NA"]).any()):  # These can be names too.
        return column.astype(object).map(_name, na_action="ignore")
    return numbers.reindex(column.index)


def _name(cell: object) -> str | float:
    text = str(cell).strip()
    return np.nan if text.lower() in NO_VALUE else text


def _numbers(text: pd.Series, decimal_comma: bool) -> pd.Series | None:
    text = text.str.replace(r"(?<=\d)[ '](?=\d{3}\b)", "", regex=True)  # Thousands, as in 1 234,5.
    if decimal_comma or text.str.contains(",", regex=False).any():
        point, comma = (text.str.fullmatch(pattern).all() for pattern in (_POINT, _COMMA))
        if comma and (decimal_comma or not point):
            text = text.str.replace(".", "").str.replace(",", ".")
        elif point and not comma:
            text = text.str.replace(",", "")
    whole = len(text) and text.str.fullmatch(r"[-+]?\d{1,18}").all()
    try:
        # Python reads 1_2 as twelve.
        return None if text.str.contains("_", regex=False).any() else text.astype(np.int64 if whole else float)
    except ValueError:
        return None


def not_numbers(name: str, column: pd.Series) -> str:
    """Why a column cannot serve as numbers."""
    text = words(column).dropna()
    odd = text[pd.to_numeric(text, errors="coerce").isna()]
    worded = odd[~odd.str.fullmatch(r"[-+]?[\d.]*,[\d.,]+").astype(bool)]
    row = next(iter([*worded.index[:1], *odd.index[:1], *text.index[:1]]))
    if len(odd) and worded.empty:
        return (
            f"Column {name!r} has {column[row]!r} in row {row + 1}, and its cells do not show whether a comma marks "
            "decimals or thousands. Save the numbers with decimal points only."
        )
    return (
        f"Column {name!r} must hold numbers, but row {row + 1} has {column[row]!r}. Correct the cell or leave it "
        "empty. Words in the trials can be given numbers with --recode."
    )


def widen(values: np.ndarray) -> np.ndarray:
    """As float64. A float32 becomes the shortest decimal that it stands for, so 28.262 stays 28.262."""
    wide = np.asarray(values, float)
    if values.dtype == np.float32:
        exact = wide.copy()
        for decimals in range(7, -1, -1):
            rounded = exact.round(decimals)
            np.copyto(wide, rounded, where=rounded.astype(np.float32) == values)
    return wide
