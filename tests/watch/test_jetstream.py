import json
import threading
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from groundswell import GroundswellError
from groundswell.watching.jetstream import REWIND
from groundswell.watching.sifting import sifted
from tests.watch.streams import VICTIMS, Running, attacks

V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
POSTS = attacks()
TIMES = [1_730_000_000_000_000 + 2_000_000 * number for number in range(len(POSTS))]


def event(number, path):
    post = POSTS[number]
    record = {"text": post["text"], "createdAt": post["date"]}
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": f"k{number}", "record": record}
    did = f"did:plc:author{number}"
    if path == V1:
        return compact({"did": did, "time_us": TIMES[number], "kind": "commit", "commit": commit})
    time = datetime.fromtimestamp(TIMES[number] / 1e6, UTC).isoformat()
    return compact({"$type": "message", "payload": {"seq": number + 1, "did": did, "time": time, **commit}})


def compact(value):
    return json.dumps(value, separators=(",", ":"))


class Jetstream:
    """Replays the events from the cursor. Drops the connection after `drop_after` of them, or waits at `end`."""

    def __init__(self):
        self.queries, self.drop_after, self.end, self.extra = [], None, len(POSTS), []
        self.refusal = lambda connection, query: None
        self.server = serve(self._replay, "127.0.0.1", 0, process_request=self._note, close_timeout=0.1)
        self.url = f"ws://127.0.0.1:{self.server.socket.getsockname()[1]}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def _note(self, connection, request):
        self.queries.append({name: value for name, [value] in parse_qs(urlsplit(request.path).query).items()})
        return self.refusal(connection, self.queries[-1])

    def _replay(self, connection):
        cursor, path = int(self.queries[-1].get("cursor", 0)), urlsplit(connection.request.path).path
        numbers = [n for n in range(self.end) if (TIMES[n] if cursor >= 1e15 else n + 1) >= cursor]
        with suppress(ConnectionClosed):
            for message in [*self.extra, *(event(number, path) for number in numbers[: self.drop_after])]:
                connection.send(message)
            if len(numbers) <= (self.drop_after or len(POSTS)):
                connection.recv()


@pytest.fixture
def jetstream():
    started = Jetstream()
    yield started
    started.server.shutdown()


@pytest.mark.parametrize(("path", "drop_after"), [(V1, 6), (V1, 2), (V2, 6)])
def test_a_dropped_connection_resumes_at_the_cursor_and_nothing_counts_twice(watch, jetstream, path, drop_after):
    jetstream.drop_after = drop_after
    with Running(watch(jetstream.url + path)) as running:
        assert running.entities(4) == VICTIMS
    assert jetstream.queries[0] == {"wantedCollections" if path == V1 else "collections": "app.bsky.feed.post"}
    assert int(jetstream.queries[1]["cursor"]) == (TIMES[drop_after - 1] - REWIND if path == V1 else drop_after)
    assert running.watch.counts.reports == 8
    assert running.alerts[0].posts[0].url == "https://bsky.app/profile/did:plc:author2/post/k2"


def test_a_restart_resumes_at_the_saved_cursor_and_not_at_the_one_first_given(watch, jetstream):
    address = f"{jetstream.url}?cursor={TIMES[4]}"
    jetstream.end = 11
    with Running(watch(address)) as running:
        running.until(lambda: running.watch.counts.posts == 7)
    jetstream.end = len(POSTS)
    with Running(watch(address)) as again:
        assert running.entities(1) + again.entities(2) == VICTIMS[1:]
    assert [int(query["cursor"]) for query in jetstream.queries] == [TIMES[4], TIMES[10] - REWIND]


def test_a_sequence_number_that_is_too_old_gives_way_to_a_time(watch, jetstream):
    jetstream.drop_after = 9
    jetstream.refusal = lambda peer, query: peer.respond(400, "CursorTooOld") if query.get("cursor") == "9" else None
    with Running(watch(jetstream.url + V2)) as running:
        assert running.entities(4) == VICTIMS
    assert int(jetstream.queries[2]["cursor"]) == TIMES[8] - REWIND


def test_other_events_are_ignored_and_damaged_ones_counted(watch, jetstream):
    like = event(2, V1).replace("feed.post", "feed.like")
    jetstream.extra = [like, '{"did": "did:plc:a", "time_us": 1, "kind": "identity"}', '{"did": "cut', b"\xff\x00"]
    with Running(watch(jetstream.url)) as running:
        assert running.entities(4) == VICTIMS
    assert (running.watch.counts.posts, running.watch.counts.unreadable) == (len(POSTS), 2)


@pytest.mark.parametrize("path", [V1, V2])
def test_sifting_drops_only_whole_posts_that_have_no_keyword(path):
    soup, report = event(0, path), event(2, path)
    kept = [report, report.replace("DDoS", r"\u0044DoS"), soup[:-9], soup.replace('create"', 'update"'), ""]
    assert sifted("\n".join([soup, *kept]).encode(), ["ddos"]) == ("\n".join(kept).encode(), 1)


def test_only_the_given_address_and_the_given_proxy_are_contacted(watch, jetstream, http_server, monkeypatch):
    unnamed, proxy = http_server(), http_server()
    for name in ("ws_proxy", "http_proxy", "https_proxy"):
        monkeypatch.setenv(name, unnamed.url)
    monkeypatch.setenv("no_proxy", "")

    def redirect(connection, _):
        response = connection.respond(302, "")
        response.headers["Location"] = unnamed.url.replace("http", "ws")
        return response

    with Running(watch(jetstream.url, proxy=proxy.url)) as running:
        assert running.entities(4) == VICTIMS
    jetstream.refusal = redirect
    with pytest.raises(GroundswellError, match="redirect"):
        list(watch(jetstream.url + V2))
    assert (unnamed.requests, proxy.requests) == ([], [jetstream.url.removeprefix("ws://")])
