"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual import write_files

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted(ROOT.glob("docs/tutorials/*.md"))
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("results/**/*.md")])


def name(page):
    return str(page.relative_to(ROOT))


def python_of(page):
    """The page with all but its Python blocks blanked, so that a traceback gives the page's line numbers."""
    parts = re.split(r"^```python$(.*?)^```$", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    return "".join(part if index % 2 else "\n" * part.count("\n") for index, part in enumerate(parts))


@pytest.mark.parametrize("page", TUTORIALS, ids=name)
def test_tutorial_runs_in_an_empty_folder(page, tmp_path, request, monkeypatch):
    code = python_of(page)
    write_files(page, tmp_path)
    assert code.strip(), "a tutorial has Python blocks"
    if "CIRCUIT_DATA" in code:
        monkeypatch.setenv("CIRCUIT_DATA", str(request.getfixturevalue("data").resolve()))
    monkeypatch.setenv("MPLBACKEND", "agg")
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:\s]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
