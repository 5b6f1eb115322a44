import json
import os
import subprocess
import sys

import polars as pl

from tests.watch.streams import attack, lines, post

NAMES = [start + end for start in ("Nor", "Bright", "Alder", "Tama") for end in ("bank", "mail", "tel", "host")]


def command(source, state):
    return [sys.executable, "-m", "groundswell", "watch", str(source), "--state", str(state), "--keyword", "ddos"]


def test_killing_it_at_any_stage_loses_no_alert_and_changes_none(watch, http_server, tmp_path):
    posts = [it for number, name in enumerate(NAMES) for it in attack(name, 5, 500 * number)]
    expected = {alert.id: alert.to_json() for alert in watch(pl.DataFrame(posts), state=tmp_path / "whole.db")}
    path, hook = tmp_path / "posts.jsonl", http_server()
    options = {"env": os.environ | {"GROUNDSWELL_WEBHOOK": hook.url}, "stdout": subprocess.PIPE, "text": True}
    other = [post(f"other-{number}", "Soup") for number in range(1000)]
    printed = []
    # Killed once with alerts in the outbox, and once in the middle of a request to the webhook.
    for end, in_request in ((33, False), (61, True)):
        path.write_bytes(b"".join(lines([it, *other[:300]]) for it in posts[:end]))
        with subprocess.Popen(command(path, tmp_path / "state.db"), **options) as process:
            if in_request:
                hook.answer = lambda _, process=process: process.kill()
            else:
                printed.append(process.stdout.readline())
                process.kill()
            printed += process.stdout.readlines()
    hook.answer = lambda _: (200, {}, b"ok")
    path.write_bytes(b"".join(lines([it, *other[:300]]) for it in posts))
    printed += [alert.to_json() + "\n" for alert in watch(path, once=True, webhook=hook.url)]
    assert {line[:-1] for line in printed if line.endswith("\n")} == set(expected.values())
    posted = [request.headers["Idempotency-Key"] for request in hook.requests]
    assert set(posted) == set(expected)
    assert len(posted) > len(expected) >= len(NAMES)


def test_standard_output_holds_only_alerts_and_the_counts_go_aside(tmp_path):
    posts = attack("Norbank")
    posts[0]["text"] += " \x1b[2J\x9b"
    data = b"damaged\n" + lines(posts)
    done = subprocess.run(command("-", tmp_path / "state.db"), input=data, capture_output=True, check=True)
    [alert] = map(json.loads, done.stdout.decode("ascii").splitlines())
    assert [it["text"] for it in alert["posts"]] == [it["text"] for it in posts]
    assert done.stderr.decode().splitlines()[-1] == "Posts: 2, candidates: 2, reports: 2, alerts: 1, damaged lines: 1."
