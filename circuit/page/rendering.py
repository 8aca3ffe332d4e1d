"""A report's figures as SVG and PDF, without the work that matplotlib would repeat for each."""

import string
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import matplotlib as mpl
from fontTools import subset
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

from circuit.page.style import EDITABLE_TEXT

# Text with any other character keeps the whole font. "$" may start mathematics, which chooses its own.
_COMMON = frozenset(string.ascii_letters + string.digits + string.punctuation + " −–×±·→²αβδΔ") - {"$"}
_NO_LAYOUT: dict[Any, Any] = {"figure.autolayout": False, "figure.constrained_layout.use": False, "savefig.bbox": None}


class Images(NamedTuple):
    svg: bytes
    pdf: bytes
    inches: tuple[float, float]


@contextmanager
def renderer() -> Iterator[Callable[[Figure], Images]]:
    """Yield a function that gives a figure in both formats."""
    with TemporaryDirectory() as folder, mpl.rc_context(EDITABLE_TEXT):
        short = cache(partial(_short_font, folder=Path(folder)))
        short(findfont(FontProperties()))  # once, for every process
        yield partial(_render, short=short)


def _render(figure: Figure, short: Callable[[str], tuple[Path, frozenset[str]]]) -> Images:
    with _remembering_ticks(figure), _laid_out(figure):
        svg = _image(figure, "svg")
        with _in_short_fonts(figure, short):
            return Images(svg, _image(figure, "pdf"), tuple(figure.get_size_inches()))


def _image(figure: Figure, form: str) -> bytes:
    image = BytesIO()
    figure.savefig(image, format=form, dpi=200)
    return image.getvalue()


@contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Lay a figure out once. Otherwise each save draws it twice."""
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
    with mpl.rc_context(_NO_LAYOUT):
        figure.set_layout_engine(None)
        try:
            yield
        finally:
            figure.set_layout_engine(engine)


@contextmanager
def _remembering_ticks(figure: Figure) -> Iterator[None]:
    """Matplotlib finds an axis's ticks anew for every label, spine and title. They change only with its extent."""

    def remembering(axis: Any) -> Callable[[], list]:
        update = axis._update_ticks
        ticks = lru_cache(1)(lambda *extent: update())
        return lambda: ticks(*axis.get_view_interval(), *axis.axes.bbox.bounds)

    axes: list[Axis] = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis) if ax.name == "rectilinear"]
    for axis in axes:
        vars(axis)["_update_ticks"] = remembering(axis)
    try:
        yield
    finally:
        for axis in axes:
            del vars(axis)["_update_ticks"]


@contextmanager
def _in_short_fonts(figure: Figure, short: Callable[[str], tuple[Path, frozenset[str]]]) -> Iterator[None]:
    """A PDF embeds the letters that it uses. Picking them out of a font of thousands takes longer than drawing."""
    with ExitStack() as restore:
        for text in figure.findobj(Text):
            if not text.get_text():
                continue
            font = text.get_fontproperties()
            file, letters = short(findfont(font))
            if letters.issuperset(text.get_text().replace("\n", "")):
                restore.callback(text.set_fontproperties, font)
                text.set_fontproperties(font)  # takes a copy
                text.get_fontproperties().set_file(file)
        yield


def _short_font(file: str, folder: Path) -> tuple[Path, frozenset[str]]:
    """A copy of a font with only the common characters, and those of them that it has."""
    if Path(file).suffix.lower() != ".ttf":
        return Path(file), frozenset()
    options = subset.Options(glyph_names=True, recommended_glyphs=True, legacy_kern=True, name_IDs=["*"])
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]  # ligatures go, and "kern" keeps the spacing
    cutter = subset.Subsetter(options)
    cutter.populate(text="".join(_COMMON))
    path = folder / Path(file).name
    with subset.load_font(file, options) as font:
        cutter.subset(font)
        font.save(path)
        return path, _COMMON & set(map(chr, font.getBestCmap()))
