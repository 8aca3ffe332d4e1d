"""How results show themselves in a notebook."""

from collections.abc import Iterable, Mapping

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from circuit.page.tables import format_table
from circuit.page.verdict import Verdict

MOST_ROWS = 30

TEMPLATES = Environment(
    loader=PackageLoader("circuit.page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def card(
    title: str,
    text: Iterable[str] = (),
    tables: Mapping[str, pd.DataFrame] | None = None,
    verdicts: Mapping[str, Verdict] | None = None,
) -> str:
    """HTML in which all text stays text. Empty tables are left out."""
    shown = {caption: format_table(frame, MOST_ROWS) for caption, frame in (tables or {}).items() if len(frame)}
    return TEMPLATES.get_template("card.html").render(title=title, text=text, tables=shown, verdicts=verdicts or {})
