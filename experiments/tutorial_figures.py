"""Runs the tutorials, and keeps the figures that they show. It needs Chromium, to picture the page of units."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import circuit
from circuit.paradigms.problem_solving.plots.diagram import plot_circuit
from tests.manual import TUTORIALS, examples, write_files


def picture_units(folder):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1250, "height": 800})
        page.goto((folder / "report/units.html").as_uri())
        page.locator("#rows tr").last.click()
        page.wait_for_selector("#name:has-text('12')")
        page.screenshot(path=folder / "units.png")


cells = circuit.AccVtaDlpfc().wiring().cells_by("name")
circuit.save_figure(plot_circuit(cells), TUTORIALS.parent / "areas.png", dpi=110)
for tutorial in [TUTORIALS / name for name in sys.argv[1:]] or sorted(TUTORIALS.glob("*.md")):
    with TemporaryDirectory() as scratch:
        write_files(tutorial, folder := Path(scratch))
        blocks, shown = list(examples(tutorial)), re.findall(r"\(figures/(.+?)\)", tutorial.read_text(encoding="utf-8"))
        code = "".join(text for kind, text in blocks if kind == "python")
        subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
        if "units.png" in shown:
            subprocess.run(
                ["sh", "-ec", "".join(text for kind, text in blocks if kind == "sh")], cwd=folder, check=True
            )
            picture_units(folder)
        for name in shown:
            shutil.copy(folder / name, TUTORIALS / "figures")
