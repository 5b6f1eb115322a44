"""The stored incidents. New posts are clustered with their neighbours alone, so the store's size does not matter."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson

from groundswell.jobs.events.incidents.clustering import cluster, is_real, merge
from groundswell.jobs.events.incidents.ids import incident_id
from groundswell.jobs.events.incidents.index import LONGEST_SILENCE, index_keys
from groundswell.jobs.events.incidents.profiles import Incident, Positions, Profiles
from groundswell.jobs.events.incidents.similarity import chance_of_same
from groundswell.jobs.events.state.database import LISTED, Database, listed
from groundswell.progress import Progress, silent

_MOST_UNPACKED = 2_048
_NEIGHBOURS = 2
"""For each of its keys, a post is compared with this many incidents that ended before it, and as many after."""
_BEFORE = f"last BETWEEN ?2 - {LONGEST_SILENCE} AND ?2 ORDER BY last DESC LIMIT {_NEIGHBOURS}"
_AFTER = f"last > ?2 ORDER BY last LIMIT {_NEIGHBOURS}"
_NEAREST = " UNION ".join(
    "SELECT near.incident FROM json_each(?1) AS keys CROSS JOIN neighbours AS near WHERE near.key = keys.value AND "
    f"(near.last, near.incident) IN (SELECT last, incident FROM neighbours WHERE key = keys.value AND {it})"
    for it in (_BEFORE, _AFTER)
)


@dataclass(frozen=True)
class Placement:
    """Some new posts and stored incidents that are one."""

    rows: list[int]
    ids: list[str]
    """The first keeps its id."""
    profile: Incident


class _Stored(NamedTuple):
    profile: Incident
    keys: frozenset[int]


@dataclass(frozen=True)
class Facts:
    """What is stored of an incident besides its reports and profile."""

    is_real: bool
    is_corrected: bool
    is_dismissed: bool
    name: str | None
    kind: str | None
    """These two are the user's."""
    alerts: int
    alerted_at: int | None
    """The number of the report that decided the last alert. None if there is none, or deletions withdrew it."""
    carried: str | None
    """As JSON, the counts of the reports that a state of format 1 had let go."""
    exported: str | None
    """As JSON, the name and dates of its last export."""


class Incidents:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unpacked: dict[bytes, _Stored] = {}
        """The latest profiles that were read or saved. They go by their content, so none can be out of date."""

    def facts(self, ids: Iterable[str]) -> dict[str, Facts]:
        query = f"SELECT id, {', '.join(Facts.__dataclass_fields__)} FROM incidents WHERE id IN {LISTED}"
        return {id: Facts(*facts) for id, *facts in self._database.run(query, listed(ids))}

    def size(self, id: str) -> int:
        """How many posts it has, copies aside."""
        return sum(profile.posts for profile in self._profiles([id]).values())

    def update(self, id: str, **facts: Any) -> None:
        settings = ", ".join(f"{name} = ?" for name in facts)
        self._database.run(f"UPDATE incidents SET {settings} WHERE id = ?", *facts.values(), id)

    def leads(self, ids: Iterable[str]) -> dict[str, str]:
        """For those of the ids that were ever given out, the incident that each now stands for."""
        query = f"SELECT id, coalesce(leads_to, id) FROM incidents WHERE id IN {LISTED}"
        return dict(self._database.run(query, listed(ids)))

    def start(self, id: str) -> str:
        """Add an incident under this id or, if another once had it, under one that follows from it."""
        while self._database.run("SELECT 1 FROM incidents WHERE id = ?", id):
            id = incident_id(id)
        self._database.run("INSERT INTO incidents (id) VALUES (?)", id)
        return id

    def place(self, new: Profiles, progress: Progress = silent) -> Iterator[Placement]:
        """Where the new posts belong. They may also show that stored incidents are one. Nothing is saved."""
        any_held = self._database.run("SELECT 1 FROM neighbours LIMIT 1")
        posts = [new.incident(row) for row in range(len(new))] if any_held else []
        if held := self._neighbours(posts):
            new = Profiles.of_incidents([*held.values(), *posts])
        groups, merged = cluster(new, progress=progress)
        return self._placements(held, new, groups, merged)

    def place_one(self, post: Incident) -> Placement:
        """The same for one post, which is compared with each of its neighbours."""
        if not (held := self._neighbours([post])):
            return Placement([0], [], post)
        both = Profiles.of_incidents([*held.values(), post])
        groups, merged = merge(both, np.array([range(len(held)), [len(held)] * len(held)]))
        if len(merged) == len(both):
            return Placement([0], [], post)
        return next(it for it in self._placements(held, both, groups, merged) if it.rows)

    def _neighbours(self, posts: Sequence[Incident]) -> dict[str, Incident]:
        found = (self._database.column(_NEAREST, listed(_keys(post)), post.first) for post in posts)
        return self._profiles(set(chain.from_iterable(found)))

    def _profiles(self, ids: Iterable[str]) -> dict[str, Incident]:
        query = f"SELECT id, profile FROM incidents WHERE id IN {LISTED} AND profile NOT NULL ORDER BY id"
        return {id: self._unpack(it).profile for id, it in self._database.run(query, listed(ids))}

    def _unpack(self, packed: bytes, profile: Incident | None = None) -> _Stored:
        """`profile` is what was packed, if the caller has it."""
        if not (stored := self._unpacked.pop(packed, None)):
            profile = profile or Incident(**orjson.loads(zlib.decompress(packed)))
            stored = _Stored(profile, _keys(profile))
            if len(self._unpacked) >= _MOST_UNPACKED:
                del self._unpacked[next(iter(self._unpacked))]
        self._unpacked[packed] = stored
        return stored

    def _placements(
        self, held: dict[str, Incident], both: Profiles, groups: Positions, merged: Profiles
    ) -> Iterator[Placement]:
        """`both` has the held incidents, then the new posts."""
        ids = list(held)
        members: dict[int, list[int]] = {}
        for row, group in enumerate(groups.tolist()):
            members.setdefault(group, []).append(row)
        for group, rows in members.items():
            olds, news = [row for row in rows if row < len(ids)], [row for row in rows if row >= len(ids)]
            own = [ids[row] for row in olds]
            facts = self.facts(own) if len(own) > 1 else {}
            if sum(it.is_corrected + it.is_dismissed for it in facts.values()) > 1:
                yield from _kept_apart(ids, both, olds, news)
            elif news or facts:
                if facts:
                    own.sort(key=lambda id, facts=facts: _seniority(facts[id], held[id]), reverse=True)  # type: ignore[misc]
                yield Placement([row - len(ids) for row in news], own, merged.incident(group))

    def settle(self, placement: Placement, id_if_new: str) -> str:
        """Save a placement, and return its incident's id."""
        id, *others = placement.ids or [self.start(id_if_new)]
        for other in others:
            self.absorb(other, id)
        self.save(id, placement.profile)
        return id

    def absorb(self, old: str, id: str) -> None:
        """From now on the old id leads to `id`, which is known to whoever had an alert on either."""
        self._database.run("UPDATE reports SET incident = ? WHERE incident = ?", id, old)
        self._database.run("UPDATE incidents SET leads_to = ?1 WHERE leads_to = ?2 OR id = ?2", id, old)
        latest = "SELECT max(alerted_at) FROM incidents WHERE id IN (?1, ?2)"
        self._database.run(f"UPDATE incidents SET alerted_at = ({latest}) WHERE id = ?1", id, old)
        self.save(old, None)

    def save(self, id: str, profile: Incident | None) -> None:
        """With None, the incident has no reports left."""
        saved = self._database.column("SELECT profile FROM incidents WHERE id = ? AND profile NOT NULL", id)
        for old, keys in map(self._unpack, saved):
            gone = [(key, old.last, id) for key in keys]
            self._database.run_for_each("DELETE FROM neighbours WHERE key = ? AND last = ? AND incident = ?", gone)
        if profile is None:
            self.update(id, profile=None, is_real=False)
            return
        packed, real = zlib.compress(orjson.dumps(profile), 1), bool(is_real(np.array(profile.totals)))
        vouched_for = "SELECT 1 FROM reports WHERE incident = ? AND score = 1 LIMIT 1"
        self.update(id, profile=packed, last=profile.last, is_real=real or bool(self._database.run(vouched_for, id)))
        places = [(key, profile.last, id) for key in self._unpack(packed, profile).keys]
        self._database.run_for_each("INSERT INTO neighbours VALUES (?, ?, ?)", places)


def _keys(profile: Incident) -> frozenset[int]:
    return frozenset(zlib.crc32(key.encode()) for key in index_keys(profile))


def _seniority(facts: Facts, profile: Incident) -> tuple[float, ...]:
    """Of two ids, the one that the user is likelier to know lives on."""
    return facts.is_corrected, bool(facts.exported or facts.alerts), facts.is_real, profile.posts, -profile.first


def _kept_apart(ids: list[str], both: Profiles, olds: list[int], news: list[int]) -> Iterator[Placement]:
    """Where a merge would undo a correction, each new post joins the incident that it is most like."""
    if not news:
        return
    pairs = np.stack([np.repeat(olds, len(news)), np.tile(news, len(olds))])
    likest = chance_of_same(both, pairs).reshape(len(olds), -1).argmax(axis=0)
    for place in np.unique(likest).tolist():
        rows = np.array(news)[likest == place]
        together = both.take(np.append(rows, olds[place])).merged(np.zeros(len(rows) + 1, np.int64))
        yield Placement((rows - len(ids)).tolist(), [ids[olds[place]]], together.incident(0))
