"""Where the mix of feelings changed suddenly: spikes of one period, and steps. A slow drift is neither."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.trends.shares import COUNTS, Z_MARGIN, Numbers

Counts = NDArray[np.int64]
"""By period, and then class."""
FALSE_ALARM = 0.04
"""The chance that a steady series is allowed to have of any shift."""
SMALLEST_STEP, SMALLEST_SPIKE = 0.05, 0.02
FASTEST_DRIFT = 0.035
"""In a period. Any quicker change has to be fitted as steps."""
FEWEST_POSTS = 20
_FOR_SPIKES = np.array([[0.45, 0.02, 0.17], [0.04, 0.01, 0.04]])
"""The parts of FALSE_ALARM spent on a rise and on a fall in each class: most on what people watch for."""
_FOR_STEPS = np.array([[0.08, 0.02, 0.06], [0.04, 0.02, 0.04]])
"""The same for stretches. They also get the part of each period that has too few posts to hold a spike."""
_FEWEST_IN_A_SPIKE = 10
_FOR_AN_EDGE = 0.75
"""Of a stretch's limit, where periods are that small: an edge is then tested on far fewer posts than found it."""
_DEGREES, _PERIODS_FOR_A_DEGREE, _COST_OF_A_DEGREE = (0, 1, 2, 3, 5, 8), 4, 7
"""Of the polynomial that stands for drift. Costs are in squared standard errors. Few periods pay less for a slope."""
_NEAR = 10
"""In a drifting series, the periods on each side that a shift is described by."""
_FEWEST_PAIRS, _FEWEST_IN_A_NEIGHBOUR = 4, 10
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Shift:
    """The periods from `start` up to `end` differ from those from `since` up to `start`. All are positions."""

    since: int
    start: int
    end: int


@dataclass(frozen=True)
class _Fit:
    degree: int
    spikes: list[int]
    steps: list[int]
    cost: float
    """What is left unexplained, plus a price for each term."""


def difference(one: Counts, other: Counts) -> Numbers:
    """The G statistic for two sets of class counts, on the last axis."""

    def fit(counts: Counts) -> Numbers:
        return np.asarray((counts * np.log(counts.clip(1) / counts.sum(axis=-1, keepdims=True).clip(1))).sum(axis=-1))

    return 2 * (fit(one) + fit(other) - fit(one + other))


def standard_errors(one: Counts, other: Counts) -> Numbers:
    """For each class, by how many standard errors its share is higher in `one`: the signed root of the G statistic."""
    both = (np.stack([it, it.sum(axis=-1, keepdims=True) - it], axis=-1) for it in (one, other))
    return np.asarray(np.sign(_shares(one) - _shares(other)) * np.sqrt(difference(*both).clip(0)))


def search(counts: Counts, false_alarm: float = FALSE_ALARM) -> list[Shift]:
    """The shifts in one series, in order. A spike is two: one into it and one out.

    Spikes and steps are fitted on top of a drift of each degree, and the simplest fit that explains the series wins.
    """
    if (periods := len(counts)) < 2:
        return []
    noise = np.sqrt(_overdispersion(counts))
    limits = _limits(counts, false_alarm)
    fits = [_fit(counts, 0, noise, limits)]
    if not (fits[0].spikes or fits[0].steps):
        return []
    degrees = [degree for degree in _DEGREES[1:] if degree * _PERIODS_FOR_A_DEGREE < periods + 2]
    fits += [_fit(counts, degree, noise, limits) for degree in degrees]
    best = min(fits, key=lambda fit: fit.cost)

    for_steps = limits[:, -1].min(axis=0)
    calm = np.where(np.isin(np.arange(periods), best.spikes)[:, None], 0, counts)
    for_edges = for_steps * np.where(counts.sum(axis=1) < _FEWEST_IN_A_SPIKE, _FOR_AN_EDGE, 1).mean()
    steps = _distinct_stretches(calm, sorted({0, periods, *best.steps}), for_edges * noise)
    edges = sorted({*steps, *best.spikes, *(spike + 1 for spike in best.spikes)})
    near, shifts = _NEAR if best.degree else periods, []
    for since, start, end in zip(edges, edges[1:], edges[2:], strict=False):
        shift = Shift(max(since, start - near), start, min(end, start + near))
        before, after = counts[shift.since : start].sum(axis=0), counts[start : shift.end].sum(axis=0)
        spiking = [side in best.spikes for side in (start - 1, start)]
        far = np.abs(_shares(after) - _shares(before)) >= (SMALLEST_SPIKE if any(spiking) else SMALLEST_STEP)
        # Two spikes side by side may be one, and a side with a handful of posts shows nothing.
        far &= np.abs(standard_errors(after, before)) > (for_steps * noise if all(spiking) else Z_MARGIN)
        shifts += [shift] if far.any() else []
    return shifts


def find_shifts(timeline: pl.DataFrame) -> pl.DataFrame:
    """A row for each shift, clearest first: the stretch from `period` to `until` differs from the one from `since`.

    The first series is tested alone. The others share FALSE_ALARM by the rule of Benjamini and Hochberg.
    """
    busy = timeline.filter(pl.col("posts") > 0, pl.col("posts").sum().over("series") >= FEWEST_POSTS)
    parts = {
        number: part for (number,), part in busy.sort("series", "period").partition_by("series", as_dict=True).items()
    }
    counts = {number: part[COUNTS].to_numpy() for number, part in parts.items()}
    others, found = [number for number in parts if number], dict[int, list[Shift]]()
    left = others
    while left:
        found = {number: search(counts[number], FALSE_ALARM * len(left) / len(others)) for number in left}
        left = [] if all(found.values()) else [number for number in left if found[number]]
    found |= {0: search(counts[0])} if 0 in parts else {}
    schema = {
        "series": timeline.schema["series"],
        **dict.fromkeys(["period", "since", "until"], timeline.schema["period"]),
        "label": pl.String(),
        **dict.fromkeys(["before", "after"], pl.Float64()),
        **dict.fromkeys(["posts_before", "posts_after"], pl.Int64()),
        "strength": pl.Float64(),
    }
    rows = [(number, *_described(parts[number], shift)) for number in sorted(found) for shift in found[number]]
    table = pl.DataFrame(rows, schema, orient="row").sort("strength", descending=True, maintain_order=True)
    table = table.with_columns(pl.col("before", "after").round(6), pl.col("strength").round(1))
    return table.with_row_index("shift", 1)


def stretches(shift: Mapping[str, Any]) -> dict[str, pl.Expr]:
    """Filters for the periods on each side of a row of `find_shifts`."""
    period = pl.col("period")
    return {
        "after": period.is_between(shift["period"], shift["until"]),
        "before": period.is_between(shift["since"], shift["period"], "left"),
    }


def _described(series: pl.DataFrame, shift: Shift) -> tuple[object, ...]:
    sides = series[shift.since : shift.start], series[shift.start : shift.end]
    before, after = (side[COUNTS].to_numpy().sum(axis=0) for side in sides)
    was, now = (np.average(side[list(LABELS)].to_numpy(), 0, side["posts"].to_numpy()) for side in sides)
    # People ask about praise and blame, so neutral is named only when it moved far more than either. Where one took
    # about what the other lost, it is the one that rose.
    moved = int((np.abs(now - was) * np.where(now > was, [1.25, 0.6, 1.25], [1, 0.6, 1])).argmax())
    when = (series["period"][position] for position in (shift.start, shift.since, shift.end - 1))
    return *when, LABELS[moved], was[moved], now[moved], before.sum(), after.sum(), float(difference(before, after))


def _shares(counts: Counts) -> Numbers:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True).clip(1))


def _running(counts: NDArray[Any]) -> NDArray[Any]:
    return np.vstack([np.zeros_like(counts[:1]), counts.cumsum(axis=0)])


def _overdispersion(counts: Counts) -> Numbers:
    """For each class, how many times the variance of independent posts to allow: threads and news come in clumps."""
    full = counts[counts.sum(axis=1) >= _FEWEST_IN_A_NEIGHBOUR]
    if (pairs := len(full) - 2) < _FEWEST_PAIRS:
        return np.ones(len(LABELS))
    # The oddest period may be a spike, and the largest moves between neighbours may be steps.
    full = np.delete(full, difference(full, full.sum(axis=0) - full).argmax(), axis=0)
    moves = np.sort(standard_errors(full[1:], full[:-1]) ** 2, axis=0)
    kept = pairs - max(1, pairs // 8)
    below = kept / (pairs + 1)
    cap = _NORMAL.inv_cdf(0.5 + below / 2)
    by_chance = below - 2 * cap * _NORMAL.pdf(cap) + cap**2 * (1 - below)
    seen = moves.clip(max=moves[kept - 1]).mean(axis=0) / by_chance
    # The estimate is rough. What chance could give is ignored, and what lies beyond counts for more, to be safe,
    # except in a series so short that its few real changes make up most of the estimate.
    usual, doubt = seen[full.any(axis=0)].mean(), 1 / np.sqrt(pairs)
    beyond = max(usual - 1 - 3.5 * doubt, 0) * min(1 + 7 * doubt, pairs / 6)
    return np.asarray(1 + beyond * np.maximum(seen / max(usual, 1), 1))


def _windows(periods: int) -> tuple[Counts, Counts]:
    """The starts and ends of every period, then of every opening stretch, and of those of 2, 3, 4, 6... periods."""
    widths = np.unique((2 ** np.arange(1, periods.bit_length(), 0.5)).round().astype(int))
    inner = [(np.arange(1, periods - width), width) for width in widths]
    each, opening = np.arange(periods), np.arange(2, periods - 1)
    starts = np.concatenate([each, 0 * opening, *(first for first, _ in inner)])
    return starts, np.concatenate([each + 1, opening, *(first + width for first, width in inner)])


def _limits(counts: Counts, false_alarm: float) -> Numbers:
    """The standard errors that a rise, and a fall, must pass, by window and class."""
    periods, starts = len(counts), _windows(len(counts))[0]
    is_spike = np.zeros(len(starts), bool)
    is_spike[:periods] = counts.sum(axis=1) >= _FEWEST_IN_A_SPIKE
    # Twice, since with so few posts neighbouring windows are much the same test.
    spare = 2 * _FOR_SPIKES * (1 - is_spike.sum() / periods)
    parts = _FOR_SPIKES / periods, (_FOR_STEPS + spare) / max((~is_spike).sum(), periods)
    for_spikes, for_steps = -np.vectorize(_NORMAL.inv_cdf)(false_alarm * np.array(parts))[:, :, None]
    limits: Numbers = np.where(is_spike[:, None], for_spikes, for_steps)
    # An opening stretch that lies low is a rise in what follows.
    opening = np.flatnonzero(starts == 0)[1:]
    limits[:, opening] = limits[::-1, opening]
    return limits


def _fit(counts: Counts, degree: int, noise: Numbers, limits: Numbers) -> _Fit:
    """Least squares on the shares: a polynomial, and then the clearest spike or stretch while one passes its limit."""
    periods, sizes = len(counts), counts.sum(axis=1, keepdims=True)
    starts, ends = _windows(periods)

    def summed(values: NDArray[Any]) -> Numbers:
        running = _running(values)
        return np.asarray(running[ends] - running[starts])

    posts, seen, time = summed(sizes), summed(counts), np.arange(periods)
    terms, left, unexplained = np.zeros((periods, 0)), _shares(counts), posts.astype(float)

    def add(term: NDArray[Any]) -> None:
        """Take what is new in `term` out of the shares that are `left`, and out of each window's weight."""
        nonlocal terms, left, unexplained
        new = term[:, None] - terms @ (terms.T @ (sizes * term[:, None]))
        if (norm := np.sqrt((sizes * new**2).sum())) > 1e-6:
            new /= norm
            terms, left = np.hstack([terms, new]), left - new @ (new.T @ (sizes * left))
            unexplained = unexplained - summed(sizes * new) ** 2

    for term in np.polynomial.legendre.legvander(np.linspace(-1, 1, periods), degree).T:
        add(term)
    spikes, steps, cost = (
        list[int](),
        list[int](),
        degree and min(_COST_OF_A_DEGREE, 2 * np.log(periods)) + (degree - 1) * _COST_OF_A_DEGREE,
    )
    while True:
        excess = summed(sizes * left)
        # The variance a third of the way from the fitted share to the one seen gives nearly the G statistic.
        share = (seen - excess * 2 / 3) / posts
        variance = (share * (1 - share)).clip(1 / (posts + 2) / 4) * unexplained.clip(1e-6)
        apart = np.where(unexplained > 1e-6 * posts, excess / np.sqrt(variance) / noise, 0)
        limit = np.where(apart > 0, limits[0], limits[1])
        window, label = np.unravel_index((apart**2 - limit**2).argmax(), apart.shape)
        if abs(apart[window, label]) <= limit[window, label]:
            break
        cost += limit[window, label] ** 2
        if window < periods:
            spikes.append(int(window))
            add(time == window)
        else:
            for edge in int(starts[window]), int(ends[window]):
                steps.append(edge)
                add(time >= edge)
    smooth = ~np.isin(time[1:], [*steps, *spikes, *(spike + 1 for spike in spikes)])
    if (np.abs(np.diff(_shares(counts) - left, axis=0))[smooth] > FASTEST_DRIFT).any():
        return _Fit(degree, spikes, steps, np.inf)
    usual = _shares(counts.sum(axis=0))
    return _Fit(degree, spikes, steps, cost + (sizes * left**2 / usual.clip(1e-9) / noise**2).sum())


def _distinct_stretches(counts: Counts, edges: list[int], limit: Numbers) -> list[int]:
    """A window may be a period or two off, which leaves an edge between stretches that are alike. Those go."""
    totals = _running(counts)
    while len(edges) > 2:
        sums = np.diff(totals[edges], axis=0)
        evidence = (np.abs(standard_errors(sums[1:], sums[:-1])) / limit).max(axis=1)
        if evidence.min() > 1:
            break
        del edges[1 + evidence.argmin()]
    return edges
