"""What an events run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from groundswell.jobs.events.findings import findings, teaching_notes
from groundswell.jobs.events.model import EventModel
from groundswell.jobs.events.page import events_page
from groundswell.report import Page
from groundswell.result import Result


@dataclass(frozen=True)
class EventsResult(Result):
    mentions: pl.DataFrame
    incidents: pl.DataFrame
    seeds: pl.DataFrame
    to_label: pl.DataFrame
    model: EventModel = field(repr=False)
    evidence: Mapping[str, pl.Series] = field(repr=False)
    """For each of the other tables, the rows of `mentions` behind its rows."""

    def tables(self) -> dict[str, pl.DataFrame]:
        return {"mentions": self.mentions, "incidents": self.incidents, "seeds": self.seeds, "to_label": self.to_label}

    def summary(self) -> list[str]:
        return findings(self.mentions, self.incidents) + teaching_notes(self.seeds, self.run)

    def page(self) -> Page:
        return events_page(self.tables(), self.evidence, self.run)

    def write_extras(self, folder: Path) -> None:
        self.model.save(folder / "model")
