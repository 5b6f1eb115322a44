"""How often the search for shifts flags simulated streams: steady, drifting, with a spike or with a step."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

from groundswell.jobs.sentiment.trends.shifts import search

USUAL = np.array([0.3, 0.45, 0.25])
SIZES = [(10, 300), (30, 100), (30, 1000), (60, 300), (120, 300)]
"""Periods, and posts in each."""
Stream = tuple[np.ndarray, int | None]
"""Counts by period and class, and the position of the shift if there is one."""


def mixes(rise: np.ndarray) -> np.ndarray:
    """The usual mix in each period, with the negative share raised at the cost of the other two."""
    return USUAL + np.outer(rise, [1, *(-USUAL[1:] / USUAL[1:].sum())])


def standard_error(posts: float) -> float:
    return np.sqrt(USUAL[0] * (1 - USUAL[0]) / posts)


def drifting(points: float, chance: np.random.Generator, periods: int, posts: int) -> Stream:
    return chance.multinomial(posts, mixes(np.linspace(0, points / 100, periods))), None


def swaying(chance: np.random.Generator, periods: int, posts: int) -> Stream:
    return chance.multinomial(posts, mixes(0.05 * np.sin(np.linspace(0, 2 * np.pi, periods)))), None


def clumped(times: float, chance: np.random.Generator, periods: int, posts: int) -> Stream:
    return chance.multinomial(posts, chance.dirichlet(USUAL * posts / (times - 1), periods)), None


def spike(errors: float, exact: bool, chance: np.random.Generator, periods: int, posts: int) -> Stream:
    """An `exact` spike is seen at that height. Any other is drawn around it, and so is often lower."""
    at = int(chance.integers(periods))
    shares = mixes(errors * standard_error(posts) * (np.arange(periods) == at))
    counts = chance.multinomial(posts, shares)
    if exact:
        counts[at] = (posts * shares[at]).round()
    return counts, max(at, 1)


def step(points: float, chance: np.random.Generator, periods: int, posts: int) -> Stream:
    at = int(chance.integers(periods // 4, 3 * periods // 4))
    return chance.multinomial(posts, mixes(points / 100 * (np.arange(periods) >= at))), at


def run(negative: float, chance: np.random.Generator, periods: int, posts: int) -> tuple[np.ndarray, int]:
    """In a stream that is usually 48% negative, 34 posts in a row are each negative with this chance."""
    labels, at = chance.choice(3, periods * posts, p=[0.48, 0.26, 0.26]), int(chance.integers(periods * posts - 34))
    labels[at : at + 34] = chance.random(34) >= negative
    return np.eye(3, dtype=int)[labels].reshape(periods, posts, 3).sum(axis=1), at // posts


STREAMS: dict[str, Callable[[np.random.Generator, int, int], Stream]] = {
    "steady": partial(drifting, 0),
    "drifts 7 points": partial(drifting, 7),
    "drifts 20 points": partial(drifting, 20),
    "sways 5 points either way": swaying,
    "steady, with twice the variance": partial(clumped, 2),
    "steady, with ten times the variance": partial(clumped, 10),
    "spike seen at 4 standard errors": partial(spike, 4, True),
    "spike drawn around 4": partial(spike, 4, False),
    "spike drawn around 5": partial(spike, 5, False),
    "step of 10 points": partial(step, 10),
}


def rate(name: str, periods: int, posts: int, runs: int) -> float:
    """The share of streams with any flag or, if they have a shift, with a flag within a period of it."""
    chance, hits = np.random.default_rng(0), 0
    for _ in range(runs):
        counts, at = STREAMS[name](chance, periods, posts)
        hits += any(at is None or abs(shift.start - at) <= 1 for shift in search(counts))
    return hits / runs


def runs_found(negative: float, runs: int) -> float:
    """The share of streams of 60 days, with 4 posts a day and a `run` of complaints, that have a flag near its ends."""
    chance, hits = np.random.default_rng(0), 0
    for _ in range(runs):
        counts, at = run(negative, chance, 60, 4)
        hits += any(at - 3 <= shift.start <= at + 12 for shift in search(counts))
    return hits / runs


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--runs", type=int, default=1000)
    runs = options.parse_args().runs
    print("| stream |", " | ".join(f"{periods} periods of {posts:,}" for periods, posts in SIZES), "|")
    for name in STREAMS:
        print(f"| {name} |", " | ".join(f"{rate(name, *size, runs):.1%}" for size in SIZES), "|", flush=True)
    for name in ("steady", "drifts 20 points"):
        print(f"{name}, at 4 a day: {rate(name, 60, 4, runs):.1%}")
    for negative in (1, 0.85):
        print(f"34 posts in a row, {negative:.0%} negative, at 4 a day: {runs_found(negative, runs):.1%}")


if __name__ == "__main__":
    main()
