"""The look of every figure. Nothing here changes matplotlib's global state or opens a window."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from circuit.errors import InputError
from circuit.page.saving import write_figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
GREY = "#8A8F98"
AREA_COLOURS = dict(zip(("ACC", "DLPFC", "VTA", "OFC", "PL", "dH"), COLOURS, strict=False))
KIND_COLOURS = ("#E69F00", COLOURS[2], "#5B4B9A")  # of trials: unrewarded, rewarded, and a third kind
OPTION_COLOURS = (*COLOURS[:6], "#5B4B9A", "#8C564B")

_INK = "#444A52"
EDITABLE_TEXT: dict[Any, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "circuit"}


class _Figure(Figure):
    """A figure that saves with editable text and shows itself in a notebook."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with mpl.rc_context(EDITABLE_TEXT):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


class _Axes(Axes):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.set_prop_cycle(color=list(COLOURS))
        self.spines[["top", "right"]].set_visible(False)
        self.spines[["left", "bottom"]].set_color(_INK)
        self.tick_params(color=_INK, labelsize=9, length=3)

    def legend(self, *args: Any, **options: Any) -> Legend:
        return super().legend(*args, **{"frameon": False, "fontsize": 9} | options)

    def set_title(self, *args: Any, **options: Any) -> Text:
        options.setdefault("fontsize", 10.5)
        return super().set_title(*args, **options)

    def _repr_png_(self) -> bytes:
        return self.figure._repr_png_()  # type: ignore[union-attr]


def area_colours(areas: Sequence[str]) -> dict[str, str]:
    """The usual colour of each known area, and the spare colours for the others."""
    spare = [colour for colour in COLOURS if colour not in map(AREA_COLOURS.get, areas)] or [GREY]
    unknown = [area for area in areas if area not in AREA_COLOURS]
    return AREA_COLOURS | {area: spare[place % len(spare)] for place, area in enumerate(unknown)}


def figure(
    rows: int = 1, columns: int = 1, figsize: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure and its array of axes, squeezed to one dimension when there is one row or one column.

    `options` go to `Figure.subplots`; `squeeze=False` keeps both dimensions. A page is 10 inches wide.
    """
    canvas = _Figure(figsize=figsize or (min(10.0, 2.0 + 3.2 * columns), 0.8 + 2.4 * rows), layout="constrained")
    return canvas, np.atleast_1d(canvas.subplots(rows, columns, subplot_kw={"axes_class": _Axes}, **options))


def axes(ax: Axes | None = None, figsize: tuple[float, float] = (5.2, 3.2)) -> Axes:
    """The caller's axes, or those of a new figure."""
    return figure(figsize=figsize)[1][0] if ax is None else ax


def grid(items: Sequence[Any], plot: Callable[[Any, Axes], object], across: int = 3) -> Figure:
    """A panel for each item."""
    canvas, panels = figure(-(-len(items) // across), min(len(items), across))
    for item, ax in zip(items, panels.flat, strict=False):
        plot(item, ax)
    for ax in panels.flat[len(items) :]:
        ax.remove()
    return canvas


def plain(text: object) -> str:
    """A user's text as a label that matplotlib neither parses as mathematics nor hides from a legend."""
    label = "".join(letter if letter.isprintable() else " " for letter in str(text)).replace("$", r"\$")
    return f" {label}" if label.startswith("_") else label


def save_figure(plot: Figure | Axes, path: str | Path, **options: Any) -> None:
    """Save any matplotlib figure. In SVG and PDF its text stays editable.

    Parameters
    ----------
    plot
        A figure, or axes such as a plot method returns.
    path
        Its suffix sets the format. A file there is replaced only if this function wrote it and it is unchanged.
    **options
        Passed to `Figure.savefig`.
    """
    options.setdefault("dpi", 200)
    form = (options.pop("format", None) or Path(path).suffix[1:]).lower()
    if form not in (forms := FigureCanvasBase.get_supported_filetypes()):
        raise InputError(f"The name {path} gives no format. End it in one of: .{', .'.join(forms)}.")
    image = BytesIO()
    with mpl.rc_context(EDITABLE_TEXT):
        plot.figure.figure.savefig(image, format=form, **options)
    write_figure(image.getvalue(), form, Path(path))
