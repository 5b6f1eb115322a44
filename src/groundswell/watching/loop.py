"""The loop between sources and sinks, and the function that sets it up."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from groundswell import io
from groundswell.errors import GroundswellError, options_or_default
from groundswell.jobs.events.detection.detector import EventDetector
from groundswell.jobs.events.detection.keywords import as_keywords
from groundswell.jobs.events.incidents.watchlist import Watchlist
from groundswell.jobs.events.state.database import Database
from groundswell.jobs.events.state.opening import open_store
from groundswell.jobs.events.state.store import Store
from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier
from groundswell.models.device import Device
from groundswell.watching.alerts import Alert
from groundswell.watching.context import Context, Counts
from groundswell.watching.evidence import Rule
from groundswell.watching.inbox import Inbox
from groundswell.watching.outbox import Outbox
from groundswell.watching.sinks.webhook import Webhook, WebhookFormat
from groundswell.watching.sources import open_sources
from groundswell.watching.sources.base import Source
from groundswell.watching.tracker import Tracker
from groundswell.watching.web import Address

_SAVE_EVERY, _REPORT_EVERY = 1.0, 600.0


def watch(
    *sources: io.Source,
    state: str | Path,
    model: str | Path | None = None,
    keywords: str | Sequence[str] = (),
    watchlist: io.Source | None = None,
    evidence: int = 2,
    growth: float = 2.0,
    sentiment_model: str | Path = "balanced",
    webhook: str | None = None,
    webhook_format: WebhookFormat = "slack",
    proxy: str | None = None,
    every: float = 60.0,
    once: bool = False,
    read: io.ReadOptions | None = None,
    device: Device = "auto",
    notify: Callable[[str], None] = lambda line: None,
) -> "Watch":
    """Follow live sources, and give an alert when an incident has enough evidence and when it grows sharply.

    A source is `-`, a file, the address of a feed or of Jetstream, or posts to replay. `model` is the folder that
    `events` saved, and brings its keywords. Iterate over the result to run it. `webhook_format` is "slack" or
    "json". `notify` is told of retries and damaged lines, from any thread.
    """
    if not 0 < every <= 7 * 86_400:
        raise GroundswellError("Set `every` to a number of seconds, above 0 and up to a week.")
    if webhook_format not in get_args(WebhookFormat):
        raise GroundswellError("Set `webhook_format` to slack or json.")
    rule, state = Rule(evidence, growth), Path(state).expanduser()
    hook = None if webhook is None else Address.checked(webhook, "the webhook", "https", "http")
    through = None if proxy is None else Address.checked(proxy, "the proxy", "http")
    detector = EventDetector(model, keywords=keywords, device=device)
    keywords = as_keywords(keywords) or detector.network.keywords
    read = options_or_default("read", read, io.ReadOptions)
    names = Watchlist.read(watchlist, io.ReadOptions(encoding=read.encoding))
    context = Context(read, keywords, once, every, through, notify, names)
    open_sources(sources, context)  # So that a wrong one is refused now, and not at the first iteration.
    classifier = SentimentClassifier(sentiment_model, device=device)
    tracker = Tracker(detector, classifier, keywords, names, rule, ("output", "webhook") if hook else ("output",))
    tracker.warm_up(is_live=not once)
    return Watch(sources, state, tracker, (hook, webhook_format) if hook else None, context)


class Watch:
    """Iterating reads the sources and yields alerts, until every source has ended.

    An alert counts as delivered once the next is asked for. One that was not comes again at the next start.
    """

    def __init__(
        self,
        sources: Sequence[io.Source],
        state: Path,
        tracker: Tracker,
        webhook: tuple[Address, WebhookFormat] | None,
        context: Context,
    ) -> None:
        self._sources, self._state, self._tracker, self._webhook = sources, state, tracker, webhook
        self._context = context

    @property
    def counts(self) -> Counts:
        """What has been read so far."""
        return self._context.counts

    def stop(self) -> None:
        """End the iteration soon. Any thread may call this."""
        self._context.stop.set()

    def __iter__(self) -> Iterator[Alert]:
        context = self._context
        inbox, sources = Inbox(context.stop), open_sources(self._sources, context)
        with open_store(self._state, self._tracker.detector.device) as store:
            outbox = Outbox(store.database)
            self._tracker.resume(store)
            webhook, sender = self._webhook and Webhook(*self._webhook, outbox, context), None
            try:
                self._start(sources, store.database)
                for _ in self._read(sources, inbox, store):
                    sender = sender or (webhook and inbox.start(webhook.run))
                    yield from self._undelivered(outbox)
                self._explain_silence(sources)
                if webhook:
                    webhook.finish()
                if errors := [source.error for source in sources if source.error]:
                    raise GroundswellError(" ".join(errors))
            finally:
                self.stop()
                self._context = replace(context, stop=threading.Event())
                if sender:
                    sender.join(2)

    def _start(self, sources: Sequence[Source], state: Database) -> None:
        """Give the sources their saved positions, and say what is watched."""
        keywords, notify = list(self._context.keywords), self._context.notify
        for source in sources:
            source.position = state.position(source.key) if source.key else None
        notify(f"Watching {', '.join(source.name for source in sources)} for {_any_of(keywords)}.")
        earlier = state.position("keywords")
        if earlier and (not keywords or set(keywords) - set(earlier)) and any(it.position for it in sources):
            notify(
                f"This state was last used for {_any_of(earlier)}, and the posts read then are not read again. "
                "To search those too, give `state` a new file name."
            )
        state.save_position("keywords", keywords)
        if not self._webhook and (left := Outbox(state).count_waiting("webhook")):
            notify(f"The webhook has yet to get {left:,} of the alerts. Give `webhook` to send them.")

    def _read(self, sources: Sequence[Source], inbox: Inbox, store: Store) -> Iterator[None]:
        """Track all that the sources give. Yields whenever the alerts in the outbox may be delivered."""
        positions, stop = _Positions(store.database), self._context.stop
        inbox.listen(sources)
        reported, may_deliver = time.monotonic(), not any(source.backlog_seconds for source in sources)
        while not stop.is_set() and (taken := inbox.take(0.2)) is not None:
            for source, blocks in taken.items():
                for arrivals in source.parse(blocks):
                    for _ in self._tracker.take(arrivals, store, self.counts):
                        if may_deliver:
                            yield
                        if stop.is_set() and not source.key:  # A replay is one long batch.
                            return
                    positions.note(source)
            positions.save(_SAVE_EVERY)
            if may_deliver := inbox.is_caught_up:
                yield
            if time.monotonic() - reported > _REPORT_EVERY:
                reported = time.monotonic()
                self._context.notify(str(self.counts))
                self._explain_silence(sources)
        positions.save()
        if inbox.is_caught_up:
            yield

    def _undelivered(self, outbox: Outbox) -> Iterator[Alert]:
        while waiting := outbox.waiting("output"):
            delivered = []
            try:
                for number, line in waiting:
                    self.counts.alerts += 1
                    yield Alert.from_json(line)
                    delivered.append(number)
            finally:
                outbox.remove(delivered)

    def _explain_silence(self, sources: Sequence[Source]) -> None:
        """If no post has got as far as the model, say why."""
        counts, notify = self.counts, self._context.notify
        if counts.candidates:
            return
        if counts.skipped["private"]:
            notify("Private posts were left out. To read them, add `include_private`.")
        if counts.posts:
            notify(f"No post has a word that starts with {_any_of(self._context.keywords)}. Check `keywords`.")
        elif not counts.skipped.total() and not counts.unreadable and any(it.position for it in sources):
            notify("No new posts have come. To read the earlier ones again, give `state` a new file name.")


def _any_of(keywords: Sequence[str]) -> str:
    return " or ".join(keywords) or "any incident"


class _Positions:
    """Saves the sources' positions now and then. Reading the last second again is harmless, as reports count once."""

    def __init__(self, state: Database) -> None:
        self._state, self._saved_at = state, 0.0
        self._unsaved: dict[str, object] = {}
        self._begun: set[str] = set()

    def note(self, source: Source) -> None:
        if source.key and source.position is not None:
            self._unsaved[source.key] = source.position
            if source.key not in self._begun:
                self._begun.add(source.key)
                self.save()

    def save(self, older_than: float = 0) -> None:
        if self._unsaved and time.monotonic() - self._saved_at >= older_than:
            with self._state.transaction():
                for key, position in self._unsaved.items():
                    self._state.save_position(key, position)
            self._unsaved, self._saved_at = {}, time.monotonic()
