"""What the themes show, in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from groundswell.jobs.sentiment.themes.scheme import FEWEST_POSTS
from groundswell.jobs.sentiment.themes.summary import ThemeResults
from groundswell.text.plurals import count_of, in_points, percent

_TOLD, _FEWEST_TO_TELL = 3, 5
_NOUNS = {"negative": "complaints", "positive": "praise"}


def reasons(themes: ThemeResults) -> list[str]:
    """One finding on the themes that draw the most complaints and the most praise, the commoner feeling first."""
    whole = themes.named(themes.sizes.filter(series=0))
    sentences = {}
    for label, noun in _NOUNS.items():
        ranked = whole.select("name", felt=(pl.col(label) * pl.col("posts")).round().cast(pl.Int64))
        ranked = ranked.filter(pl.col("felt") >= _FEWEST_TO_TELL).sort("felt", descending=True, maintain_order=True)
        told = [
            f"“{name}” ({f'{posts:,}' if place else count_of(posts, 'post')})"
            for place, (name, posts) in enumerate(ranked.head(_TOLD).rows())
        ]
        if told:
            opening = "The commonest subjects of {} are" if told[1:] else "The commonest subject of {} is"
            sentences[f"{opening.format(noun)} {_listed(told)}."] = int(ranked["felt"].sum())
    return [" ".join(sorted(sentences, key=lambda it: -sentences[it]))] if sentences else []


def what_sets_apart(themes: ThemeResults, series: pl.DataFrame) -> list[str]:
    """A sentence on the theme that most sets one of `series`, which have their `name`, apart from the others."""
    apart = themes.named(themes.sizes.drop_nulls("apart")).join(series.select("series", of="name"), "series")
    # In rough standard errors, so that a small series does not lead by chance.
    gap = (pl.col("apart_share").sqrt() - pl.col("apart_elsewhere").sqrt()) * (pl.col("posts") / pl.col("share")).sqrt()
    return [
        f"What sets {it['of']} apart is “{it['name']}”: {percent(it['apart_share'])} of its posts "
        f"{'complain of' if it['apart'] == 'negative' else 'praise'} it, "
        f"against {percent(it['apart_elsewhere'])} elsewhere."
        for it in apart.sort(-gap, "series", "theme").head(1).to_dicts()
    ]


def explanation(themes: ThemeResults, shift: Mapping[str, Any]) -> str:
    """A sentence to follow a shift, such as ` “Cancellations” explains 9 of the 15 points.`"""
    if themes.names.is_empty():
        return ""
    change = abs(in_points(shift["after"]) - in_points(shift["before"]))
    leading = themes.named(themes.leading_drivers().filter(shift=shift["shift"]))
    parts = [(name, round(abs(points))) for name, points in leading["name", "points"].rows() if abs(points) > 0.5]
    if not parts:
        return " No one theme explains much of it."
    (name, points), total = parts[0], count_of(change, "point")
    if points >= change:
        return f" “{name}” explains all of the {total}."
    # Other themes may have moved the other way, and a sentence whose parts pass the whole would puzzle.
    more = [f"“{other}” {own}" for other, own in parts[1:]] if sum(own for _, own in parts) <= change else []
    return f" {_listed([f'“{name}” explains {points} of the {total}', *more])}."


def why_none(posts: int) -> str:
    """Why a run that scored so many `posts` found no themes."""
    if posts < FEWEST_POSTS:
        return f"There are too few posts for themes: it takes {FEWEST_POSTS}, or a list of your own with --themes."
    return (
        f"There are no themes: that takes {FEWEST_POSTS} different posts, with subjects that come up again and again."
    )


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else items[0]
