"""Which ideas are emerging, rising, bursting or fading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy  # Loads `special` on first use, which a small corpus does not get to.
from numpy.typing import NDArray

from groundswell.errors import GroundswellError
from groundswell.jobs.ideas.trends.roles import by_aspect

Years = int | str | Sequence[int]
"""A year, or the first and last of several: "2010-2019" or (2010, 2019)."""
Floats = NDArray[np.float64]

_RECENT_SHARE = 1 / 3
_FEWEST_PAPERS = 5
_FALSE_DISCOVERIES = 0.05
_STRAYS = 0.1
"""An emerging idea had at most this share of its papers before the later period."""
_BURST_RATE, _COST_OF_A_BURST = 3.0, 2.0
"""Kleinberg's s and gamma."""


@dataclass(frozen=True)
class Periods:
    """The two runs of years to compare, each as its first and last."""

    earlier: tuple[int, int]
    later: tuple[int, int]
    chosen: bool = False

    @classmethod
    def of(cls, years: pl.Series, earlier: Years | None = None, later: Years | None = None) -> "Periods | None":
        """A missing period is all years on its side of the other. With neither, the later has the last third."""
        dated = years.drop_nulls().sort()
        before, after = _span("earlier", earlier), _span("later", later)
        if not before and not after:
            recent = dated.slice(int(len(dated) * (1 - _RECENT_SHARE)))
            since = next((year for year in recent if year > dated[0]), None)
            return None if since is None else cls((dated[0], since - 1), (since, dated[-1]))
        if dated.is_empty():
            raise GroundswellError("The papers have no years to compare. Name their column with `year_column`.")
        before = before or (dated[0], (after or (0, 0))[0] - 1)
        after = after or (before[1] + 1, dated[-1])
        if before[1] >= after[0]:
            raise GroundswellError("`earlier` must end before `later` starts.")
        for name, span in (("earlier", before), ("later", after)):
            if not dated.is_between(*span).any():
                raise GroundswellError(f"The {name} period has no paper. They date from {dated[0]} to {dated[-1]}.")
        return cls(before, after, chosen=True)


def _span(name: str, years: Years | None) -> tuple[int, int] | None:
    if years is None:
        return None
    written = "-".join(map(str, years)) if isinstance(years, list | tuple) else str(years)
    found = re.fullmatch(r"\s*(\d{4})(?:\s*[-–:]\s*(\d{4}))?\s*", written)
    if not found or found[1] > (found[2] or found[1]):
        raise GroundswellError(f"Give `{name}` a year, or a first and a last year, as in `{name}='2010-2019'`.")
    return int(found[1]), int(found[2] or found[1])


def movers(roles: pl.DataFrame, years: pl.Series, periods: Periods | None) -> pl.DataFrame:
    """A row for each `canonical`, `aspect` and `pattern` that chance does not explain, strongest first.

    `strength` is the number of doublings, or halvings, of the idea's share of the papers that we can be 95% sure of.
    `share_before` and `share` are the two shares, and `papers` counts those from `start` to `end`.
    """
    calendar = years.drop_nulls().value_counts().sort(years.name)
    labels, totals = (column.to_numpy().astype(np.int64) for column in calendar)
    uses = by_aspect(roles.drop_nulls("year")).filter(pl.len().over("canonical", "aspect") >= _FEWEST_PAPERS)
    uses = uses.sort("canonical", "aspect").with_columns(number=pl.struct("canonical", "aspect").rle_id())
    ideas = uses.unique("number", maintain_order=True).select("canonical", "aspect")
    if periods is None or ideas.is_empty():
        numbers = dict.fromkeys(("strength", "share_before", "share"), pl.Float64)
        kinds = {"pattern": pl.String, "start": pl.Int64, "end": pl.Int64, "papers": pl.Int64}
        return pl.DataFrame(schema={**ideas.schema, **kinds, **numbers})
    counts = np.zeros((ideas.height, len(labels)))
    np.add.at(counts, (uses["number"].to_numpy(), np.searchsorted(labels, uses["year"].to_numpy())), 1)

    def described(before: NDArray[np.bool_], during: NDArray[np.bool_]) -> pl.DataFrame:
        """Each argument marks some years, for all ideas or for each."""
        before, during = (np.broadcast_to(marks, counts.shape) for marks in (before, during))
        old, new, old_total, new_total = (
            (counts * before).sum(1),
            (counts * during).sum(1),
            before @ totals,
            during @ totals,
        )
        return ideas.with_columns(
            start=labels[during.argmax(axis=1)],
            end=labels[-1 - during[:, ::-1].argmax(axis=1)],
            papers=new.astype(np.int64),
            **_compared(old, old_total.clip(1), new, new_total.clip(1)),
        )

    earlier, later = ((labels >= first) & (labels <= last) for first, last in (periods.earlier, periods.later))
    changed = _discoveries(described(earlier, later))
    if not periods.chosen:  # Papers of the last third say that an idea moved, and its own years say since when.
        since = labels >= labels[_turning_points(counts, totals, changed["rose"].to_numpy())][:, None]
        own = described(~since, since)
        changed = changed.with_columns(own.select("start", "end", "papers", "share_before", "share"))
    is_new = counts[:, labels < periods.later[0]].sum(axis=1) <= _STRAYS * counts[:, labels <= periods.later[1]].sum(
        axis=1
    )
    pattern = pl.when(~pl.col("rose")).then(pl.lit("fading")).when(pl.lit(pl.Series(is_new))).then(pl.lit("emerging"))
    changed = changed.with_columns(pattern=pattern.otherwise(pl.lit("rising"))).filter("clear")

    burst = strongest_bursts(counts, totals)
    # A burst's years are picked to fit, so it has to stand out among all the runs of years that were open to it.
    bursts = _discoveries(described(~burst, burst).with_columns(pl.col("chance") * len(labels)))
    bursts = bursts.filter("clear", "rose", pl.col("papers") >= _FEWEST_PAPERS, pl.col("start") > labels[0])
    bursts = bursts.join(changed.filter("rose"), on=["canonical", "aspect"], how="anti")  # A rise is listed once.
    bursts = bursts.with_columns(pattern=pl.lit("burst"))
    return (
        pl.concat([changed, bursts])
        .filter(pl.col("strength") > 0)
        .select("canonical", "aspect", "pattern", "start", "end", "papers", "strength", "share_before", "share")
        .sort(-pl.col("strength").round(9), "canonical", "aspect", "pattern")
    )


def _compared(old: Floats, old_total: Floats, new: Floats, new_total: Floats) -> dict[str, pl.Series]:
    """The exact test of two rates, and the end of Clopper and Pearson's interval for their ratio that is nearest 1."""
    both, expected = (old + new).astype(np.int64), new_total / (old_total + new_total)
    rose = new / new_total > old / old_total
    more, fewer = np.where(rose, new, old), np.where(rose, old, new)
    least = scipy.special.betaincinv(more.clip(1e-9), fewer + 1, 0.05).clip(1e-12)
    ratio = least / (1 - least) * np.where(rose, old_total / new_total, new_total / old_total)
    tail = np.where(rose, scipy.special.bdtrc(new - 1, both, expected), scipy.special.bdtr(new, both, expected))
    columns = {"strength": np.log2(ratio), "share_before": old / old_total, "share": new / new_total}
    return {name: pl.Series(values) for name, values in (columns | {"rose": rose, "chance": 2 * tail}).items()}


def _discoveries(tests: pl.DataFrame) -> pl.DataFrame:
    """Add `clear`, by Benjamini and Hochberg's control of false discoveries."""
    chance = pl.col("chance").fill_nan(1)
    passes = chance <= _FALSE_DISCOVERIES * chance.rank("max") / pl.len()
    return tests.with_columns(clear=(chance <= chance.filter(passes).max()).fill_null(False))


def _turning_points(counts: Floats, totals: NDArray[np.int64], rose: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each idea, the year from which a higher rate, or a lower one, explains its counts best."""
    old, old_total = counts.cumsum(axis=1)[:, :-1], totals.cumsum()[:-1]
    new, new_total = counts.sum(axis=1, keepdims=True) - old, totals.sum() - old_total
    fit = scipy.special.xlogy(old, old / old_total) + scipy.special.xlogy(new, new / new_total)
    fit[(new / new_total > old / old_total) != rose[:, None]] = -np.inf
    return np.asarray(fit.argmax(axis=1) + 1)


def strongest_bursts(counts: Floats, totals: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Marks the years of each row's heaviest burst, by the two-state automaton for batches of Kleinberg (2002)."""
    size, length = counts.shape
    usual = (counts.sum(axis=1, keepdims=True) / totals.sum()).clip(1e-12, 0.999)
    high = (usual * _BURST_RATE).clip(0, 0.9999)
    gains = counts * np.log(high / usual) + (totals - counts) * np.log((1 - high) / (1 - usual))
    cost = _COST_OF_A_BURST * np.log(length)
    # Viterbi's algorithm, on how much better it is to be in a burst than out of one after each year.
    leads, lead = np.empty_like(gains), np.full(size, -cost)
    for year in range(length):
        leads[:, year] = lead = lead.clip(-cost, 0) + gains[:, year]
    bursting, weights = np.zeros((size, length + 1), bool), np.zeros((size, length + 1))
    for year in reversed(range(length)):
        bursting[:, year] = leads[:, year] > np.where(bursting[:, year + 1], -cost, 0)
        weights[:, year] = bursting[:, year] * (weights[:, year + 1] + gains[:, year])
    runs = np.cumsum(~bursting, axis=1)
    opens = bursting & ~np.roll(bursting, 1, axis=1)
    best = np.where(opens, weights, -np.inf).argmax(axis=1)
    return np.asarray((bursting & (runs == runs[np.arange(size), best][:, None]))[:, :-1])
