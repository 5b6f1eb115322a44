"""From posts, as they come, to incidents and alerts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import orjson
import polars as pl

from groundswell.io.live import Arrivals
from groundswell.jobs.events.detection.articles import judged_wording
from groundswell.jobs.events.detection.detector import LEAST_SCORE, EventDetector
from groundswell.jobs.events.incidents.naming import describe
from groundswell.jobs.events.incidents.profiles import Profiles
from groundswell.jobs.events.incidents.watchlist import Watchlist
from groundswell.jobs.events.state.incidents import Facts
from groundswell.jobs.events.state.reports import identities
from groundswell.jobs.events.state.store import Added, Store
from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier
from groundswell.jobs.sentiment.classifier.loading import SHIPPED_MODELS
from groundswell.watching.alerts import Alert, with_sentiment
from groundswell.watching.context import Counts
from groundswell.watching.evidence import Draft, Evidence, Report, Rule, gist, is_checked_at, is_edit
from groundswell.watching.outbox import Channel, Outbox

MOST_IN_MEMORY = 1_000
"""The evidence of other incidents is counted again from their stored reports, when they next have one."""
_MOST_RECENT = 5_000
_SCREENED_AT_A_TIME, _SCORED_AT_A_TIME, _MOST_CHARACTERS = 56_000, 2_000, 4_000


@dataclass(frozen=True)
class Tracker:
    """Decides on each post from the earlier ones alone, so how posts are batched does not change their incidents."""

    detector: EventDetector
    classifier: SentimentClassifier
    keywords: Sequence[str]
    watchlist: Watchlist
    rule: Rule
    channels: Sequence[Channel]
    _counted: dict[str, Evidence] = field(default_factory=dict)
    """By incident, the most recently used last."""
    _recent: dict[int, Report] = field(default_factory=dict)
    """The latest reports by number, since most merges are of recent incidents."""

    def warm_up(self, *, is_live: bool) -> None:
        """Refuse an empty keyword or a damaged model. For a live watch, load what the first alert would wait for."""
        posts = pl.DataFrame({"text": ["A #firstpost", "And a second"], "date": datetime.now(UTC)})
        posts.filter(self.watchlist.is_candidate(pl.col("text"), self.keywords))
        _ = self.detector.network, self.classifier.model in SHIPPED_MODELS or self.classifier.network
        if is_live:
            Profiles.of_posts(self.detector.judge(self.detector.read(posts["text"])).with_columns(posts["date"]))
            self.classifier.predict(posts["text"])

    def resume(self, store: Store) -> None:
        """Take up a state, which `events` may have changed since the last watch."""
        self._counted.clear()
        self._recent.clear()
        with store.database.transaction():
            self._revise_alerts(store)

    def take(self, arrivals: Arrivals, store: Store, counts: Counts) -> Iterator[None]:
        """Apply the deletions, then put the alerts that the posts decide in the outbox. Yields after each part."""
        if store.reports.named(arrivals.deleted_posts, arrivals.deleted_authors):
            with store.database.transaction():
                count, incidents = store.delete(arrivals.deleted_posts, arrivals.deleted_authors)
                self._recent.clear()
                for id in incidents:
                    self._counted.pop(id, None)
                self._revise_alerts(store)
            counts.skipped["deleted"] += count
        candidates = arrivals.posts.filter(self.watchlist.is_candidate(pl.col("text"), self.keywords))
        counts.posts += arrivals.posts.height
        counts.candidates += candidates.height
        counts.skipped.update(arrivals.skipped)
        counts.unreadable += arrivals.damaged
        for part in self._parts(candidates, counts):
            part = part.filter(store.reports.numbers(part).is_null())
            if part.is_empty() or (reports := self._likely_reports(part, counts)).is_empty():
                continue
            # A report is stored together with all that follows from it, or not at all.
            with store.database.transaction():
                for alert in self._alerts(self._drafts(reports, store, counts), store):
                    for channel in self.channels:
                        Outbox(store.database).enqueue(channel, alert.to_json())
            yield

    def _parts(self, posts: pl.DataFrame, counts: Counts) -> Iterator[pl.DataFrame]:
        """The posts that get past the screen, a few at a time."""
        for some in posts.iter_slices(_SCREENED_AT_A_TIME):
            some = some.with_columns(wording=judged_wording(pl.col("text").str.head(_MOST_CHARACTERS)))
            screened = self.detector.screened(some["wording"], self.watchlist.names)
            counts.skipped += Counter({"not English": int((~screened["is_english"]).sum())})
            yield from some.filter(~pl.col("wording").is_in(screened["wording"].implode())).iter_slices(
                _SCORED_AT_A_TIME
            )

    def _likely_reports(self, posts: pl.DataFrame, counts: Counts) -> pl.DataFrame:
        read = self.detector.read(posts["wording"], passed_screen=bool(self.detector.network.screen))
        posts = posts.join(self.detector.judge(read), "wording", maintain_order="left")
        counts.skipped += Counter({"not English": int((~posts["is_english"]).sum())})
        return posts.filter(pl.col("score") >= LEAST_SCORE)

    def _drafts(self, posts: pl.DataFrame, store: Store, counts: Counts) -> list[Draft]:
        """Add the posts to their incidents, and return the drafts of the alerts that they decide."""
        keys, date = list(identities(posts)), pl.col("date")
        posts = posts.with_columns(
            text=pl.col("text").str.head(_MOST_CHARACTERS),
            date=pl.when(date.dt.year().is_between(1, 9999)).then(date).otherwise(datetime.now(UTC)),
        )
        reports, drafts = self._as_reports(posts), []

        def is_correction(row: int) -> bool:
            url = reports[row]["url"]
            return bool(url) and any(is_edit(earlier, reports[row]) for earlier in store.reports.latest_at(url))

        for added in store.add_in_turn(posts, keys, is_correction):
            facts = store.incidents.facts([added.incident])[added.incident]
            counts.reports += facts.is_real
            report = self._recent[added.number] = reports[added.row] | {"number": added.number, "origin": "watch"}
            self._recent.pop(added.number - _MOST_RECENT, None)
            evidence = self._remembered(added, facts, store)
            may_alert = facts.is_real and not facts.is_dismissed
            if may_alert and facts.alerted_at is not None:
                may_alert = is_checked_at(store.incidents.size(added.incident))
            if may_alert and not evidence:
                evidence = self._recounted(added.incident, facts, store, added.number)
            if not evidence:
                continue
            self._remember(evidence)
            if evidence.add(report) and may_alert and (kind := evidence.due(self.rule)):
                evidence.alerted()
                store.incidents.update(added.incident, alerts=facts.alerts + 1, alerted_at=added.number)
                drafts.append(evidence.draft(f"{added.incident}-{facts.alerts + 1}", kind, facts))
        return drafts

    def _as_reports(self, posts: pl.DataFrame) -> list[Report]:
        watched = self.watchlist.find(posts["text"], posts["victims"])["row"]
        return posts.select(
            pl.selectors.by_name("number", "origin", "id", "text", "author", "url", "score", require_all=False),
            "is_repost",
            date=pl.col("date").dt.epoch("us"),
            gist=gist(pl.col("wording")),
            is_named=pl.col("victims").list.len() > 0,
            is_watched=pl.int_range(pl.len(), dtype=pl.UInt32).is_in(watched.implode()),
        ).to_dicts()

    def _reports(self, numbers: Sequence[int], store: Store) -> list[Report]:
        older = [number for number in numbers if number not in self._recent]
        read = {it["number"]: it for it in self._as_reports(store.reports.numbered(older))} if older else {}
        return [self._recent.get(number) or read[number] for number in numbers]

    def _remembered(self, added: Added, facts: Facts, store: Store) -> Evidence | None:
        """Take the count of its incident's earlier reports out of memory, unless a merge calls for a new one."""
        known, *_ = [self._counted.pop(id, None) for id in (added.incident, *added.absorbed)]
        if not added.absorbed:
            return Evidence(added.incident) if added.is_first else known
        # One that has yet to alert is looked at for every post, so a whole recount at each merge would be quadratic.
        if known and facts.alerted_at is None and not facts.carried:
            return known.with_merged(self._reports(added.moved, store), self.rule)
        return None

    def _remember(self, evidence: Evidence) -> None:
        self._counted[evidence.id] = evidence
        if len(self._counted) > MOST_IN_MEMORY:
            del self._counted[next(iter(self._counted))]

    def _recounted(self, id: str, facts: Facts, store: Store, but: int = 0) -> Evidence:
        evidence = Evidence(id, **orjson.loads(facts.carried or "{}"))
        voices, evidence.voices = evidence.voices, set()
        for report in self._reports([it for it in store.reports.numbers_in([id]) if it != but], store):
            evidence.add(report)
            # What `events` has listed is no news, any more than what a watch has sent.
            is_listed = report["origin"] == "events" and evidence.is_established(self.rule)
            if is_listed or report["number"] <= (facts.alerted_at or 0):
                evidence.alerted()
        evidence.voices.update(voices)
        evidence.is_known |= facts.alerted_at is not None
        return evidence

    def _revise_alerts(self, store: Store) -> None:
        """Waiting alerts that counted a deleted report become one, on the incident as it stands, or are withdrawn."""
        outbox, revised = Outbox(store.database), set[tuple[str, Channel]]()
        for number, channel, line in outbox.emptied():
            alert = Alert.from_json(line)
            id = store.incidents.leads([alert.incident])[alert.incident]
            evidence = self._recounted(id, facts := store.incidents.facts([id])[id], store)
            holds = evidence.is_established(self.rule) and (alert.kind == "new" or evidence.evidence >= alert.evidence)
            if holds and (id, channel) not in revised:
                revised.add((id, channel))
                outbox.replace(number, self._alerts([evidence.draft(alert.id, alert.kind, facts)], store)[0].to_json())
                continue
            outbox.remove([number])
            if alert.kind == "new" and not holds:
                store.incidents.update(id, alerted_at=None)
                self._counted.pop(id, None)

    def _alerts(self, drafts: Sequence[Draft], store: Store) -> list[Alert]:
        """Name each incident from the reports that it had when the alert was decided."""
        if not drafts:
            return []
        used = pl.DataFrame({"number": [draft.reports for draft in drafts]}).with_row_index("group").explode("number")
        reports = used.join(store.reports.numbered(used["number"]).drop("group"), "number", maintain_order="left")
        names = describe(reports).select("group", "entity", "name", "attacker", incident_kind="kind")
        names = names.join(self.watchlist.flags(reports, names), "group", "left")
        found: dict[int, dict[str, Any]] = names.rows_by_key("group", named=True, unique=True)
        return with_sentiment([found[number] | draft.fields for number, draft in enumerate(drafts)], self.classifier)
