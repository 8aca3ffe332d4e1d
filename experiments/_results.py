"""Writes an experiment's folder in results/.

write_results(
    "false_positives",
    "False positives on unrelated units",
    "A few lines on what the tables show.",
    tables={"rates": ("Share significant at the 5% level", frame)},  # rates.csv, and a table in the README
    figures={"rates": figure},  # rates.png, shown in the README
)
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circuit.outputs import atomic_file, write_table
from circuit.page.style import save_figure
from circuit.page.tables import format_table

RESULTS = Path(__file__).parents[1] / "results"


def write_results(
    question: str,
    title: str,
    text: str | Sequence[str],
    tables: Mapping[str, tuple[str, pd.DataFrame]] | None = None,
    figures: Mapping[str, Figure | Axes] | None = None,
    command: str | None = None,
) -> Path:
    """Write results/<question>/ and print its README.

    `text` is Markdown paragraphs. `tables` maps a file name to a caption and a table. The command defaults to
    `python -m experiments.<question>`.
    """
    folder = RESULTS / question
    parts = [f"# {title}", f"```sh\n{command or f'python -m experiments.{question}'}\n```"]
    parts += [text] if isinstance(text, str) else text
    for name, figure in (figures or {}).items():
        with atomic_file(folder / f"{name}.png") as temporary:  # git keeps the earlier one
            save_figure(figure, temporary, dpi=110)
        parts.append(f"![{name.replace('_', ' ')}]({name}.png)")
    for name, (caption, frame) in (tables or {}).items():
        write_table(frame.reset_index() if any(frame.index.names) else frame, folder / f"{name}.csv")
        parts += [f"## {caption}", markdown_table(frame), f"In full: [{name}.csv]({name}.csv)"]
    print(write_readme(folder, parts))
    return folder


def write_readme(folder: Path, paragraphs: Sequence[str]) -> str:
    page = "\n\n".join(paragraphs) + "\n"
    with atomic_file(folder / "README.md") as temporary:
        temporary.write_text(page, encoding="utf-8")
    return page


def markdown_table(frame: pd.DataFrame) -> str:
    """A table rounded as in the reports."""
    table = format_table(frame)
    rows = [table.headers, ["--:" if numeric else "---" for numeric in table.numeric], *table.rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
