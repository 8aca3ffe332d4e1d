"""The page that lists every unit, and draws any one's raster and mean rates."""

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from isal import isal_zlib

from circuit.analysis.subsets import in_batches
from circuit.analysis.units.design import DRIFT, PAPER
from circuit.analysis.units.sessions import UnitSession
from circuit.analysis.units.study import UnitStudy
from circuit.forks import forked_map
from circuit.page.document import write_data_page
from circuit.page.style import OPTION_COLOURS
from circuit.recording.names import CODES, SESSION, TRIAL_NUMBERS
from circuit.recording.recording import Recording
from circuit.tasks.events import KEPT

FILE = "units.html"
BINS, MARGIN = 40, 1.0  # for each event; s on each side of the tested windows
MOST_EVENTS, MOST_SPLITS, MOST_LEVELS, MOST_DRAWN = 4, 16, len(OPTION_COLOURS), 3000
SPIKES_ON_THE_PAGE = 5_000_000
THIRDS = ("low", "middle", "high")
NO_LEVEL = 255


class Split(NamedTuple):
    """A trial variable: its levels' names, and each trial's level."""

    levels: list[str]
    codes: np.ndarray


def write_browser(study: UnitStudy, folder: Path, title: str) -> None:
    units, tests = _units(study)
    drawn = min(len(units), MOST_DRAWN)
    firsts = np.cumsum([0, *(len(each.units) for each in study.sessions)])
    jobs = [(each, max(drawn - first, 0)) for each, first in zip(study.sessions, firsts, strict=False)]
    sessions = forked_map(lambda job: _session(*job, SPIKES_ON_THE_PAGE // drawn), jobs)
    data = {
        "columns": [*map(str, units.columns)],
        "rows": units.astype(object).where(units.notna(), None).to_numpy().tolist(),
        "tests": tests,
        "sessions": sessions,
        "colours": OPTION_COLOURS,
    }
    write_data_page(folder / FILE, "units", title, data)


def _units(study: UnitStudy) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    """A row for each unit, and each test's results for all of them."""
    units = study.unit_columns.assign(rate=np.concatenate([each.recording.rates() for each in study.sessions]))
    main, tests = study.coding.table[study.coding.table["design"] != PAPER], []
    several, keys = main["window"].nunique() > 1, pd.MultiIndex.from_frame(units[["recording", "unit"]])
    names = {}
    for window, rows in main.groupby("window", sort=False):
        suffix = f", {window}".replace("_", " ") * several
        for variable, own in rows.set_index(["recording", "unit"]).groupby("variable", sort=False):
            own = own.reindex(keys)
            found = {name: own[name].round(digits).tolist() for name, digits in {"t": 2, "p": 5}.items()}
            tests.append({"name": f"{variable}{suffix}", "significant": own["significant"].eq(True).tolist(), **found})
        if "label" in rows:
            names[f"label{suffix}"] = own["label"].to_numpy()
    first = ["unit", "area", *["recording"] * (len(study.sessions) > 1), *names, "rate"]
    units = units.assign(**names).dropna(axis="columns", how="all")
    return units[[*units.filter(first), *units.columns.drop([*first, "recording"], errors="ignore")]], tests


def _session(session: UnitSession, drawn: int, spikes_each: int) -> dict[str, Any]:
    recording, splits = session.recording[:, :drawn], dict(_splits(session))
    members = [split.codes == level for split in splits.values() for level in range(len(split.levels))]
    masks, spans = np.array(members, np.float32) * recording.kept, _spans(session)
    times = {align: np.where(recording.kept, recording.times(align), np.nan) for align in spans}
    zero = min((np.nanmin(times[align]) + start for align, (start, _) in spans.items()), default=0)
    events = [
        {"name": align, "span": span, "times": np.round(times[align] - zero, 3).tolist()}
        for align, span in spans.items()
    ]
    units = []
    if drawn and recording.counts is not None:
        means = _means(masks, recording.counts[:, None])
        units = [{"means": _packed(each.astype("<f4"))} for each in means.transpose(2, 0, 1)]
    elif drawn:
        limits = np.array([times[align][:, None] + span for align, span in spans.items()])
        limits = np.column_stack([np.fmin.reduce(limits[..., 0]), np.fmax.reduce(limits[..., 1])])

        def pictures(batch: Recording) -> list[dict[str, Any]]:
            rates = np.array([_rates(batch, masks, *each) for each in spans.items()])
            trains = enumerate(batch.spikes or ())
            return [_curves(rates[..., place]) | _raster(train, limits, zero, spikes_each) for place, train in trains]

        units = [unit for batch in forked_map(pictures, list(in_batches(recording))) for unit in batch]
    listed = [{"name": name, "levels": levels, "codes": codes.tolist()} for name, (levels, codes) in splits.items()]
    return {"size": len(session.units), "events": events, "splits": listed, "bins": BINS, "units": units}


def _spans(session: UnitSession) -> dict[str, tuple[float, float]]:
    """The seconds to draw around each event that a tested window is aligned to."""
    windows = [each for model in session.regressions.values() for each in model.windows]
    if session.recording.counts is not None:
        return {}
    table = pd.DataFrame(windows).groupby("align", sort=False).agg({"start": "min", "stop": "max"})[-MOST_EVENTS:]
    return {align: (min(start, 0) - MARGIN, max(stop, 0) + MARGIN / 2) for align, start, stop in table.itertuples()}


def _splits(session: UnitSession) -> Iterator[tuple[str, Split]]:
    """The tested variables, and then any other column that has a few values."""
    trials = session.recording.trials
    tested = session.latents.filter(regex=r"^(q_\d+|mv|rpe)$") if session.fit else session.columns.columns  # type: ignore[union-attr]
    named = [name for model in session.regressions.values() for name in model.design.groups if name in trials]
    plain = [*named, *(name for name in CODES if name in trials), *trials]
    hidden = (*SESSION, *TRIAL_NUMBERS, KEPT)
    columns = {name: trials[name] for name in plain if name not in hidden and not name.startswith(("true_", DRIFT))}
    first = {name: columns[name] for name in [*named, "reward", "choice"] if name in columns}
    amounts = {name: tested[name] for name in tested if name not in columns and name.partition("=")[0] not in columns}
    count = 0
    for name, values in (first | amounts | columns).items():
        values = values.where(session.recording.kept & ~(values.isin([-1]) & (name in ("choice", "outcome"))))
        if count < MOST_SPLITS and (split := _split(values, name in named or name in amounts)):
            count += 1
            yield name, split
    yield "all trials", Split(["all"], np.zeros(len(trials), int))


def _split(values: pd.Series, in_thirds: bool) -> Split | None:
    if values.nunique() > MOST_LEVELS and in_thirds and values.dtype.kind in "if":
        thirds = pd.Series(np.searchsorted(values.quantile([1 / 3, 2 / 3]), values), values.index).where(values.notna())
        spans = values.groupby(thirds).agg(["min", "max"]).itertuples()
        names = [f"{THIRDS[int(third)]}: {low:.2g} to {high:.2g}" for third, low, high in spans]
        codes = pd.factorize(thirds, sort=True)[0]
    elif values.nunique() <= MOST_LEVELS:
        codes, levels = pd.factorize(values, sort=True)
        names = [f"{level:g}" if isinstance(level, float) else str(level) for level in levels]
    else:
        return None
    return Split(names, np.where(codes < 0, NO_LEVEL, codes)) if len(names) > 1 else None


def _rates(recording: Recording, masks: np.ndarray, align: str, span: tuple[float, float]) -> np.ndarray:
    return _means(masks, recording.binned(align, np.linspace(*span, BINS + 1))) * BINS / np.ptp(span)


def _means(masks: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Levels by bins by units, over the trials in which each unit was observed."""
    flat = counts.reshape(len(counts), -1).astype(np.float32)
    missing = np.isnan(flat)
    absent = missing.all(axis=1)
    flat[missing] = 0
    seen = masks @ ~missing if missing[~absent].any() else masks[:, ~absent].sum(axis=1, keepdims=True)
    return (masks @ flat / np.where(seen, seen, np.nan)).reshape(-1, *counts.shape[1:])


def _curves(rates: np.ndarray) -> dict[str, Any]:
    """A byte for each, which is finer than a screen can show."""
    peak = float(np.nanmax(rates, initial=1e-9))
    return {"peak": peak, "curves": _packed(np.nan_to_num(rates / peak * 254 + 0.5, nan=NO_LEVEL).astype(np.uint8))}


def _raster(train: np.ndarray, limits: np.ndarray, zero: float, most: int) -> dict[str, Any]:
    """The spikes of every `stride`th trial, as the milliseconds from each to the next."""
    ends = np.searchsorted(train, np.nan_to_num(limits, nan=-np.inf))
    stride = int(np.diff(ends).sum() // most + 1)
    first, last = ends[::stride].T
    first = np.maximum(first, np.append(0, np.maximum.accumulate(last)[:-1]))  # where trials overlap
    sizes = (last - first).clip(0)
    places = np.repeat(last - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
    steps = np.diff(np.round((train[places] - zero) * 1000), prepend=0).clip(0).astype("<u4")
    return {"stride": stride, "spikes": _packed(steps.view(np.uint8).reshape(-1, 4).T)}  # like bytes pack best together


def _packed(values: np.ndarray) -> str:
    return b64encode(isal_zlib.compress(values.tobytes(), 1)).decode()
