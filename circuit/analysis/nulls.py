"""Null distributions: ways to draw regressors that are like the real ones but unrelated to the units."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from circuit.errors import InputError, unknown

ALPHA = 0.05
DRAWS = 1000
FEWEST_DRAWS = 19  # with fewer, p cannot reach 0.05
DEFAULT_NULL = "circular"

# Given the lengths of this session and of the others, which are stacked in that order: rows of the stack, one
# array for the real pairing and then one for each draw.
Rows = Callable[[Sequence[int], int, np.random.Generator], Iterator[np.ndarray]]


def _shuffled(lengths: Sequence[int], draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    yield np.arange(lengths[0])
    for _ in range(draws):
        yield rng.permutation(lengths[0])


def circular_shifts(trials: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Every shift but zero in random order, or `draws` of them. Leaving out the small ones would make p too low."""
    return rng.permutation(np.arange(1, trials))[:draws]


def _circular(lengths: Sequence[int], draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    twice = np.tile(np.arange(lengths[0]), 2)
    for shift in (0, *circular_shifts(lengths[0], draws, rng)):
        yield twice[shift : shift + lengths[0]]


def _linear(lengths: Sequence[int], draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    reach = min(max(lengths[0] // 6, FEWEST_DRAWS), draws // 2)
    shifts = np.arange(1, reach + 1)
    for shift in (0, *rng.permutation(np.append(shifts, -shifts))):
        yield np.arange(reach, lengths[0] - reach) + shift


def _borrowed(lengths: Sequence[int], draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """A session that is too short runs on into the next one."""
    rows = np.arange(lengths[0])
    yield rows
    for start in rng.permutation(np.cumsum([0, *lengths[1:-1]]))[:draws]:
        yield lengths[0] + (start + rows) % sum(lengths[1:])


@dataclass(frozen=True)
class Null:
    """One way to draw unrelated regressors.

    Attributes
    ----------
    borrows
        Whether the draws are other sessions' regressors.
    robust
        Whether the statistic is freed of slow trends and of unequal variance across trials.
    """

    name: str
    description: str
    rows: Rows
    borrows: bool = False
    robust: bool = True

    def require(self, others: int) -> None:
        """Refuse a null that has too few other sessions to borrow from."""
        if self.borrows and others < FEWEST_DRAWS:
            raise InputError(
                f"The {self.name!r} null needs the trials of at least {FEWEST_DRAWS} other sessions to reach p = 0.05, "
                f"and there are {others}. Add sessions (trials tables alone will do), or use the {DEFAULT_NULL!r} null."
            )


NULLS = {
    null.name: null
    for null in (
        Null("circular", "circular shifts of the regressors across trials", _circular),
        Null("linear", "shifts of the regressors against the middle of the session, with no wrapping", _linear),
        Null("sessions", "the regressors of the other sessions", _borrowed, borrows=True),
        Null("resimulated", "regressors from sessions that the fitted model plays afresh", _borrowed, borrows=True),
        Null("shuffle", "shuffles of trial order, which take slow drift for coding", _shuffled, robust=False),
    )
}


def find_null(name: str | None) -> Null:
    """The null of that name, or the default."""
    if name is not None and name not in NULLS:
        raise unknown("null", name, NULLS)
    return NULLS[name or DEFAULT_NULL]
