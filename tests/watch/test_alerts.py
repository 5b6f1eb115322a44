import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundswell
from groundswell import GroundswellError
from groundswell.jobs.events.state.incidents import Incidents, Placement
from groundswell.watching import tracker
from groundswell.watching.alerts import Alert
from groundswell.watching.evidence import Evidence, Rule
from tests.watch.streams import REPORTS, START, VICTIMS, attack, attacks, post

HEADLINE = REPORTS[0].format("Norbank")


def test_each_incident_alerts_once_with_its_entity_posts_and_their_sentiment(watch):
    running = watch(pl.DataFrame(attacks(3)))
    alerts = list(running)
    assert [(alert.kind, alert.entity, alert.evidence) for alert in alerts] == [("new", name, 2) for name in VICTIMS]
    first = alerts[0]
    assert [(it.id, it.text) for it in first.posts] == [(it["id"], it["text"]) for it in attack("Norbank", 2, 0)]
    assert (first.first_seen, first.date) == (START, first.posts[1].date)
    felt = groundswell.sentiment([it.text for it in first.posts]).posts
    assert [it.sentiment for it in first.posts] == felt["label"].to_list()
    assert first.sentiment["negative"] == pytest.approx(felt["negative"].mean(), abs=1e-3)
    assert Alert.from_json(first.to_json()) == first
    assert {"id", "incident", "entity", "posts"} <= json.loads(first.to_json()).keys()
    assert (running.counts.posts, running.counts.candidates, running.counts.reports) == (20, 16, 12)


def test_a_saved_model_brings_its_keywords_and_scores_as_in_an_ordinary_run(watch, tmp_path):
    posts = pl.DataFrame([*attacks(), post("a", "Corvin hit by ransomware"), post("b", "Ransomware shuts Corvin down")])
    result = groundswell.events(posts, keywords="ddos", seeds=pl.DataFrame({"entity": "Norbank", "date": "2024-03-04"}))
    result.model.save(tmp_path / "model")
    alerts = list(watch(posts, model=tmp_path / "model", keywords=()))
    scores = dict(result.mentions.select("id", "score").rows())
    assert [alert.entity for alert in alerts] == VICTIMS
    assert all(it.score == pytest.approx(scores[it.id], abs=1e-5) for alert in alerts for it in alert.posts)


@pytest.mark.parametrize(
    "echo",
    [
        post(2, f"RT @news: {HEADLINE}"),
        post(2, "RT @news: Norbank hit by massive DDoS attack, webs…"),
        post(2, f"{HEADLINE.upper()} https://example.org/a #infosec via @news"),
        post(2, f"Wow. {HEADLINE}"),
        post(2, REPORTS[1].format("Norbank"), author="author-1"),
    ],
)
def test_reposts_copies_and_the_same_author_are_not_independent(watch, echo):
    other = post(3, REPORTS[3].format("Norbank"), 1)
    [alert] = watch(pl.DataFrame([post(1, HEADLINE), echo, other]))
    assert ([it.id for it in alert.posts], alert.reports) == (["1", "3"], 3)


@pytest.mark.parametrize(
    ("texts", "urls", "reports", "alerts"),
    [
        ((HEADLINE.replace("massive", "masive"), HEADLINE), ("https://a.example/1",) * 2, 1, 0),
        ((HEADLINE, REPORTS[1].format("Norbank")), ("https://a.example/1", "http://www.a.example/1?utm_id=x"), 2, 0),
        ((HEADLINE, REPORTS[1].format("Norbank")), ("https://a.example/",) * 2, 2, 1),
    ],
    ids=["corrected", "one article", "a bare site"],
)
def test_one_address_is_one_piece_of_evidence(watch, texts, urls, reports, alerts):
    running = watch(pl.DataFrame({"text": texts, "url": urls, "date": START}))
    assert (len(list(running)), running.counts.reports) == (alerts, reports)


@pytest.mark.parametrize(("named", "needed"), [("yy", 2), ("ynn", 3), ("nnnn", 4)])
def test_a_post_that_names_no_victim_counts_half(named, needed):
    incident, usual = Evidence("a"), dict.fromkeys(("text", "author", "url", "score", "is_repost"))
    reports = [
        {"id": str(n), "gist": str(n), "date": n, "number": n, "is_named": it == "y"} for n, it in enumerate(named)
    ]
    alerted = [incident.add(usual | it | {"is_watched": False}) and bool(incident.due(Rule(2, 2))) for it in reports]
    assert alerted == [False] * (needed - 1) + [True]


def test_one_headline_about_several_victims_at_once_gives_an_alert_for_each(watch):
    posts = [it for number, name in enumerate(VICTIMS) for it in attack(name, hours=number / 100)]
    assert [alert.entity for alert in watch(pl.DataFrame(posts))] == VICTIMS


def test_sharp_growth_alerts_again_and_slow_growth_does_not(watch, tmp_path):
    alerts = list(watch(pl.DataFrame(attack("Norbank", 10))))
    assert [(alert.kind, alert.evidence) for alert in alerts] == [("new", 2), ("growth", 5), ("growth", 10)]
    assert (len({alert.id for alert in alerts}), len({alert.incident for alert in alerts})) == (3, 1)
    slow = watch(pl.DataFrame(attack("Norbank", 10, apart=13)), state=tmp_path / "slow.db")
    assert [alert.kind for alert in slow] == ["new"]


def test_a_later_attack_on_the_same_victim_is_a_new_incident(watch):
    alerts = list(watch(pl.DataFrame(attack("Norbank") + attack("Norbank", hours=24 * 200))))
    assert [alert.kind for alert in alerts] == ["new", "new"]


def test_one_report_of_a_watched_name_is_enough(watch):
    posts = pl.DataFrame(attack("Norbank", 1) + attack("Orbitel", 1, 500))
    assert [(alert.entity, alert.watchlist) for alert in watch(posts, watchlist=["orbitel"])] == [
        ("Orbitel", "orbitel")
    ]


def test_an_alert_has_the_name_kind_and_attacker_and_foreign_posts_are_counted(watch):
    texts = [
        "Quillmail hit by ransomware attack, services offline",
        "LockBit ransomware gang claims attack on Quillmail",
        "Un ciberataque de ransomware deja sin servicio a los clientes durante todo el día",
    ]
    running = watch(pl.DataFrame([post(n, text, n) for n, text in enumerate(texts)]), keywords="ransom")
    assert [(it.name, it.incident_kind, it.attacker) for it in running] == [("Quillmail", "ransomware", "LockBit")]
    assert running.counts.skipped["not English"] == 1


def test_batches_restarts_and_recounting_do_not_change_the_alerts(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "MOST_IN_MEMORY", 1)
    posts = pl.DataFrame(attacks(10))
    whole = list(watch(posts, state=tmp_path / "whole.db"))
    in_parts = [alert for end in (3, 16, 17, 40, 48) for alert in watch(posts.head(end))]
    assert (in_parts, len(whole)) == (whole, 12)


def test_a_large_incident_is_counted_again_only_at_steps_and_its_growth_still_alerts(watch, tmp_path, monkeypatch):
    texts = [f"{REPORTS[n % 10].format('Norbank')} (update {n})" for n in range(99)]
    posts, looks = pl.DataFrame([post(n, text, n / 100) for n, text in enumerate(texts)]), []
    whole, first = list(watch(posts, state=tmp_path / "whole.db")), list(watch(posts.head(64)))
    recounted = tracker.Tracker._recounted
    monkeypatch.setattr(tracker, "MOST_IN_MEMORY", 0)  # As if every post brought a merge.
    monkeypatch.setattr(tracker.Tracker, "_recounted", lambda *given: looks.append(given[-1]) or recounted(*given))
    assert first + list(watch(posts)) == whole
    assert ([alert.evidence for alert in whole], looks) == ([2, 5, 10, 20, 40, 80], list(range(68, 99, 4)))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.integers(0, 5), st.booleans()), max_size=12))
def test_a_count_that_takes_in_a_merged_incident_is_the_same_as_a_whole_recount(posts):
    def counted(reports):
        evidence = Evidence("a")
        for report in reports:
            evidence.add(report)
        return evidence

    usual = {"url": None, "is_named": True, "is_watched": False}
    reports = [
        usual | {"number": n, "id": str(n), "date": n + 1, "author": str(by), "gist": str(gist), "is_repost": is_repost}
        for n, (_, by, gist, is_repost) in enumerate(posts)
    ]
    own, moved = ([it for it, post in zip(reports, posts, strict=True) if post[0] == side] for side in (True, False))
    assert counted(own).with_merged(moved, Rule(4, 2)) in (None, counted(reports))


def test_an_incident_of_one_author_is_not_counted_whole_at_each_merge(watch, monkeypatch):
    texts = [f"{REPORTS[n % 10].format('Norbank')} (update {n})" for n in range(60)]
    posts = [post(n, text, n / 100, author="bot") for n, text in enumerate(texts)]
    place_one, add, added = Incidents.place_one, Evidence.add, []

    def every_other_alone(incidents, one):
        is_alone = round((one.first - START.timestamp() / 86_400) * 2400) % 2
        return Placement([0], [], one) if is_alone else place_one(incidents, one)

    monkeypatch.setattr(Incidents, "place_one", every_other_alone)
    monkeypatch.setattr(Evidence, "add", lambda evidence, report: added.append(report) or add(evidence, report))
    [alert] = watch(pl.DataFrame([*posts, post(60, REPORTS[3].format("Norbank"), 0.6)]))
    assert (alert.evidence, alert.reports) == (2, 61)
    assert len(added) < 3 * len(posts)


def test_an_alert_that_was_not_dealt_with_comes_again_with_its_id(watch):
    posts, taken = pl.DataFrame(attacks()), []
    for alert in watch(posts):
        taken.append(alert)
        if len(taken) == 2:
            break
    again = list(watch(posts))
    assert (again[0], [alert.entity for alert in again]) == (taken[1], VICTIMS[1:])
    assert list(watch(posts)) == []


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "newer Groundswell"), ("PRAGMA application_id = 0", "another program's database")],
)
def test_a_newer_or_foreign_state_is_refused_and_left_alone(watch, tmp_path, statement, message):
    list(watch(["Soup"]))
    with closing(sqlite3.connect(tmp_path / "state.db")) as state:
        state.execute(statement)
    before = (tmp_path / "state.db").read_bytes()
    with pytest.raises(GroundswellError, match=message):
        list(watch(["Soup"]))
    assert (tmp_path / "state.db").read_bytes() == before


def test_a_state_that_is_in_use_or_no_database_is_refused(watch, tmp_path):
    first = iter(watch(pl.DataFrame(attacks())))
    next(first)
    with pytest.raises(GroundswellError, match="another watch or events run"):
        list(watch(["Soup"]))
    first.close()
    (tmp_path / "notes.txt").write_text("Not a database, but worth keeping.", encoding="utf-8")
    with pytest.raises(GroundswellError, match="not a state file"):
        list(watch(["Soup"], state=tmp_path / "notes.txt"))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("missing.jsonl", {}, "no such file"),
        ("ftp://127.0.0.1/feed", {}, "not valid"),
        ("ws://127.0.0.1/subscribe", {"once": True}, "no end"),
        ("-", {"evidence": 0}, "`evidence`"),
        ("-", {"growth": 1}, "`growth`"),
        ("-", {"every": 0}, "`every`"),
        ("-", {"webhook_format": "xml"}, "`webhook_format`"),
        ("-", {"keywords": [" "]}, "keyword is empty"),
        ("-", {"model": "missing"}, "no model here"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_written(watch, tmp_path, source, options, message):
    with pytest.raises(GroundswellError, match=message):
        watch(source, **options)
    assert not (tmp_path / "state.db").exists()
