import numpy as np
import polars as pl

from groundswell.jobs.ideas.trends import changes, maturing, paper_roles

YEARS = pl.Series([2000 + row // 10 for row in range(90)], dtype=pl.Int32)


def roles(**uses):
    rows = [(row, name, aspect) for name, parts in uses.items() for aspect, papers in parts.items() for row in papers]
    return paper_roles(pl.DataFrame(rows, ["row", "canonical", "aspect"], orient="row"), YEARS)


def test_only_clear_changes_count_as_rising_or_fading():
    uses = {"new": range(60, 90, 2), "old": range(0, 60, 2), "steady": range(0, 90, 2), "rare": [89]}
    found = changes(roles(**{name: {"technique": papers} for name, papers in uses.items()}), YEARS)
    assert found.select("canonical", "earlier", "recent").rows() == [("new", 0, 0.5), ("old", 0.5, 0)]


def test_a_phrase_matures_when_papers_stop_studying_it_and_use_it():
    found = maturing(
        roles(
            tagging={"focus": range(40), "technique": range(30, 90)},
            kernels={"technique": range(90)},
            revived={"technique": range(40), "focus": range(40, 90)},
        )
    )
    assert found.rows() == [("tagging", 2004, 0, 1)]


def test_few_of_many_unchanging_phrases_seem_to_mature():
    studied = np.random.default_rng(0).random((2000, 90)) < 0.55
    uses = {f"p{n}": {"focus": np.flatnonzero(it).tolist(), "technique": range(90)} for n, it in enumerate(studied)}
    assert maturing(roles(**uses)).height <= 10
