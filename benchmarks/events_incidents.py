"""The incident list on streams that neither the encoder nor the merge model has seen, and on kinds left out."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import mean

import polars as pl

from groundswell.jobs.events.detection.detector import LEAST_SCORE
from groundswell.jobs.events.evaluate import average_precision, incident_f1
from groundswell.jobs.events.incidents.grouping import group, summarise
from groundswell.jobs.events.incidents.similarity import chance_of_same
from recipes.common import Row, parser
from recipes.events import merging, streams

UNSEEN = (*streams.DEVELOPMENT, "crises-test")
LEFT_OUT = ("layoffs", "outages", "outage titles", "power", "crowded outages", "repeated outages")


def is_one_of(name: str | None, names: list[str]) -> bool:
    ours, *others = (set(re.findall(r"\w+", text.lower())) for text in (name or "", *names))
    return any(2 * len(ours & theirs) >= 0.6 * (len(ours) + len(theirs)) for theirs in others)


def row_fault(row: Row, placed: pl.DataFrame, known: dict[str, Row], taken: set) -> tuple[str | None, str | None]:
    """What is wrong with a row of `incidents`, if anything, and the true incident that most of its posts are about."""
    own = placed.filter(pl.col("found") == row["incident"], pl.col("incident").is_not_null() | (pl.col("label") == 0))
    votes = Counter(own["incident"])
    if (about := max(votes, key=votes.get, default=None)) is None:
        return "no incident", None
    kin = {known[about]["parent"], *(name for name in known if known[name]["parent"] == about)} - {None}
    whole = placed.filter(pl.col("incident") == about, pl.col("found").is_not_null())
    faults = {
        "mixed": votes[about] < 0.8 * sum(count for name, count in votes.items() if name not in kin),
        "duplicate": about in taken,
        "split": votes[about] < 0.6 * len(whole),
        "name": not is_one_of(row["name"], known[about]["names"]),
        "date": abs((row["first_seen"].date() - whole["date"].min().date()).days) > 3,
    }
    return next((fault for fault, holds in faults.items() if holds), None), about


def judged_rows(
    incidents: pl.DataFrame, placed: pl.DataFrame, known: dict[str, Row]
) -> Iterator[tuple[Row, str | None, str | None]]:
    """Each row, with its `row_fault`."""
    taken = set()
    for row in incidents.iter_rows(named=True):
        fault, about = row_fault(row, placed, known, taken)
        taken.add(about)
        yield row, fault, about


def listed(posts: pl.DataFrame, weights: dict | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The incidents, and the posts with the one that each is `found` in."""
    doubtful = posts.filter(pl.col("score") >= LEAST_SCORE).drop("incident")
    incidents = summarise(group(doubtful, partial(chance_of_same, weights=weights)))
    return incidents, posts.join(incidents.select(found="incident", row="rows").explode("row"), "row", "left")


def figures(posts: pl.DataFrame, known: dict[str, Row], weights: dict) -> str:
    """The first rows are judged: as many as there are incidents of three posts or more, up to 40."""
    incidents, placed = listed(posts, weights)
    top = min(40, max(5, (posts["incident"].drop_nulls().unique_counts() >= 3).sum()))
    faults, kinds, attackers = Counter(), [], []
    for row, fault, about in judged_rows(incidents.head(top), placed, known):
        faults[fault] += 1
        if about and known[about]["kind"] in ("breach", "ransomware", "ddos", "outage", "layoffs", "recall"):
            kinds.append(row["kind"] == known[about]["kind"])
        if about and known[about]["attackers"]:
            attackers.append(is_one_of(row["attacker"], known[about]["attackers"]))
    judged = placed.filter(pl.col("label") != 0.5)
    truth, found = judged["label"] == 1, judged["found"].is_not_null()
    measured = {
        "average precision": average_precision(judged["score"], truth),
        "report F1": 2 * (truth & found).sum() / (truth.sum() + found.sum()),
        "incident F1": incident_f1(judged["found"], judged["incident"]),
        **{name: mean(right) for name, right in (("kind", kinds), ("attacker", attackers)) if right},
    }
    others = ", ".join(f"{name} {value:.3f}" for name, value in measured.items())
    return f"{faults.pop(None, 0)} of {top} rows right {dict(faults)}, {others}"


def main() -> None:
    arguments = parser(__doc__).parse_args()
    labelled = streams.load(arguments.data, arguments.work)
    weights = merging.train(labelled, UNSEEN)
    for name in filter(lambda name: name.startswith(UNSEEN), labelled.posts):
        print(f"{name}: {figures(labelled.posts[name], labelled.known, weights)}", flush=True)
    without = merging.train(labelled, UNSEEN + LEFT_OUT)
    for name in LEFT_OUT[:2]:
        for how, own in (("learnt", weights), ("left out", without)):
            print(f"{name}, {how}: {figures(labelled.posts[name], labelled.known, own)}", flush=True)


if __name__ == "__main__":
    main()
