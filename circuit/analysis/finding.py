"""The base of every analysis that has a place of its own in a report."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.page.verdict import Verdict
from circuit.references import find

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from circuit.page.document import Section

# For some of a session's units: the one-sided p of an effect, or NaN, and whether the effect was shown.
Detector = Callable[[np.ndarray], tuple[float, bool]]


class Finding:
    """An analysis with its tables, verdict and plot. Derive a class from this one, and give it `compute`.

    `self.study` is the result of `analyze` or of `fit`. In the first, each of `self.study.sessions` has a `recording`
    and the fitted `latents`. In the second, each has `trials`, `latents` and `estimates`. The class's docstring is
    the report's text.

    Attributes
    ----------
    name, title
        The key of its table and its verdict, and its heading. By default both come from the name of the class.
    detail
        Whether the report keeps it folded, near the end.
    level
        The one-sided p that its `detector` needs.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    detail: ClassVar[bool] = False
    level: ClassVar[float] = 0.05

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name") or re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", cls.__name__).lower()
        cls.title = vars(cls).get("title") or cls.name.replace("_", " ").capitalize()

    def __init__(self, study: Any) -> None:
        self.study = study

    def compute(self) -> Any:
        """The result, usually a DataFrame. It is worked out once, and kept as `self.result`."""
        raise InputError(f"{type(self).__name__} needs a method compute. See help(circuit.Finding).")

    @cached_property
    def result(self) -> Any:
        return self.compute()

    @classmethod
    def applies_to(cls, study: Any) -> bool:
        return True

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables to save, by the names of their files."""
        return {self.name: self.result} if isinstance(self.result, pd.DataFrame) else {}

    def summary(self) -> dict[str, pd.DataFrame]:
        """Short tables for summary.json."""
        return {}

    def measures(self) -> dict[str, float]:
        """For a study of one session: the numbers that `compare` and `sweep` set side by side."""
        return {}

    def verdict(self) -> Verdict | None:
        """The conclusion, if there is one. `power` counts how often its tone is "yes"."""
        return None

    def plot(self, ax: "Axes") -> object:
        """Draw the result."""
        return None

    def section(self) -> "Section":
        """The part of the report."""
        from circuit.page.document import Section
        from circuit.page.style import figure

        canvas, (ax,) = figure()
        self.plot(ax)
        text = inspect.cleandoc(type(self).__doc__ or "").split("\n\n")
        tables = {name.replace("_", " ").capitalize(): table for name, table in self.tables().items()}
        return Section(self.title, text, {self.name: canvas} if ax.has_data() else {}, tables, self.verdict())

    def detector(self) -> Detector:
        """For `power`: the same test on some of the units of the study's one session."""

        def detect(units: np.ndarray) -> tuple[float, bool]:
            verdict = type(self)(self.study.of_units(units)).verdict()
            return np.nan, verdict is not None and verdict.tone == "yes"

        return detect

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        verdict = self.verdict()
        return card(
            self.title, tables=self.summary() or self.tables(), verdicts={self.name: verdict} if verdict else {}
        )


FindingLike = str | type[Finding]


def find_findings(analyses: FindingLike | Iterable[FindingLike]) -> list[type[Finding]]:
    return [find("analysis", each, Finding) for each in ([analyses] if isinstance(analyses, str | type) else analyses)]


class HasFindings:
    """What a fit and an analysis of units share. Each finding is computed when it is first used."""

    @property
    def kinds(self) -> list[type[Finding]]:
        raise NotImplementedError

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """The task's own analyses and the user's, by name."""
        kinds = [kind for kind in dict.fromkeys(self.kinds) if kind.applies_to(self)]
        if len({kind.name for kind in kinds}) < len(kinds):
            raise InputError(f"Two of the analyses {', '.join(kind.name for kind in kinds)} share a name. Rename one.")
        return {kind.name: kind(self) for kind in kinds}

    def _result_of(self, kind: type[Finding], needs: str) -> Any:
        if not isinstance(found := self.findings.get(kind.name), kind):
            raise InputError(f"This result needs {needs}.")
        return found.result

    def _verdicts_of_findings(self) -> dict[str, Verdict]:
        return {name: verdict for name, each in self.findings.items() if (verdict := each.verdict())}

    def _with_findings_tables(self, tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        for name, table in (pair for each in self.findings.values() for pair in each.tables().items()):
            named = table.reset_index() if any(table.index.names) else table
            if tables.setdefault(name, named) is not named:
                raise InputError(f"Two tables are named {name!r}. Give your analysis another name.")
        return tables
