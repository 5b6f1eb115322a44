"""What is known of one incident, and when that calls for an alert."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from difflib import SequenceMatcher
from typing import Any, Literal

import polars as pl

from groundswell.analysis.terms import words
from groundswell.errors import GroundswellError
from groundswell.jobs.events.incidents.ids import digest
from groundswell.jobs.events.state.incidents import Facts

Report = dict[str, Any]
Kind = Literal["new", "growth"]

_FIRST_QUOTED = _LATEST_QUOTED = 10
_MOST_FOR_NAMING = 100
_SHORTEST_QUOTATION = 5
_GROWTH_HOURS, _LEAST_GROWTH = 24, 3
_HOUR = 3_600_000_000
_EDIT_HOURS, _EDIT_LIKENESS = 48, 0.9
_SHOWN = ("id", "text", "author", "url", "score")


@dataclass(frozen=True)
class Rule:
    """When to alert: at this many independent posts, and again when they multiply by `growth`."""

    evidence: int
    growth: float

    def __post_init__(self) -> None:
        if self.evidence < 1:
            raise GroundswellError("An alert needs at least one post. Set `evidence` to 1 or more.")
        if not self.growth > 1:
            raise GroundswellError("Growth is the factor by which evidence must multiply. Set `growth` above 1.")


def is_checked_at(size: int) -> bool:
    """Whether to look for growth at this many posts: at each up to 64, and from then on at steps of 3% to 6%.

    A look after a merge counts the whole incident again. With such steps, all looks together take linear time.
    """
    return size < 64 or size % 2 ** (size.bit_length() - 5) == 0


def gist(wording: pl.Expr) -> pl.Expr:
    """A post's words, without the tags that end it or a last word that was cut short."""
    return words(wording.str.replace(r"(?i)(?:\s+(?:via\s+)?[#@]\w+)+\W*$|\s\S*(?:…|\.\.\.)$", "")).list.join(" ")


def is_edit(earlier: Report, later: Report) -> bool:
    """For two reports with one address: whether the later only corrects the earlier."""
    if earlier["author"] != later["author"] or abs(later["date"] - (earlier["date"] or 0)) > _EDIT_HOURS * _HOUR:
        return False
    likeness = SequenceMatcher(None, earlier["text"][:1000], later["text"][:1000], autojunk=False).ratio()
    return bool(_page(later["url"])) and likeness >= _EDIT_LIKENESS


@dataclass(frozen=True)
class Draft:
    """An alert without its sentiment, and the numbers of the reports to name its incident from."""

    fields: dict[str, Any]
    reports: list[int]


@dataclass
class Evidence:
    """The count of an incident's reports, taken in the order they came. Times are microseconds since 1970."""

    id: str
    first_seen: int | None = None
    reports: int = 0
    evidence: int = 0
    unnamed: int = 0
    """How many of the independent reports name no victim."""
    is_known: bool = False
    """Whether the user has been told of it."""
    quoted: list[Report] = field(default_factory=list)
    """The first and the latest of the independent reports."""
    counted: list[int] = field(default_factory=list)
    watched: list[int] = field(default_factory=list)
    """The numbers of the independent reports, and of those that have a name from the watchlist."""
    voices: set[str] = field(default_factory=set)
    """Digests of the authors, wordings and addresses that have been counted."""
    fresh: dict[int, int] = field(default_factory=dict)
    """By the hour, the evidence that has come since the last alert."""

    def add(self, report: Report) -> bool:
        """Count a report. Returns whether it is independent of those counted so far."""
        self.reports += 1
        self.watched += [report["number"]] * report["is_watched"]
        # Undated reports come only from `events`, and those without an id from format 1, which has counted them.
        if report["date"] is None or report["id"] is None:
            return False
        self.first_seen = min(self.first_seen or report["date"], report["date"])
        voices = _voices(report)
        # A repost is evidence only as the stand-in for an original that never came by.
        if (report["is_repost"] and self.quoted) or not self.voices.isdisjoint(voices):
            return False
        if any(_one_quotes_the_other(report["gist"], post["gist"]) for post in self.quoted):
            return False
        self.evidence += 1
        self.unnamed += not report["is_named"]
        self.voices.update(voices)
        self.counted.append(report["number"])
        self.quoted.append(report)
        del self.quoted[_FIRST_QUOTED:-_LATEST_QUOTED]
        hour = report["date"] // _HOUR
        self.fresh = {then: count for then, count in self.fresh.items() if abs(hour - then) < _GROWTH_HOURS}
        self.fresh[hour] = self.fresh.get(hour, 0) + 1
        return True

    def with_merged(self, reports: Sequence[Report], rule: Rule) -> "Evidence | None":
        """The count with the reports of a merged incident, or None if that takes a whole recount.

        While all that was counted still counts and is quoted, each report that was passed over would be so again.
        """
        both = Evidence(self.id)
        for report in sorted([*self.quoted, *reports], key=lambda report: report["number"]):
            both.add(report)
        both.reports, both.watched = self.reports + len(reports), sorted({*self.watched, *both.watched})
        both.first_seen = min((it for it in (self.first_seen, both.first_seen) if it is not None), default=None)
        holds = set(self.counted) <= set(both.counted) and len(both.counted) == len(both.quoted)
        return both if holds and not self.is_known and not both.is_established(rule) else None

    def is_established(self, rule: Rule) -> bool:
        # A post that names no one is the more easily joined to the wrong incident, so it counts half.
        return bool(self.quoted) and (bool(self.watched) or self.evidence - self.unnamed / 2 >= rule.evidence)

    def due(self, rule: Rule) -> Kind | None:
        """The alert that the evidence now calls for, if any."""
        if not self.is_known:
            return "new" if self.is_established(rule) else None
        fresh = sum(self.fresh.values())
        return "growth" if fresh >= _LEAST_GROWTH and self.evidence >= rule.growth * (self.evidence - fresh) else None

    def alerted(self) -> None:
        self.is_known, self.fresh = True, {}

    def draft(self, id: str, kind: Kind, facts: Facts) -> Draft:
        posts = [{name: post[name] for name in _SHOWN} | {"date": moment(post["date"])} for post in self.quoted]
        fields = {
            "id": id,
            "kind": kind,
            "incident": self.id,
            "date": posts[-1]["date"],
            "first_seen": moment(self.first_seen or 0),
            "evidence": self.evidence,
            "reports": self.reports,
            "posts": posts,
        }
        corrected = {name: value for name, value in (("name", facts.name), ("incident_kind", facts.kind)) if value}
        return Draft(fields | corrected, sorted({*self.counted[-_MOST_FOR_NAMING:], *self.watched[-_MOST_FOR_NAMING:]}))


def _voices(report: Report) -> list[str]:
    # Where the author is unknown, the id at least keeps an edited post from counting twice.
    voices = {"author": report["author"] or report["id"], "gist": report["gist"]}
    voices |= {"url": page} if (page := _page(report["url"])) else {}
    return [digest(*voice) for voice in voices.items()]


def _page(url: str | None) -> str | None:
    """An address without its scheme and tracking parameters. None for a bare site, which identifies no post."""
    page = re.sub(r"^\w+://(?:www\.)?|[?&]utm_\w+=[^&#]*", "", url or "").rstrip("/")
    return page if re.search(r"[/?#].", page) else None


def _one_quotes_the_other(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return shorter.count(" ") + 1 >= _SHORTEST_QUOTATION and f" {shorter} " in f" {longer} "


def moment(microseconds: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)
