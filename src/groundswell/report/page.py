"""What a report says, as plain data. Nothing here knows about a job or about HTML.

A block's frame has the columns that its class lists; others are ignored, except in a `Table`. Any row of any block
may also have:

- `evidence`: a list of row numbers in `Texts.frame`, best first. A click on the bar, point, cell or row opens those
  texts. Give all of them: the report keeps what fits and says "n of m shown".
- `evidence_total`: m, if the list had to be cut beforehand.
- `note`: a sentence for the tooltip and the head of the opened texts, such as the phrases that carry a link.
- `highlight`: a string, or a list of them, to mark wherever it occurs in the opened texts.

Order matters. Series, picks, bars and rows appear in the order in which they first occur, and a block too large for
the page loses its last ones (and says so). Put the most important first, in an order that is the same on every run.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import polars as pl

Colour = Literal["blue", "orange", "green", "purple", "sky", "red", "yellow", "grey"]
"""A palette that colour-blind readers can tell apart. Use blue, grey and red for good, neutral and bad."""


@dataclass(frozen=True)
class Texts:
    """The posts or papers that `evidence` lists point into. Pass them all; only those shown reach the page."""

    frame: pl.DataFrame | Callable[[pl.Series], pl.DataFrame]
    """`text`, and optionally `title`, `date` (a date, a time or a year) and `url`.

    Where they are too many to hold: a function that fetches the rows with the given numbers.
    """
    _: KW_ONLY
    details: Sequence[str] = ()
    """Further columns of `frame` to show with each text, such as `author` or `score`."""
    spans: pl.DataFrame | None = None
    """Highlights: `row`, `start`, `end` (in characters), `kind`, and optionally `field` ("title", else the text)."""
    noun: str = "posts"


@dataclass(frozen=True)
class Block:
    """One chart or table. One with no rows shows `empty` instead."""

    title: str
    data: pl.DataFrame
    _: KW_ONLY
    caption: str = ""
    """How to read it, in a sentence or two."""
    empty: str = "Nothing to show."
    picker: str = "Show"
    """The label of the chooser that appears when `data` has a `pick` column. One pick is shown at a time."""


@dataclass(frozen=True, kw_only=True)
class Chart(Block):
    """A block that draws the column `value`."""

    value_label: str = ""
    percent: bool = False
    """Whether values are shares from 0 to 1, to be written as percentages."""


@dataclass(frozen=True, kw_only=True)
class Timeline(Chart):
    """`period` (a date, a time or a year) and `value`; optionally `series`, `low` and `high`, and `mark`.

    Bars are stacked by series. Lines have a band from `low` to `high`, and break at a null value. A row whose `mark`
    is not null is flagged with that text. Times are shown in the zone that they carry.
    """

    style: Literal["bars", "lines"] = "bars"


@dataclass(frozen=True, kw_only=True)
class Bars(Chart):
    """Ranked horizontal bars: `label` and `value` (of either sign); optionally `series`, `low` and `high`.

    Rows with the same label are stacked.
    """


@dataclass(frozen=True, kw_only=True)
class Matrix(Chart):
    """A heat map: `row`, `column` and `value`. Cells may be left out."""

    row_label: str = ""
    column_label: str = ""


@dataclass(frozen=True, kw_only=True)
class Scatter(Chart):
    """Labelled points: `label`, `x` and `value` (the height); optionally `series`."""

    x_label: str = ""
    diagonal: bool = False
    """Whether to draw the line on which the two are equal."""


@dataclass(frozen=True, kw_only=True)
class Table(Block):
    """Every column of `data` in a sortable, searchable table. `first_seen` is headed "First seen"; `url` is a link."""

    percent: Sequence[str] = ()
    """The columns that hold shares from 0 to 1."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    intro: str = ""


@dataclass(frozen=True)
class Figure:
    """A headline number, such as `Figure("Incidents", 12)` or `Figure("Negative", "41%", rows)`."""

    label: str
    value: int | str
    evidence: pl.Series | None = None
    """Row numbers in `Texts.frame`, best first."""
    evidence_total: int | None = None
    """How many there are, if `evidence` had to be cut."""


@dataclass(frozen=True, kw_only=True)
class Page:
    title: str
    findings: Sequence[str]
    """What the data says, in a few plain sentences."""
    sections: Sequence[Section]
    run: Mapping[str, Any]
    """The run record, from which the footer says what was read and skipped, and which model ran."""
    texts: Texts | None = None
    subtitle: str = ""
    figures: Sequence[Figure] = ()
    colours: Mapping[str, Colour] = field(default_factory=dict)
    """Colours for series and span kinds by name, throughout the page. Others are chosen in order."""
    caveat: str = ""
    """What a reader who was sent the page should know before acting on the findings."""
    notice: str = ""
    """A warning above everything else, such as that the data is invented."""
