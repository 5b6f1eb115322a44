"""Finding the posts that have a keyword, and gathering them into batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from groundswell.engine import (
    Engine,
    Part,
    keep,
)
from groundswell.io import Batch, Posts
from groundswell.io.pipeline.chunks import in_batches
from groundswell.jobs.events.detection.articles import judged_wording
from groundswell.jobs.events.incidents.ids import post_ids
from groundswell.jobs.events.incidents.watchlist import Watchlist

GIVEN = ["id", "date", "text", "author", "url", "is_repost"]


@dataclass(frozen=True)
class Candidates:
    """A batch of the posts that have a keyword. Where few do, it comes from many batches of the input."""

    posts: Sequence[Part]
    """GIVEN and `wording`."""
    own: Sequence[Part]
    """The user's own columns, if there are any."""
    first: int
    """The `row` of its first candidate."""

    @property
    def height(self) -> int:
        return sum(part.height for part in self.posts)

    def read(self, columns: Sequence[str]) -> pl.DataFrame:
        return pl.concat(part.read(columns) for part in self.posts).with_row_index("row", self.first)

    def own_columns(self) -> pl.DataFrame:
        return pl.concat(part.read() for part in self.own) if self.own else pl.DataFrame()


def find_candidates(
    engine: Engine, posts: Posts, keywords: Sequence[str], watchlist: Watchlist, to_store: bool
) -> list[Candidates]:
    needs_ids = to_store and not any("id" in input["columns"] for input in posts.inputs)
    task = partial(_with_keyword, keywords, watchlist, posts.own_columns, needs_ids)
    found = [parts for parts in engine.map("Finding candidates", task, posts.batches) if parts]
    engine.discard(batch.stored for batch in posts.batches)
    return list(_batched(found)) if found else []


def _with_keyword(
    keywords: Sequence[str], watchlist: Watchlist, own: list[str], needs_ids: bool, batch: Batch
) -> list[Part]:
    found = batch.read([*GIVEN, *own]).filter(watchlist.is_candidate(pl.col("text"), keywords))
    if found.is_empty():
        return []
    found = found.with_columns(post_ids(found)) if needs_ids else found
    candidates = keep(found.select(*GIVEN, wording=judged_wording(pl.col("text"))))
    return [candidates, keep(found.select(pl.selectors.by_name(own)))] if own else [candidates]


def _batched(found: list[list[Part]]) -> Iterator[Candidates]:
    first = 0
    for group in in_batches(found, lambda parts: (parts[0].height, sum(part.size for part in parts))):
        batch = Candidates([parts[0] for parts in group], [own for parts in group for own in parts[1:]], first)
        first += batch.height
        yield batch
