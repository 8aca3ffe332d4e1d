"""Whose trials a table holds, and the order of an animal's sessions."""

import re
from collections.abc import Sequence

import pandas as pd


def label(trials: pd.DataFrame, column: str) -> object:
    """The subject or session that a table belongs to."""
    return trials[column].iloc[0] if column in trials and len(trials) else None


def chronological(names: Sequence[object]) -> list[int]:
    """The order of one animal's sessions.

    Names that differ in one number, or that start with a year, are sorted by their numbers. Other names, such
    as "pre" and "post" or day-first dates, say nothing certain about time, so they keep the order given.
    """
    pieces = [re.split(r"(\d+)", str(name)) for name in names]
    numbers = [[int(number) for number in each[1::2]] for each in pieces]
    if len({tuple(each[::2]) for each in pieces}) == 1:
        varying = [column for column in zip(*numbers, strict=True) if len(set(column)) > 1]
        if len(varying) == 1 or all(re.search(r"(?<![\d./-])(19|20)\d\d[-_./]?\d\d", str(name)) for name in names):
            return sorted(range(len(names)), key=numbers.__getitem__)
    return list(range(len(names)))


def by_subject(tables: Sequence[pd.DataFrame]) -> dict[object, list[int]]:
    """For each subject, the positions of its sessions in `tables`, earliest first."""
    groups: dict[object, list[int]] = {}
    for position, trials in enumerate(tables):
        groups.setdefault(label(trials, "subject"), []).append(position)
    return {
        subject: [group[rank] for rank in chronological([label(tables[each], "session") for each in group])]
        for subject, group in groups.items()
    }
