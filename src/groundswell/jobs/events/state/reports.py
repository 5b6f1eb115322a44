"""The stored reports: how a post is known again, and its way from a frame to a row and back."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Literal

import numpy as np
import polars as pl

from groundswell.io.columns.dates import UTC
from groundswell.io.columns.post_columns import ROUNDED_ID
from groundswell.jobs.events.detection.articles import judged_wording
from groundswell.jobs.events.detection.encoder import KINDS, MEANING_SIZE
from groundswell.jobs.events.incidents.grouping import DAYS_FOR_COPIES
from groundswell.jobs.events.incidents.ids import POST_PREFIX, digest
from groundswell.jobs.events.state.database import LISTED, Database, listed

Origin = Literal["events", "watch"]
Row = tuple[Any, ...]
Found = tuple[int, str, str, int | None]
"""A report's number, incident, id and date."""
HAS_UNQUOTED = "has unquoted reports"
"""Set in a state that has reports from format 1 with only a wording and a date."""
SEEN_ONLY = 0
"""The number of a post that has come by, but of which nothing is stored."""

_NAMES = ("victims", "attackers", "events")
_FEATURES = np.dtype(
    [("certainty", "<f4"), ("follow_up", "<f4"), ("kinds", "<f4", len(KINDS)), ("meaning", "i1", MEANING_SIZE)]
)
_GIVEN = {
    "id": pl.String,
    "date": pl.Int64,
    "text": pl.String,
    "author": pl.String,
    "url": pl.String,
    "is_repost": pl.Int64,
    "score": pl.Float64,
}
_CONTENT = [*_GIVEN, "names", "features", "id_key", "author_key", "url_key", "wording_key"]
_NOT_LASTING = re.compile(rf"(?i).{{0,7}}$|row-\d+$|{POST_PREFIX}[0-9a-f]{{12}}$|{ROUNDED_ID.removeprefix('(?i)')}")
"""Ids that another export may not share: short ones, our own, and those that a spreadsheet rounded."""
_MICROSECONDS_FOR_COPIES = DAYS_FOR_COPIES * 86_400_000_000 - 1


def identities(posts: pl.DataFrame) -> Iterator[tuple[list[str], list[str]]]:
    """For each post, the keys to file it under, and the keys under which the same post may have been filed."""
    for id, date, text, author in posts.select("id", pl.col("date").dt.epoch("us"), "text", "author").iter_rows():
        # Without ids, or with those of another export, a post is known by its date, author and text.
        with_id, without_id = (digest(has, str(date), author, text) for has in ("with id", "without id"))
        if _NOT_LASTING.match(id):
            own = [digest(id, text, str(date)), without_id]
            yield own, [*own, with_id, digest(id, text)]
        else:
            own = [digest(id, text), *([digest("in any version", id, str(date), author)] if date else [])]
            yield [*own, with_id], [*own, without_id]


def as_rows(posts: pl.DataFrame) -> Iterator[Row]:
    """What is stored of judged posts."""
    features = np.zeros(len(posts), _FEATURES)
    for name in _FEATURES.names or ():
        features[name] = posts[name].to_numpy().reshape(features[name].shape)
    names = pl.concat_str([pl.col(role).list.join("\t") for role in _NAMES], separator="\n")
    rows = posts.with_columns(pl.col("date").dt.epoch("us")).select(*_GIVEN, names, "wording").iter_rows()
    for (*given, wording), packed in zip(rows, features, strict=True):
        id, _, _, author, url, *_ = given
        yield *given, packed.tobytes(), *(it and digest(it) for it in (id, author, url, wording))


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self) -> int:
        """The number of the last report that was stored. Numbers only grow."""
        return int(self._database.column("SELECT coalesce(max(number), 0) FROM reports")[0])

    def number(self, keys: list[str]) -> int | None:
        return self._first_seen([keys])[0]

    def _first_seen(self, keys: list[list[str]]) -> list[int | None]:
        """For each list of keys, the number that is filed under the first of them that is known."""
        seen = dict(self._database.run(f"SELECT key, report FROM seen WHERE key IN {LISTED}", listed(chain(*keys))))
        return [next((seen[key] for key in own if key in seen), None) for own in keys]

    def numbers(self, posts: pl.DataFrame) -> pl.Series:
        """The number of each post that has come by before."""
        found = self._first_seen([keys for _, keys in identities(posts)]) if self.latest() else [None] * len(posts)
        if self._database.position(HAS_UNQUOTED):
            query = "SELECT min(number) FROM reports WHERE wording_key = ? AND date = ? AND id IS NULL"
            facts = posts.select(judged_wording(pl.col("text")), pl.col("date").dt.epoch("us")).iter_rows()
            found = [
                number or self._database.column(query, digest(wording), date)[0] or number
                for number, (wording, date) in zip(found, facts, strict=True)
            ]
        return pl.Series("number", found, pl.Int64)

    def insert(self, origin: Origin, reports: Iterable[tuple[str, Row, list[str]]]) -> int:
        """Each has its incident, its row and its keys. Returns the number of the first."""
        first, seen = self.latest() + 1, list[tuple[str, int]]()

        def numbered() -> Iterator[Row]:
            for number, (incident, row, keys) in enumerate(reports, first):
                seen.extend((key, number) for key in keys)
                yield number, incident, origin, *row

        self._database.run_for_each(f"INSERT INTO reports VALUES (?, ?, ?{', ?' * len(_CONTENT)})", numbered())
        self._database.run_for_each("INSERT OR IGNORE INTO seen VALUES (?, ?)", sorted(seen))
        return first

    def mark_seen(self, keys: Iterable[str], number: int = SEEN_ONLY) -> None:
        self._database.run_for_each("REPLACE INTO seen VALUES (?, ?)", ((key, number) for key in keys))

    def erase(self, numbers: Iterable[int]) -> None:
        """The rows stay, blank. Removing them would shift their neighbours, and leave copies of those in the file."""
        blanks = ", ".join(f"{column} = NULL" for column in ("incident", *_CONTENT))
        self._database.run(f"UPDATE reports SET {blanks} WHERE number IN {LISTED}", listed(numbers))

    def incident_of_original(self, wording: str, date: int | None, is_repost: bool) -> str | None:
        """If a post is the copy of a stored report, that one's incident."""
        query = "SELECT incident FROM reports WHERE wording_key = ?1 AND {} ORDER BY date DESC LIMIT 1"
        near = f"date BETWEEN ?2 - {_MICROSECONDS_FOR_COPIES} AND ?2 + {_MICROSECONDS_FOR_COPIES}"
        for when in ["date IS ?2" if date is None else near, *["date <= coalesce(?2, date)"] * is_repost]:
            for incident in self._database.column(query.format(when), digest(wording), date):
                return str(incident)
        return None

    def of_incidents(self, ids: Iterable[str]) -> pl.DataFrame:
        return self._frame(f"incident IN {LISTED}", listed(ids))

    def numbers_in(self, incidents: Iterable[str]) -> list[int]:
        query = "SELECT number FROM reports WHERE incident = ?"
        return sorted(number for id in incidents for number in self._database.column(query, id))

    def numbered(self, numbers: Iterable[int]) -> pl.DataFrame:
        return self._frame(f"number IN {LISTED}", listed(numbers))

    def named(self, ids: Iterable[str], authors: Iterable[str] = ()) -> list[Found]:
        """The reports with one of these ids or authors."""
        query = f"SELECT number, incident, id, date FROM reports WHERE id_key IN {LISTED} OR author_key IN {LISTED}"
        return self._database.run(query, listed(map(digest, ids)), listed(map(digest, authors)))

    def worded(self, wordings: Iterable[str]) -> list[Found]:
        query = f"SELECT number, incident, id, date FROM reports WHERE wording_key IN {LISTED}"
        return self._database.run(query, listed(map(digest, wordings)))

    def latest_at(self, url: str) -> list[dict[str, Any]]:
        query = "SELECT author, date, text FROM reports WHERE url_key = ? ORDER BY number DESC LIMIT 3"
        return [dict(zip(("author", "date", "text"), it, strict=True)) for it in self._database.run(query, digest(url))]

    def _frame(self, condition: str, *values: Any) -> pl.DataFrame:
        """Judged posts again, oldest first, with their `number`, `origin`, and incident as `group`."""
        schema = {"number": pl.Int64, "group": pl.String, "origin": pl.String, **_GIVEN}
        query = f"SELECT number, incident, origin, {', '.join(_GIVEN)}, names, features FROM reports WHERE {condition}"
        rows = self._database.run(f"{query} ORDER BY number", *values)
        *columns, names, packed = zip(*rows, strict=True) if rows else [()] * (len(schema) + 2)
        features = np.frombuffer(b"".join(packed), _FEATURES)
        roles = pl.Series(names, dtype=pl.String).str.split("\n").list
        return (
            pl.DataFrame(dict(zip(schema, columns, strict=True)), schema)
            .cast({"date": UTC, "is_repost": pl.Boolean})
            .with_columns(
                *(pl.Series(name, np.ascontiguousarray(features[name])) for name in _FEATURES.names or ()),
                *(
                    roles.get(n).replace("", None).str.split("\t").fill_null([]).alias(it)
                    for n, it in enumerate(_NAMES)
                ),
                wording=judged_wording(pl.col("text")),
            )
        )
