"""Groups of sessions compared, with subjects as the cases."""

from dataclasses import replace
from functools import cached_property

import pandas as pd

from circuit.analysis.behaviour.conditions import usual_baseline
from circuit.analysis.comparison import contrast, verdicts
from circuit.analysis.finding import Finding
from circuit.analysis.units.study import UnitStudy
from circuit.page.document import Section
from circuit.page.verdict import Verdict
from circuit.report.comparison import changes, overview


class Groups(Finding):
    @classmethod
    def applies_to(cls, study: UnitStudy) -> bool:
        return study.by is not None

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """Each subject's mean over its sessions in each group."""
        sessions = self.study.measures.drop(columns=["recording", "session"]).assign(condition=self.study.groups)
        return sessions.groupby(["condition", "subject"], sort=False).mean().reset_index()

    def compute(self) -> pd.DataFrame:
        groups = list(self.subjects["condition"].unique())
        return contrast(self.subjects, dict.fromkeys(groups, usual_baseline(groups)), "subject")

    def summary(self) -> dict[str, pd.DataFrame]:
        return {"groups": self.result}

    def verdict(self) -> Verdict:
        """Only one comparison can have a verdict of its own: several are corrected for their number."""
        count = self.result.dropna(subset="against")["condition"].nunique()
        each = verdicts(self.result.assign(holm_p=self.result["holm_p"] * count))
        shown = max(each.values(), key=lambda verdict: (verdict.tone == "yes", verdict.label != "Not tested"))
        return replace(shown, text=" ".join(f"{name}: {verdict.text}" for name, verdict in each.items()))

    def section(self) -> Section:
        text = "Each dot is a subject's mean over its sessions, and each bar is the 95% interval over subjects."
        tables = {
            caption: table for name in verdicts(self.result) for caption, table in changes(self.result, name).items()
        }
        shown = overview(self.subjects, self.result, f"Compared by {self.study.by}", text)
        return replace(shown, tables=tables, verdict=self.verdict())
