"""The report: one self-contained page, and its figures as files."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
import pandas as pd
from matplotlib.figure import Figure

from circuit.forks import forked_map
from circuit.outputs import atomic_file, safe_name
from circuit.page.notebook import TEMPLATES
from circuit.page.rendering import Images, renderer
from circuit.page.tables import format_table
from circuit.page.verdict import Verdict

PIXELS_PER_INCH = 96


@dataclass(frozen=True)
class Section:
    """A part of a report. All of its text is shown as text, never as markup.

    Attributes
    ----------
    title
        The heading.
    text
        A paragraph, or several.
    figures
        Figures by the name of their files in `figures/`.
    tables
        Tables by their captions. Numbers are rounded for the reader; a column named `p`, `p_fdr` or `*_p`
        holds p values.
    verdict
        The conclusion, if there is one.
    collapsed
        Whether the section is folded until the reader opens it.
    """

    title: str
    text: str | Sequence[str] = ()
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    verdict: Verdict | None = None
    collapsed: bool = False


Maker = Callable[[], Section]


def write_report(
    folder: str | Path,
    title: str,
    parts: Iterable[Section | Maker],
    lead: str | Sequence[str] = (),
    links: Mapping[str, str] | None = None,
) -> Path:
    """Write `report.html`, and each figure into `figures/` as SVG and PDF. `lead` is the opening paragraphs.

    A part that is given as a function is made by the process that draws it. `links` has the texts of other pages.
    """
    folder, taken = Path(folder), set[str]()
    with renderer() as render:

        def draw(part: Section | Maker) -> tuple[Section, dict[str, Images]]:
            section = part if isinstance(part, Section) else part()
            images = forked_map(render, list(section.figures.values()))
            return replace(section, figures={}), dict(zip(section.figures, images, strict=True))

        drawn = forked_map(draw, list(parts))
    sections = [section for section, _ in drawn]
    figures = [[_save(folder, *named, taken) for named in images.items()] for _, images in drawn]
    page = TEMPLATES.get_template("report.html").render(
        title=title,
        lead=lead,
        links=links or {},
        sections=sections,
        figures=figures,
        format=format_table,
        version=version("circuit"),
    )
    with atomic_file(folder / "report.html") as temporary:
        temporary.write_text(page, encoding="utf-8")
    return folder / "report.html"


def write_data_page(path: Path, template: str, title: str, data: Mapping[str, Any]) -> None:
    """A self-contained page whose script draws `data`. The page's policy lets no other script run."""
    script = (Path(__file__).parent / "templates" / f"{template}.js").read_text(encoding="utf-8")
    page = TEMPLATES.get_template(f"{template}.html").render(
        title=title,
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
        data=orjson.dumps(data, str, orjson.OPT_SERIALIZE_NUMPY).decode().replace("<", "\\u003c"),
        version=version("circuit"),
    )
    with atomic_file(path) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _save(folder: Path, name: str, images: Images, taken: set[str]) -> dict[str, Any]:
    stem, repeat = safe_name(name), 1
    while stem.casefold() in taken:
        repeat += 1
        stem = f"{safe_name(name)}-{repeat}"
    taken.add(stem.casefold())
    for form, image in ("svg", images.svg), ("pdf", images.pdf):
        with atomic_file(folder / "figures" / f"{stem}.{form}") as temporary:
            temporary.write_bytes(image)
    width, height = (round(inches * PIXELS_PER_INCH) for inches in images.inches)
    return {"name": name, "stem": stem, "width": width, "height": height, "svg": b64encode(images.svg).decode()}
