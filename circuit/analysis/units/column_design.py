"""A user's trial columns, or a formula of them, as the regressors that units are tested against."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from circuit.analysis.units.design import Design
from circuit.analysis.units.factors import FUNCTIONS, column, computed
from circuit.errors import InputError
from circuit.recording.columns import matches
from circuit.recording.names import find
from circuit.recording.recording import Recording

MOST_TERMS, MOST_LEVELS, MOST_COLUMNS = 50, 20, 1000
LONGEST_FORMULA, MOST_PRODUCTS = 2000, 5000
_NOTATION = re.compile(r"[~+*:^(){}`/-]")


def regressor_list(regressors: str | Sequence[str] | None) -> list[str]:
    """Each is a column's name or a formula. Commas part them, outside brackets."""
    if regressors is None:
        return []
    given = regressors
    if isinstance(regressors, str):
        depths = np.cumsum([(letter in "({") - (letter in ")}") for letter in regressors], dtype=int)
        quoted = np.cumsum([letter == "`" for letter in regressors]) % 2
        parting = [letter == "," and not inside for letter, inside in zip(regressors, depths + quoted, strict=True)]
        given = "".join("\0" if parts else letter for letter, parts in zip(regressors, parting, strict=True)).split(
            "\0"
        )
    names = list(dict.fromkeys(name.strip() for name in given if name.strip()))
    _check_count(len(names))
    return names


def _check_count(count: int) -> None:
    if not 0 < count <= MOST_TERMS:
        raise InputError(f"There are {count} regressors. Name 1 to {MOST_TERMS} trial columns, as in a,b,c.")


def column_designs(sessions: Sequence[Recording], regressors: Sequence[str]) -> list[Design]:
    """Each session's design. A term's columns, such as the indicators of a column of words, are tested jointly."""
    if all(_is_column(name, sessions[0]) for name in regressors):
        factors = {name: _factor([column(each, name) for each in sessions], sessions, name) for name in regressors}
        terms = {name: _coded(factor, name, reduced=True) for name, factor in factors.items()}
    else:
        parts = (f"`{name}`" if _is_column(name, sessions[0]) else name.rpartition("~")[2] for name in regressors)
        terms = _formula_terms(" + ".join(parts), sessions)
    columns = pd.concat(terms.values(), axis=1)
    groups = {name: list(part.columns) for name, part in terms.items()}
    sizes = [len(each.trials) for each in sessions]
    return [
        Design(columns.iloc[stop - size : stop].reset_index(drop=True), groups)
        for size, stop in zip(sizes, np.cumsum(sizes), strict=True)
    ]


def _is_column(name: str, recording: Recording) -> bool:
    """`delay (s)` names a column, but `a:b` is an interaction even beside a column a_b."""
    if not _NOTATION.search(name) or name in recording.trials:
        return True
    words, known = re.findall(r"[^\W\d]\w*", name), [*recording.trials, *FUNCTIONS, "C", "I", "lag"]
    reads_as_formula = len(words) > 1 and all(find(word, known) for word in words)
    return not reads_as_formula and find(name, recording.trials.columns) is not None


def _formula_terms(text: str, sessions: Sequence[Recording]) -> dict[str, pd.DataFrame]:
    """formulaic expands the terms, and says which of their categories need a reference level."""
    from formulaic import Formula

    terms = _parsed(text)
    expressions = {each.expr: each.eval_method.name == "LOOKUP" for term in terms for each in term}
    factors = {
        name: _factor([(column if is_name else computed)(each, name) for each in sessions], sessions, name)
        for name, is_name in expressions.items()
    }
    # It sees only stand-ins, so that it has no text of the user's to evaluate.
    stand_ins = {name: f"x{place}" for place, name in enumerate(factors)}
    two_rows = {
        stand_ins[name]: pd.Categorical(["a", "b"]) if factor.dtype == "category" else [0.0, 1.0]
        for name, factor in factors.items()
    }
    formula = Formula(["1", *(":".join(stand_ins[each.expr] for each in term) for term in terms)], _ordering="none")
    structure, names = formula.get_model_matrix(pd.DataFrame(two_rows)).model_spec.structure[1:], [*factors]
    found, width = {}, 0
    for term, coding in zip(terms, structure, strict=True):
        blocks = []
        for scoped in coding.scoped_terms:
            own = [(names[int(each.factor.expr[1:])], each.reduced) for each in scoped.factors]
            parts = [_coded(factors[name], name, reduced) for name, reduced in own]
            if (width := width + np.prod([float(part.shape[1]) for part in parts])) > MOST_COLUMNS:
                raise InputError(f"The formula makes over {MOST_COLUMNS:,} columns. Use fewer interactions or levels.")
            blocks.append(_product(parts))
        found[":".join(each.expr for each in term)] = pd.concat(blocks, axis=1)
    return found


def _parsed(text: str) -> list[Any]:
    """The factors of each term."""
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    outside = re.sub(r"`[^`]*`|\w\([^()]*\)", "x", text)
    powers = math.prod([float(power) for power in re.findall(r"(?:\^|\*\*)[\s(]*(\d+)", outside)])
    # Expanding a long product could take hours.
    reach = max(len(re.findall(r"[+*:/]", outside)) + 1, 2) ** min(powers, 99)
    stars = max(len(re.findall(r"(?<!\*)\*(?!\*)", part)) for part in re.split(r"\+(?![^()]*\))", outside))
    if len(text) > LONGEST_FORMULA or reach > MOST_PRODUCTS or stars > 5:
        raise InputError(
            f"The formula is too large. It may have {MOST_TERMS} terms and {LONGEST_FORMULA:,} characters."
        )
    try:
        formula = Formula(text)
    except (FormulaicError, SyntaxError, ValueError, RecursionError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot read the formula {text!r}: {cause}. Write it like reward * C(side) + lag(reward). Put a name "
            "that has spaces between backticks."
        ) from None
    if not isinstance(formula, SimpleFormula) or "1" not in map(str, formula):
        raise InputError(f"The formula {text!r} must be one sum of terms. Leave out |, 0 and -1: it has an intercept.")
    terms = [term.factors for term in formula if str(term) != "1"]
    _check_count(len(terms))
    return terms


def _factor(parts: list[pd.Series], sessions: Sequence[Recording], name: str) -> pd.Series:
    """All the sessions' values: numbers, or categories with the reference level first. NaN in trials not kept.

    Words are categories. So are more than two options, because their order means nothing.
    """
    said, kept = parts[0].attrs, np.concatenate([each.kept for each in sessions])
    values = pd.concat(parts, ignore_index=True).where(kept)
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    words = values[numbers.isna() & values.notna()]
    if words.empty:
        values = numbers.mask(np.isinf(numbers))
        codes = values.dropna().unique()
        if not (
            "category" in said or (said.get("options") and 2 < len(codes) <= MOST_LEVELS and not (codes % 1).any())
        ):
            return values
    if (len(words) and numbers.notna().any() and "category" not in said) or values.nunique() > MOST_LEVELS:
        raise InputError(
            f"The regressor {name!r} holds {[*words, *values.dropna()][0]!r} among {values.nunique()} different "
            f"values. It must hold only numbers, or at most {MOST_LEVELS} different words or categories. Leave missing "
            "values empty."
        )
    spell = "{:.12g}".format if words.empty else str
    levels = pd.Series([spell(each) for each in sorted(values.dropna().unique(), key=None if words.empty else str)])
    if (reference := said.get("category")) is not None:
        if not (first := matches(levels, [reference])).any():
            raise InputError(f"In {name}, no trial has the level {reference!r}. They have {', '.join(levels)}.")
        levels = pd.concat([levels[first], levels[~first]])
    return pd.Series(pd.Categorical(values.map(spell, na_action="ignore"), levels))


def _coded(factor: pd.Series, name: str, reduced: bool) -> pd.DataFrame:
    if factor.dtype != "category":
        return factor.to_frame(name)
    levels = list(factor.cat.categories)
    indicators = {f"{name}={level}": factor == level for level in levels[reduced:] or levels} or {name: factor.notna()}
    return pd.DataFrame(indicators).astype(float).mask(factor.isna(), axis=0)


def _product(parts: list[pd.DataFrame]) -> pd.DataFrame:
    first, *others = parts
    if not others:
        return first
    rest = _product(others)
    return pd.DataFrame({f"{left}:{right}": first[left] * rest[right] for left in first for right in rest})
