"""A conclusion, in the words that the summary and the report print."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    """What an analysis concludes.

    Attributes
    ----------
    label
        A word or two for the badge, such as "Supported".
    text
        One sentence with the evidence.
    tone
        "yes" only where the claim that the label names was shown, "no" where it failed, and otherwise "open".
    """

    label: str
    text: str = ""
    tone: Literal["yes", "no", "open"] = "open"
