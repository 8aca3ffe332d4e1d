import re
from base64 import b64decode
from io import StringIO
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import circuit
from circuit.page.document import Section, write_report
from circuit.page.style import axes, figure, plain
from circuit.page.tables import MOST_ROWS, format_table
from circuit.page.verdict import Verdict
from circuit.page.wording import format_p

MARKUP = '"><script>alert(1)</script>{{ 7*7 }}'


def labelled(label):
    ax = axes()
    ax.plot([0, 1], label=plain(label))
    ax.legend()
    return ax.figure


def svg_texts(file):
    return [node.text.strip() for node in ElementTree.parse(file).iterfind(".//{*}text")]


def test_users_text_stays_text_and_inside_the_folder(tmp_path):
    table = pd.DataFrame({MARKUP: [MARKUP]})
    section = Section(MARKUP, MARKUP, {f"../../{MARKUP}": labelled(MARKUP)}, {MARKUP: table}, Verdict(MARKUP, MARKUP))
    page = write_report(tmp_path / "out", MARKUP, [section], MARKUP).read_text(encoding="utf-8")
    assert "<script" not in page
    assert '<td class="prose">&#34;&gt;&lt;script&gt;alert(1)&lt;/script&gt;{{ 7*7 }}</td>' in page
    assert {file.parent for file in tmp_path.rglob("*.svg")} == {tmp_path / "out" / "figures"}


def test_page_holds_its_figures_and_links_only_to_itself(tmp_path):
    before = dict.copy(mpl.rcParams)
    sections = [Section("A", figures={"f": labelled("one")}), Section("B", figures={"f": labelled("two")})]
    page = write_report(tmp_path, "Title", sections).read_text(encoding="utf-8")
    embedded = [b64decode(source.partition(",")[2]) for source in re.findall(r'src="(.*?)"', page)]
    assert embedded == [(tmp_path / "figures" / name).read_bytes() for name in ("f.svg", "f-2.svg")]
    assert re.findall(r'href="(.*?)"', page) == [f"#{name}" for name in re.findall(r' id="(.*?)"', page)]
    assert "two" in svg_texts(tmp_path / "figures" / "f-2.svg")
    assert b"/FontFile2" in (tmp_path / "figures" / "f.pdf").read_bytes()  # a TrueType font, not outlines
    assert dict.copy(mpl.rcParams) == before


def test_a_report_draws_what_a_plain_save_does_and_leaves_its_figures_usable(tmp_path):
    def plot():
        canvas, (left, right) = figure(1, 2, sharey=True)
        left.semilogx([1, 1000], [-1e7, 1e7], label="β of Łukasz")
        left.legend()
        right.set(title="Fit", xlabel="Time (s)")
        return canvas

    def undated(file):
        return re.sub("<dc:date>.*</dc:date>", "", file.read_text(encoding="utf-8"))

    def as_numbers(file):
        return np.array(re.findall(r"(?<=[ \"(])-?\d+\.\d+", undated(file)), float)

    drawn = plot()
    write_report(tmp_path, "Title", [Section("A", figures={"f": drawn})])
    plot().savefig(tmp_path / "plain.svg")
    assert svg_texts(tmp_path / "figures/f.svg") == svg_texts(tmp_path / "plain.svg")
    # In points. A plain save lays out with the SVG's own text metrics.
    assert as_numbers(tmp_path / "figures/f.svg") == pytest.approx(as_numbers(tmp_path / "plain.svg"), abs=4)
    drawn.axes[1].set(xlabel="Żółw", xticks=[0.123])
    drawn.savefig(tmp_path / "later.svg")
    drawn.savefig(tmp_path / "later.pdf")
    assert {"Żółw", "0.123"} <= set(svg_texts(tmp_path / "later.svg"))


@pytest.mark.parametrize("name", ["a.svg", "a.svgz", "a.pdf", "a.PNG", "a.eps", "a.jpg", "a.tiff"])
def test_a_figure_replaces_only_one_that_was_saved_so_and_not_edited(tmp_path, name):
    def small(width):
        return Figure(figsize=(width, 1))

    file = tmp_path / name
    small(1).savefig(file)
    theirs = file.read_bytes()
    with pytest.raises(circuit.InputError, match="would replace"):
        circuit.save_figure(small(2), file)
    assert file.read_bytes() == theirs
    file.rename(tmp_path / "moved")
    circuit.save_figure(small(2), file)
    first = file.read_bytes()
    circuit.save_figure(small(3), file)
    assert file.read_bytes() != first
    if name in ("a.PNG", "a.jpg", "a.tiff"):
        assert imread(file).shape[:2] == (200, 600)
    file.write_bytes(file.read_bytes() + b" ")
    with pytest.raises(circuit.InputError, match="would replace"):
        circuit.save_figure(small(3), file)
    assert {each.name for each in tmp_path.iterdir()} == {name, "moved"}


def test_any_figure_saves_with_editable_text(tmp_path):
    ax = Figure().subplots()
    ax.set_title("Mine")
    circuit.save_figure(ax, tmp_path / "a.svg")
    assert "Mine" in svg_texts(tmp_path / "a.svg")


@pytest.mark.parametrize("label", [r"$\bad{$", "$5 and $6", "_hidden", "a<b&c", r"a\$b$"])
def test_labels_are_drawn_as_typed(label):
    svg = StringIO()
    labelled(label).savefig(svg, format="svg")
    assert label in svg_texts(StringIO(svg.getvalue()))


@pytest.mark.parametrize(
    ("p", "text"),
    [(0.0312, "0.031"), (0.05, "0.050"), (0.05004, "0.05004"), (1 / 1001, "0.0010"), (0, "< 0.0001"), (np.nan, "–")],
)
def test_p_is_never_rounded_to_zero_or_across_the_level(p, text):
    assert format_p(p) == text


@pytest.mark.parametrize(
    ("name", "values", "cells"),
    [
        ("share", [0.31234, 0.05, np.nan], ["0.312", "0.050", "–"]),
        ("t", [-12.3456, 2.04, 0.00123], ["−12.3", "2.0", "0.00123"]),
        ("log_likelihood", [-12345.678, -np.inf], ["−12,346", "−∞"]),
        ("units", [85.0, np.nan], ["85", "–"]),
        ("seed", pd.array([2**60 + 1, None], dtype="Int64"), [str(2**60 + 1), "–"]),
        ("p_fdr", [1e-9, 0.5], ["< 0.0001", "0.50"]),
        ("significant", [True, False], ["yes", "no"]),
    ],
)
def test_columns_are_rounded_for_a_reader(name, values, cells):
    assert format_table(pd.DataFrame({name: values})).rows == [(cell,) for cell in cells]


def test_a_long_table_says_what_it_leaves_out(tmp_path):
    section = Section("A", tables={"long": pd.DataFrame({"a": range(MOST_ROWS + 7)}), "empty": pd.DataFrame()})
    assert "7 more rows" in write_report(tmp_path, "Title", [section]).read_text(encoding="utf-8")
