"""The files that a tutorial tells its reader to write."""

import re
from pathlib import Path

TUTORIALS = Path(__file__).parents[1] / "docs" / "tutorials"


def write_files(page, folder):
    text = (TUTORIALS / page).read_text(encoding="utf-8")
    for name, content in re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```$', text, re.MULTILINE | re.DOTALL):
        (folder / name).write_text(content, encoding="utf-8")


def commands_of(page):
    text = (TUTORIALS / page).read_text(encoding="utf-8")
    return [
        line
        for block in re.findall(r"^```sh\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
        for line in block.splitlines()
    ]
