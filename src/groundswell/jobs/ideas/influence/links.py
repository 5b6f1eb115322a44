"""Influence between communities, and the ranking that follows from it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from groundswell.analysis.clustering import membership
from groundswell.jobs.ideas.communities.membership import Communities
from groundswell.models.runtime import on_all_cores

Floats = NDArray[np.float64]
Rows = NDArray[np.uint32]

OUTWARD = pl.col("source") != pl.col("target")
PHRASES_A_LINK = 10
_TINY = 1e-12
_RESAMPLES = 96
_OUTLYING = 0.05
_SMOOTHING_YEARS = 2


@dataclass(frozen=True)
class Links:
    """Communities go by their numbers, and papers by their rows."""

    flows: pl.DataFrame
    """`source`, `target`, the earlier paper's `year`, and `score`."""
    by_phrase: pl.DataFrame
    """`source`, `target`, `canonical` and `score`, between different communities."""
    carriers: pl.DataFrame
    """Each link's strongest of those, with their `share` of it and an example: `earlier`, `later` and `cited`."""
    ranking: pl.DataFrame
    """A row for each community, from `ranking`."""

    def totals(self) -> pl.DataFrame:
        """Each link between different communities, strongest first."""
        totals = self.by_phrase.group_by("source", "target").agg(pl.col("score").sum().round(9))
        return totals.sort(-pl.col("score"), "source", "target")


def lift(influence: Floats, sizes: Floats) -> Floats:
    """Influence over what size alone would give, for the communities along the last axis.

    Chance moves a small community's ratio most, so each is pooled with one of average size and influence.
    """
    expected = _expected(influence, sizes)
    average = expected.mean(axis=-1, keepdims=True) + _TINY
    return np.asarray((influence + average) / (expected + average))


def _expected(influence: Floats, sizes: Floats) -> Floats:
    return np.asarray(sizes * influence.sum(axis=-1, keepdims=True) / sizes.sum(axis=-1, keepdims=True).clip(_TINY))


def ranking(influence: Floats, sizes: Floats, lifts: Floats | None = None, outlying: float = 0) -> pl.DataFrame:
    """Each community's influence beside what its size would give, its rank, and the range of influence and rank.

    The rank goes by `lifts` if they are given. They and `influence` have a column for each community. Their first row
    is the result, and the others are reruns, of which the share `outlying` at each end is left out of the ranges.
    """
    scores = (influence if lifts is None else lifts).round(10)
    ranks = 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2)
    columns = {
        "influence": influence[0],
        "expected_influence": _expected(influence[0], sizes),
        "lift": lift(influence[0], sizes) if lifts is None else lifts[0],
        "rank": ranks[0],
    }
    cut = int(outlying * (len(ranks) - 1))
    ranges = {("best_rank", "worst_rank"): ranks, ("least_influence", "most_influence"): influence}
    for (low, high), values in ranges.items() if len(ranks) > 1 else ():
        ordered = np.sort(values[1:], axis=0)
        columns |= {low: np.minimum(ordered[cut], values[0]), high: np.maximum(ordered[-1 - cut], values[0])}
    return pl.DataFrame(columns)


def links_of(uses: pl.DataFrame, communities: Communities) -> Links:
    """Add up credited uses. Each is split among the communities of its two papers, by their shares."""
    members = communities.members().lazy()
    split = (
        uses.lazy()
        .join(members.select("row", source="number", giver="share"), on="row", maintain_order="left_right")
        .join(members.select(user="row", target="number", taker="share"), on="user", maintain_order="left_right")
        .with_columns(pl.col("score") * pl.col("giver") * pl.col("taker"))
        .drop("giver", "taker")
        .collect()
    )
    total = pl.col("score").sum().round(12)
    flows = split.group_by("source", "target", "year").agg(total).sort("source", "target", "year")
    example = pl.col("cited", "row", "user").get(pl.col("score").arg_max())
    by_phrase = split.filter(OUTWARD).group_by("source", "target", "canonical").agg(total, example)
    by_phrase = by_phrase.rename({"row": "earlier", "user": "later"})
    return Links(flows, by_phrase, strongest_phrases(by_phrase), _resampled_ranking(uses, communities))


def strongest_phrases(by_phrase: pl.DataFrame) -> pl.DataFrame:
    """The first few phrases of each link, with their `share` of it."""
    link = "source", "target"
    ordered = by_phrase.sort(*link, -pl.col("score").round(12), "canonical")
    ordered = ordered.with_columns(share=pl.col("score") / pl.col("score").sum().over(link))
    return ordered.filter(pl.int_range(pl.len()).over(link) < PHRASES_A_LINK)


def given_to_others(flows: pl.DataFrame, communities: int) -> NDArray[np.float64]:
    """Each community's total over its links to the others."""
    outward = flows.filter(OUTWARD)
    return np.bincount(outward["source"].to_numpy(), outward["score"].to_numpy(), communities).astype(float)


class _Credit:
    """What each community gives the others, where `parts` has each paper's share in each community."""

    def __init__(self, parts: sparse.csr_array, earlier: Rows, later: Rows) -> None:
        self._members = parts.tocoo()
        # An entry for each pair of papers and each community of the earlier one.
        counts = np.diff(parts.indptr)[earlier]
        self._pair = np.arange(len(earlier)).repeat(counts)
        self._member = np.arange(counts.sum()) + (parts.indptr[earlier] - counts.cumsum() + counts)[self._pair]
        user, community = later[self._pair], parts.indices[self._member]
        self._outward = (parts.sum(axis=1)[user] - (parts[user, community] if len(user) else 0)).clip(0)

    def given(self, scores: Floats, weights: Floats, power: float = 1) -> Floats:
        """From the pairs' `scores`. What each earlier paper gives is raised to `power`, and counts by its weight."""
        members = self._members
        by_member = np.bincount(self._member, scores[self._pair] * self._outward, members.nnz) ** power
        return np.bincount(members.col, by_member * members.data * weights[members.row], members.shape[1]).astype(float)


def _resampled_ranking(uses: pl.DataFrame, communities: Communities) -> pl.DataFrame:
    """A community's lift is the mean, over the runs of the consensus, of the lift wherever its papers fell.

    It thus does not hang on where one border lies. Nor does it hang on a few papers: each pair counts by the cube root
    of its credit, and each earlier paper by the square root of its total. Ranges add a Bayesian bootstrap of the
    papers (Rubin 1981).
    """
    shares, runs = communities.shares, communities.runs
    sizes, alike = shares.sum(axis=0), np.ones(shares.shape[0])
    pairs = uses.group_by("row", "user", maintain_order=True).agg(pl.col("score").sum())
    earlier, later, scores = (column.to_numpy() for column in pairs)
    evened, influence = np.cbrt(scores), _Credit(shares, earlier, later).given(scores, alike).round(10)

    def in_run(number: int) -> tuple[Floats, list[Floats], list[Floats]]:
        """The lifts, and those and the influence in each resample."""
        parts, fell_in = shares, np.eye(len(sizes))
        if runs:
            parts = membership(runs[number])
            fell_in = (shares.T @ parts).toarray()
            fell_in /= fell_in.sum(axis=1, keepdims=True).clip(_TINY)
        credit, lifts, influences = _Credit(parts, earlier, later), [], []
        for weights in np.random.default_rng(number).exponential(size=(_RESAMPLES // (len(runs) or 1), len(alike))):
            drawn, papers = weights[later], parts.T @ weights
            lifts.append(fell_in @ lift(credit.given(evened * drawn, weights, 0.5), papers))
            per_paper = fell_in @ (credit.given(scores * drawn, weights) / papers.clip(_TINY))
            influences.append(per_paper * sizes * influence.sum() / max(per_paper @ sizes, _TINY))
        return fell_in @ lift(credit.given(evened, alike, 0.5), parts.sum(axis=0)), lifts, influences

    means, lifts, influences = zip(*on_all_cores(in_run, range(len(runs) or 1)), strict=True)
    return ranking(np.vstack([influence, *influences]), sizes, np.vstack([np.mean(means, axis=0), *lifts]), _OUTLYING)


def community_timeline(flows: pl.DataFrame, shares: sparse.csr_array, years: pl.Series) -> pl.DataFrame:
    """Each community's share of a year's influence and popularity, after smoothing over two years each side."""
    dated, count = years.is_not_null().to_numpy(), shares.shape[1]
    periods, period_of = np.unique(years.drop_nulls().to_numpy(), return_inverse=True)
    in_period = sparse.csr_array(
        (np.ones(len(period_of)), (period_of, np.flatnonzero(dated))), (len(periods), len(years))
    )
    influence = np.zeros((len(periods), count))
    outward = flows.filter(OUTWARD)
    np.add.at(
        influence,
        (np.searchsorted(periods, outward["year"]), outward["source"].to_numpy()),
        outward["score"].to_numpy(),
    )
    kernel = (_SMOOTHING_YEARS + 1 - np.abs(periods[:, None] - periods)).clip(0)
    columns = {"number": np.tile(np.arange(count), len(periods)), "year": np.repeat(periods, count)}
    for name, totals in (("influence", influence), ("popularity", (in_period @ shares).toarray())):
        smooth = kernel @ totals
        columns[name] = (smooth / smooth.sum(axis=1, keepdims=True).clip(1e-300)).ravel()
    return pl.DataFrame(columns).sort("number", "year")
