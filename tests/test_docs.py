"""Every example in the manual and the docstrings runs, and the manual builds as a site with no broken link."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module

import pytest
from typer.testing import CliRunner

import circuit
from circuit.cli import app
from tests.manual import ROOT, commands_in, examples, write_files

PAGES = [page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]) if any(examples(page))]
WITH_EXAMPLES = [file for file in sorted(ROOT.glob("circuit/**/*.py")) if ">>>" in file.read_text(encoding="utf-8")]
# tests/extending runs these pages' commands, and checks what they give.
COMMANDS_RUN_ELSEWHERE = ("own-task.md", "own-area.md")


def name(path):
    return str(path.relative_to(ROOT))


def shortened(example):
    """A biophysical session of a useful length takes a minute."""
    fewest = "50" if "--mechanisms" in example else "4" if "biophysical" in example else None
    return re.sub(r"(?:(?<=--trials )|(?<=trials=))[\d,]*\d", fewest, example) if fewest else example


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_a_pages_examples_run_in_an_empty_folder(page, tmp_path, request, monkeypatch):
    write_files(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "__main__"}
    for kind, text in examples(page):
        if "CIRCUIT_DATA" in text:
            monkeypatch.setenv("CIRCUIT_DATA", str(request.getfixturevalue("data")))
        if "set_device" in text:  # which would last for the other tests
            subprocess.run([sys.executable, "-c", text], check=True)
        elif kind == "python":
            exec(compile(shortened(text), page, "exec"), names)
        elif page.name not in COMMANDS_RUN_ELSEWHERE:
            for command in commands_in(shortened(text)):
                program, *words = shlex.split(os.path.expandvars(command), comments=True)
                done = CliRunner().invoke(app, words, catch_exceptions=False)
                assert program == "circuit" and done.exit_code == 0, done.output
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)
    shown = re.findall(r"\(figures/(.+?)\)", page.read_text(encoding="utf-8"))
    assert {figure for figure in shown if not (tmp_path / figure).exists()} <= {"units.png"}  # a picture of a page


@pytest.mark.parametrize("file", WITH_EXAMPLES, ids=name)
def test_docstring_examples_give_what_they_show(file):
    module = import_module(name(file).removesuffix(".py").replace(os.sep, "."))
    failed, tried = doctest.testmod(module, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert tried and not failed


def test_the_site_builds_with_every_page_link_and_public_name(tmp_path):
    pytest.importorskip("mkdocs")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    api = (tmp_path / "docs/api.html").read_text(encoding="utf-8")
    assert [each for each in circuit.__all__ if f'id="circuit.{each}"' not in api] == []
