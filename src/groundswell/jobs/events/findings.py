"""An events run in a few plain sentences."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from groundswell.jobs.events.incidents.watchlist import INVOLVED
from groundswell.jobs.events.mentions import Mentions
from groundswell.text.plurals import count_of

QUIET_WATCHLIST = "No incident involves a name on your watchlist."
_NAMES_LISTED = _MOST_FINDINGS = 5


def findings(mentions: Mentions, incidents: pl.DataFrame) -> list[str]:
    reports, candidates = mentions.reports, count_of(mentions.count, "post")
    if reports.is_empty():
        return [
            "There is no incident to list."
            if "change" in incidents
            else f"No incident is reported in the {candidates}."
        ]
    lines = _news(incidents) if "change" in incidents else []
    posts = f"{len(reports):,} of {candidates} ({len(reports) / (mentions.count or 1):.0%})"
    posts = count_of(len(reports), "post") if mentions.earlier else posts
    lines.append(f"{count_of(len(incidents), 'incident')}, reported by {posts}.")
    if len(watched := incidents["watchlist"].drop_nulls()):
        names = _listed(watched.str.split("; ").explode().unique(maintain_order=True).to_list())
        lines.append(f"On your watchlist: {count_of(len(watched), 'incident')}, concerning {names}.")
    named = incidents.drop_nulls("name")
    if len(named):
        repeated = named.filter(pl.col("posts") > 1)
        title, leaders = ("Most reported", repeated) if len(repeated) else ("The clearest", named)
        best = leaders.sort("posts", "score", descending=True, maintain_order=True).head(3).iter_rows(named=True)
        lines.append(f"{title}: {'; '.join(map(_described, best))}.")
    if len(dated := named.drop_nulls("first_seen").filter(pl.col("posts") > 1)) > 3:
        latest = dated.sort("first_seen", maintain_order=True).row(-1, named=True)
        lines.append(f"The latest with more than one post is {_described(latest)}.")
    return lines[:_MOST_FINDINGS]


def _news(incidents: pl.DataFrame) -> list[str]:
    """What has changed since the last run: on the watchlist, then what else is new, and what else has grown."""
    changed = incidents.filter(pl.col("change") != "same").with_columns(pl.col("name").fill_null("Unnamed"))
    if changed.is_empty():
        return ["Nothing is new since last time."]
    others = changed.filter(pl.col("watchlist").is_null())
    groups = {
        "On your watchlist since last time": changed.drop_nulls("watchlist"),
        "New since last time": others.filter(change="new"),
        "Grown since last time": others.filter(change="grown").sort("new_posts", descending=True, maintain_order=True),
    }
    return [
        f"{title}: {_listed([_change(row) for row in rows.head(_NAMES_LISTED).to_dicts()], len(rows))}."
        for title, rows in groups.items()
        if len(rows)
    ]


def _change(incident: Mapping[str, Any]) -> str:
    posts = count_of(incident["new_posts"], "post" if incident["change"] == "new" else "more post")
    names, roles = ((incident[column] or "").split("; ") for column in ("watchlist", "watchlist_role"))
    involved = [name for name, role in zip(names, roles, strict=False) if role == INVOLVED]
    return f"{incident['name']} ({incident['kind']}, {posts}{''.join(f', involves {name}' for name in involved)})"


def left_out(mentions: Mentions) -> list[str]:
    counts = {
        "Not in English, and so not scored": mentions.not_english,
        "Undated, and so not on the timeline": mentions.undated,
        "Dated far from all the others, and so not on the timeline": mentions.timeline.strays,
    }
    lines = [f"{reason}: {count_of(count, 'post')}." for reason, count in counts.items() if count]
    older = f"Kept from earlier runs, but too old to be listed here: {count_of(mentions.older, 'incident')}."
    return lines + [older] * bool(mentions.older)


def teaching_notes(seeds: pl.DataFrame, run: Mapping[str, Any]) -> list[str]:
    lines = []
    if len(seeds):
        unmatched = seeds.filter(pl.col("matches") == 0)["entity"].to_list()
        lines.append(
            f"{len(seeds) - len(unmatched):,} of {count_of(len(seeds), 'seed')} matched posts."
            + (f" No post matched {_listed(unmatched)}." if unmatched else "")
        )
    if run["labels_used"]:
        lost = f" {run['labels_unmatched']:,} more belong to no post." if run["labels_unmatched"] else ""
        lines.append(f"{count_of(run['labels_used'], 'label')} used.{lost}")
    if run["changed_by_teaching"] is not None:
        lines.append(
            f"Your examples changed the shipped model's verdict on {count_of(run['changed_by_teaching'], 'post')}."
        )
    if run["options"]["watchlist"] and not run["watchlist_incidents"]:
        lines.append(QUIET_WATCHLIST)
    return lines


def _described(incident: Mapping[str, Any]) -> str:
    seen: datetime | None = incident["first_seen"]
    when = f"first seen {seen.day} {seen:%B %Y}" if seen else "undated"
    return f"{incident['name']} ({incident['kind']}, {count_of(incident['posts'], 'post')}, {when})"


def _listed(names: Sequence[str], count: int | None = None) -> str:
    more = (count or len(names)) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
