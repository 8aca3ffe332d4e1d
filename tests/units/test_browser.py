"""The page of units, in a real browser."""

import shutil

import numpy as np
import pandas as pd
import pytest

import circuit
from circuit.report.browser import write_browser
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("browser")
HOSTILE = "</script><img src=x onerror=window.ran=1><!--\"'"
# Where the middle half of a colour's pixels start and stop, as shares of the plot's width.
EXTENT = """([id, colour]) => {
  const canvas = document.getElementById(id), { width, height } = canvas, places = [];
  const pixels = canvas.getContext("2d").getImageData(0, 0, width, height).data;
  for (let k = 0; k < pixels.length; k += 4)
    if (pixels[k + 3] > 99 && colour.every((part, c) => Math.abs(pixels[k + c] - part) < 9))
      places.push((k / 4) % width);
  places.sort((a, b) => a - b);
  return [0.25, 0.75].map((share) => (places[Math.floor(share * places.length)] - 50) / (width - 62));
}"""
ORANGE = [0xD5, 0x5E, 0x00]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium or Chrome")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-quic"])


def opened(browser, recording, folder, regressors):
    write_browser(circuit.analyze(recording, regressors=regressors), folder, HOSTILE)
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.goto((folder / "units.html").as_uri())
    page.wait_for_selector("#legend li")
    return page, faults


def listed(page):
    return page.locator("#rows td:first-child").all_text_contents()


def test_it_sorts_filters_and_draws_and_text_stays_text(browser, tmp_path):
    rng, times = np.random.default_rng(seeded(1)), 5.0 * np.arange(1, 201)
    trials = pd.DataFrame({"feedback_time": times, "reward": rng.integers(2, size=200), HOSTILE: [HOSTILE, "b"] * 100})
    units = pd.DataFrame({"unit": ["u10", "u9", HOSTILE], "area": ["ACC", HOSTILE, "ACC"], HOSTILE: HOSTILE})
    spikes = [rng.uniform(0, 1010, count) for count in (9000, 20000, 300)]
    evoked = np.repeat(times[trials["reward"] == 1], 10)
    spikes[2] = np.append(spikes[2], evoked + rng.uniform(0.25, 0.5, len(evoked)))
    page, faults = opened(browser, circuit.Recording(trials, units, tuple(spikes)), tmp_path, ["reward", HOSTILE])
    assert listed(page) == ["u10", "u9", HOSTILE] and page.title() == HOSTILE
    for heading, order in [("rate (Hz)", [2, 0, 1]), ("rate (Hz)", [1, 0, 2]), ("unit", [2, 1, 0])]:
        page.get_by_role("button", name=heading).first.click()
        assert listed(page) == units["unit"][order].tolist()
    page.fill("#search", "rate > 5")
    assert listed(page) == ["u9", "u10"]
    page.select_option("#area", HOSTILE)
    assert listed(page) == ["u9"]
    page.select_option("#area", "any")
    page.fill("#search", "")
    page.select_option("#test", "reward")
    page.locator("#rows tr", has=page.locator("td:first-child", has_text="script")).click()
    page.wait_for_selector("#name:has-text('script')")
    assert page.text_content("#name") == f"ACC unit {HOSTILE}"
    # The plot runs from -1 s to 1 s, and the response from 0.25 s to 0.5 s.
    assert 0.625 < min(extent := page.evaluate(EXTENT, ["raster", ORANGE])) < max(extent) < 0.75
    assert 0.55 < page.evaluate(EXTENT, ["rates", ORANGE])[1] < 0.8
    page.select_option("#split", HOSTILE)
    page.wait_for_selector("#legend li:has-text('script')")
    assert page.locator("#legend li").all_text_contents() == [f"{HOSTILE} (100 trials)", "b (100 trials)"]
    assert faults == [] and page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_many_units_with_counts_alone(browser, tmp_path):
    trials, units = pd.DataFrame({"reward": [0, 1] * 30}), pd.DataFrame({"unit": range(1000), "area": "OFC"})
    counts = np.arange(1000.0) + 3 * trials.to_numpy() + np.arange(60)[:, None] // 30
    page, faults = opened(browser, circuit.Recording(trials, units, counts=counts), tmp_path, "reward")
    assert page.text_content("#count") == "1000 of 1000 units"
    page.locator("#rows tr").first.press("ArrowDown")
    page.wait_for_selector("#name:has-text('unit 1')")
    assert page.locator("#legend li").last.text_content() == "1 (30 trials, mean count 4.50)"
    while len(listed(page)) < 1000:
        count = len(listed(page))
        page.locator("#rows tr").last.scroll_into_view_if_needed()
        page.wait_for_selector(f"#rows tr:nth-child({count + 1})", state="attached")
    assert faults == []
