"""All that changes a state: adding reports, deleting them, and the user's corrections. The caller owns transactions."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

import orjson
import polars as pl

from groundswell.jobs.events.incidents import corrections as correcting
from groundswell.jobs.events.incidents.corrections import Correction
from groundswell.jobs.events.incidents.grouping import with_copies
from groundswell.jobs.events.incidents.ids import content_id, content_ids, digest
from groundswell.jobs.events.incidents.profiles import Profiles
from groundswell.jobs.events.state.database import LISTED, Database, listed
from groundswell.jobs.events.state.incidents import Incidents
from groundswell.jobs.events.state.reports import Found, Reports, as_rows, identities
from groundswell.progress import Progress, silent
from groundswell.text.matching import find_names

Post = dict[str, Any]


@dataclass(frozen=True)
class Added:
    row: int
    number: int
    incident: str
    is_first: bool
    """Whether it started its incident."""
    absorbed: Sequence[str]
    """The incidents that it showed to be this one."""
    moved: Sequence[int]
    """The numbers of their reports."""


class Store:
    """The posts that it takes are judged: they have the columns of `EventDetector.judge`."""

    def __init__(self, database: Database) -> None:
        self.database, self.reports, self.incidents = database, Reports(database), Incidents(database)

    def add(self, posts: pl.DataFrame, progress: Progress = silent) -> None:
        """Group the posts that are new, all together. In an empty store they get the incidents that `group` gives."""
        posts = with_copies(posts.filter(self.reports.numbers(posts).is_null()))
        originals = posts.with_row_index("place").filter(~pl.col("is_copy"))
        ids: dict[int, str] = {}
        if self.reports.latest():
            facts = originals.select("place", "wording", pl.col("date").dt.epoch("us"), "is_repost").iter_rows()
            ids = {place: id for place, *post in facts if (id := self.reports.incident_of_original(*post))}
        originals = originals.filter(~pl.col("place").is_in(list(ids))).sort("date", maintain_order=True)
        if len(originals):
            placements = list(self.incidents.place(Profiles.of_posts(originals), progress))
            numbers = {row: number for number, placement in enumerate(placements) for row in placement.rows}
            originals = originals.with_columns(group=pl.Series([numbers[row] for row in range(len(originals))]))
            fresh, places = dict(content_ids(originals).iter_rows()), originals["place"].to_list()
            for number, placement in enumerate(placements):
                progress("Storing incidents", number, len(placements))
                id = self.incidents.settle(placement, fresh.get(number, ""))
                ids |= dict.fromkeys((places[row] for row in placement.rows), id)
        leads = self.incidents.leads(set(ids.values()))
        group = pl.Series([leads.get(ids.get(place, "")) for place in range(len(posts))], dtype=pl.String)
        self._insert(posts.with_columns(group=group.forward_fill()).sort("date", "row", nulls_last=True))

    def _insert(self, posts: pl.DataFrame) -> None:
        keys = (own for own, _ in identities(posts))
        self.reports.insert("events", zip(posts["group"], as_rows(posts), keys, strict=True))
        vouched_for = listed(posts.filter(pl.col("score") == 1)["group"].unique())
        self.database.run(f"UPDATE incidents SET is_real = 1 WHERE id IN {LISTED}", vouched_for)

    def add_in_turn(
        self, posts: pl.DataFrame, keys: Sequence[tuple[list[str], list[str]]], is_repeat: Callable[[int], bool]
    ) -> Iterator[Added]:
        """Place each post by the earlier ones alone, so that it does not matter how a stream is cut into batches.

        `keys` are their `identities`. `is_repeat` may say of a row that it only repeats a stored report.
        """
        profiles = Profiles.of_posts(posts)
        facts = posts.select("wording", pl.col("date").dt.epoch("us"), "is_repost").rows()
        for row, (content, (own, sought), (wording, date, is_repost)) in enumerate(
            zip(as_rows(posts), keys, facts, strict=True)
        ):
            if self.reports.number(sought) is not None:
                continue
            if is_repeat(row):
                self.reports.mark_seen(own)
                continue
            if id := self.reports.incident_of_original(wording, date, is_repost):
                held, moved = [id], []
            else:
                placement = self.incidents.place_one(profiles.incident(row))
                held, moved = placement.ids, self.reports.numbers_in(placement.ids[1:])
                id = self.incidents.settle(placement, content_id(wording, date))
            yield Added(row, self.reports.insert("watch", [(id, content, own)]), id, not held, held[1:], moved)

    def delete(self, posts: Collection[str], authors: Collection[str]) -> tuple[int, set[str]]:
        """Erase the reports with these ids or authors. Returns their count, and the incidents that they were in."""
        return self._erase(self.reports.named(posts, authors))

    def answer(self, answers: pl.DataFrame) -> None:
        """The user's `label` for a `wording` holds for the stored reports too."""
        self._erase(self.reports.worded(answers.filter(pl.col("label") == 0)["wording"]))
        found = self.reports.worded(answers.filter(pl.col("label") == 1)["wording"])
        self.database.run(f"UPDATE reports SET score = 1 WHERE number IN {LISTED}", listed(it[0] for it in found))
        self.rebuild({it[1] for it in found})

    def _erase(self, found: list[Found]) -> tuple[int, set[str]]:
        if not found:
            return 0, set()
        numbers, incidents, ids, dates = zip(*found, strict=True)
        self.reports.erase(numbers)
        remaining = self.rebuild(set(incidents))
        for id, facts in self.incidents.facts(set(incidents)).items():
            exported = orjson.loads(facts.exported or "{}")
            if exported.get("name") and find_names(remaining.filter(group=id)["text"], [exported["name"]]).is_empty():
                self.incidents.update(id, exported=orjson.dumps(exported | {"name": None}).decode())
        self._blank_alerts(set(ids), list(zip(incidents, dates, strict=True)))
        return len(found), set(incidents)

    def _blank_alerts(self, posts: set[str], deleted: list[tuple[str, int | None]]) -> None:
        """Empty the waiting alerts that quote or count a deleted report. A watch rewrites or withdraws those."""
        for number, line in self.database.run("SELECT number, alert FROM outbox"):
            alert = orjson.loads(line)
            id = self.incidents.leads([alert["incident"]]).get(alert["incident"])
            decided = round(datetime.fromisoformat(alert["date"]).timestamp() * 1e6)
            counts_one = any(incident == id and (date or 0) <= decided for incident, date in deleted)
            if counts_one or not posts.isdisjoint(post["id"] for post in alert["posts"]):
                blank = orjson.dumps(alert | dict.fromkeys(("name", "entity", "attacker")) | {"posts": []})
                self.database.run("UPDATE outbox SET alert = ? WHERE number = ?", blank.decode(), number)

    def rebuild(self, ids: Collection[str]) -> pl.DataFrame:
        """Work out these incidents' profiles from their reports, and return those."""
        reports = self.reports.of_incidents(ids)
        for id in sorted(set(ids) - set(reports["group"])):
            self.incidents.save(id, None)
        if len(reports):
            originals = with_copies(reports.with_row_index("row"), "group").filter(~pl.col("is_copy"))
            merged = Profiles.of_posts(originals).merged(originals["group"].rle_id().cast(pl.Int64).to_numpy())
            for row, id in enumerate(originals["group"].unique(maintain_order=True)):
                self.incidents.save(id, merged.incident(row))
        return reports

    def correct(self, corrections: Sequence[Correction], spare: pl.DataFrame | None = None) -> None:
        """Apply and keep the corrections. `spare` has the posts that they name, but that are not reports.

        Without `spare`, corrections that name something unknown are passed over, since posts may yet bring it.
        """
        named = self.reports.named(correcting.moved_posts(corrections))
        done = set(self.database.column("SELECT key FROM moves"))
        # A post goes to a new incident only once, and one that was moved may since have been deleted.
        present = {id for _, _, id, _ in named}
        corrections = [
            it for it in corrections if _key(it) not in done or (it.incident != correcting.NEW and it.post in present)
        ]
        if not corrections:
            return
        moves = [it for it in corrections if it.action == "move"]
        leads = self.incidents.leads([*(id for it in corrections for id in it.ids), *map(correcting.new_id, moves)])
        before = self.reports.of_incidents({incident for _, incident, _, _ in named})
        if spare is None:
            posts = correcting.posts_by_id(before, corrections)
            corrections = [it for it in corrections if not correcting.unknown(it, leads, posts)]
            moves = [it for it in corrections if it.action == "move"]
        else:
            before = pl.concat([before, spare.filter(self.reports.numbers(spare).is_null())], how="diagonal_relaxed")
        corrected = correcting.apply(corrections, before, leads)

        self.database.run_for_each("INSERT OR IGNORE INTO moves VALUES (?)", ([_key(it)] for it in moves))
        self.database.run_for_each("INSERT OR IGNORE INTO incidents (id) VALUES (?)", ([id] for id in corrected.edits))
        for old, id in corrected.merged.items():
            self.incidents.absorb(old, id)
        for id, edits in corrected.edits.items():
            self.incidents.update(id, is_corrected=True, **edits)
        after = corrected.reports.with_columns(was=before["group"].replace(corrected.merged))
        moved = after.filter(pl.col("group").ne_missing(pl.col("was")) | (pl.col("score") != before["score"]))
        places = moved.drop_nulls("was").select("group", "number").iter_rows()
        self.database.run_for_each("UPDATE reports SET incident = ?, score = 1 WHERE number = ?", places)
        self._insert(moved.filter(pl.col("was").is_null()))
        self.rebuild({*corrected.merged.values(), *moved["group"], *moved["was"].drop_nulls()})
        dismissed = listed(id for id, edits in corrected.edits.items() if edits.get("is_dismissed"))
        self.database.run(f"DELETE FROM outbox WHERE json_extract(alert, '$.incident') IN {LISTED}", dismissed)


def _key(correction: Correction) -> str:
    return digest(*astuple(correction))
