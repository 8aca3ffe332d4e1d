"""The examples of the manual's pages, and how to run them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
TUTORIALS = ROOT / "docs" / "tutorials"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
# They install the project, or are the test run itself.
NOT_RUN = ("make ", "pip ")


def write_files(page, folder):
    """Those that a page tells its reader to save."""
    for _, name, content in BLOCK.findall((TUTORIALS / page).read_text(encoding="utf-8")):
        if name:
            (folder / name).write_text(content, encoding="utf-8")


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith(NOT_RUN)]


def commands_of(page):
    blocks = BLOCK.findall((TUTORIALS / page).read_text(encoding="utf-8"))
    return [command for kind, _, block in blocks if kind == "sh" for command in commands_in(block)]


def examples(page):
    """Each block's language and text. Blank lines lead the text, so that a traceback gives the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    for found in BLOCK.finditer(text):
        if found[1] in ("python", "sh") and not found[2]:
            yield found[1], "\n" * text.count("\n", 0, found.start(3)) + found[3]
