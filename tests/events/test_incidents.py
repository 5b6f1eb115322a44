import re
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import groundswell
from groundswell.jobs.events.detection.encoder import KINDS
from groundswell.jobs.events.evaluate import incident_f1
from groundswell.jobs.events.findings import findings
from groundswell.jobs.events.incidents.naming import describe

START = datetime(2022, 4, 4, 8)


def run(*posts, **options):
    dates = [None if hours is None else START + timedelta(hours=hours) for hours, _ in posts]
    return groundswell.events(pl.DataFrame({"date": dates, "text": [text for _, text in posts]}), **options)


def test_each_attack_is_one_incident_with_its_victim_and_dates(result):
    found = result.incidents.sort("first_seen").select("name", pl.col("first_seen").dt.strftime("%F"), "posts").rows()
    assert found == [
        ("Norbank", "2021-03-01", 4),
        ("Zephyr Games", "2021-05-10", 4),
        ("Quillmail", "2021-07-20", 4),
        ("Orbitel", "2021-10-04", 4),
        ("Norbank", "2023-02-06", 4),
    ]


def ranks(result):
    return result.mentions["incident"].replace_strict(*result.incidents["incident", "rank"]).to_list()


def test_spellings_merge_and_follow_ups_join():
    result = run(
        (0, "GitHub is down after a DDoS attack"),
        (1, "@github hit by a large DDoS attack"),
        (2, "GitHub's website knocked offline by DDoS attack"),
        (3, "Huge DDoS attack takes down #github"),
        (4, "Norbank hit by DDoS attack, online banking offline"),
        (24 * 9, "Post-mortem: what we learned from the DDoS attack on GitHub"),
    )
    assert result.mentions["entity"].to_list() == ["GitHub"] * 4 + ["Norbank", "GitHub"]
    assert ranks(result) == [1, 1, 1, 1, 2, 1]


def test_reposts_are_reach_and_not_evidence():
    original = "Norbank hit by ransomware attack, branches closed"
    result = run(
        (0, original),
        *((hours, f"RT @news: {original}") for hours in (1, 2, 3, 4, 24 * 200)),
        (5, "Quillmail hit by DDoS attack"),
        (6, "DDoS attack knocks Quillmail offline"),
    )
    assert result.incidents.select("entity", "posts", "reposts").rows() == [("Quillmail", 2, 0), ("Norbank", 1, 5)]
    assert result.incidents["headline"][1] == original


def test_a_nameless_post_does_not_join_two_victims():
    result = run(
        (0, "Norbank hit by DDoS attack"),
        (1, "We are under a DDoS attack right now"),
        (2, "Ransomware shuts down Orbitel"),
    )
    assert result.mentions["incident"][0] != result.mentions["incident"][2]


def test_the_watchlist_comes_first(stream, tmp_path):
    (tmp_path / "ours.txt").write_text("orbitel\nAcme, Inc.\n")
    result = groundswell.events(stream, watchlist=tmp_path / "ours.txt")
    assert result.incidents["entity"][0] == "Orbitel"
    assert result.incidents["watchlist"].to_list() == ["orbitel", None, None, None, None]


def test_undated_posts_are_scored_and_reported_as_undated():
    result = run((0, "Norbank hit by DDoS attack"), (None, "Quillmail hit by DDoS attack"))
    assert result.mentions["is_event"].all()
    assert result.incidents.filter(entity="Quillmail")["first_seen"].to_list() == [None]
    assert result.run["undated"] == 1
    assert any("Undated" in line for line in result.summary())


def test_an_incident_links_to_its_headline_post():
    posts = pl.DataFrame({"text": ["Norbank hit by DDoS attack"], "url": ["https://posts.example/1"]})
    assert groundswell.events(posts).incidents["url"].to_list() == ["https://posts.example/1"]


def test_the_same_headline_about_another_victim_is_another_incident():
    headline = "{} confirms that a ransomware attack has shut its branches and call centres across the country"
    result = run(*((hours, headline.format(name)) for hours, name in enumerate(["Norbank", "Quillmail", "Orbitel"])))
    assert sorted(result.incidents["entity"]) == ["Norbank", "Orbitel", "Quillmail"]


def test_outages_weeks_apart_are_separate():
    result = run(
        (0, "High winds bring power outages to Norville, 30,000 without power"),
        (3, "Power outage across Norville after high winds"),
        (24 * 30, "High winds bring power outages to Norville, 12,000 without power"),
    )
    assert ranks(result) == [1, 1, 2]


def test_a_second_attack_weeks_later_is_its_own_incident():
    result = run(
        (0, "Norbank hit by a large DDoS attack"),
        (2, "DDoS attack knocks Norbank offline"),
        (24 * 40, "Norbank hit by a second DDoS attack"),
        (24 * 40 + 3, "Norbank services recover after DDoS attack"),
    )
    first, follow_up, second, recovery = result.mentions["incident"]
    assert first == follow_up != second == recovery


def test_three_kinds_of_attack_on_one_victim_stay_apart_and_can_be_filtered():
    posts = [
        (0, "Veltrix hit by DDoS attack, login pages slow"),
        (24 * 5, "Veltrix discloses breach: hackers stole customer support data"),
        (24 * 19, "Veltrix hit by ransomware attack, source code leaked"),
    ]
    found = run(*posts).incidents.sort("first_seen")
    assert found["name", "kind"].rows() == [("Veltrix", kind) for kind in ("ddos", "breach", "ransomware")]
    only = run(*posts, kinds="breach")
    assert only.incidents["rank", "kind"].rows() == [(1, "breach")]
    assert only.mentions["is_event"].all()
    assert only.mentions["incident"].to_list() == [None, only.incidents["incident"][0], None]


def test_an_incident_says_who_is_blamed():
    result = run(
        (0, "Quillmail confirms cyberattack that disrupted its services"),
        (20, "LockBit ransomware gang claims attack on Quillmail"),
    )
    assert result.incidents["name", "kind", "attacker"].rows() == [("Quillmail", "ransomware", "LockBit")]


def test_a_storm_goes_by_its_own_name_and_stays_whole_beside_another_disaster():
    storm = [
        "Hurricane Delphine floods streets in {}",
        "{} residents evacuate as Hurricane Delphine makes landfall",
        "#Delphine leaves thousands without shelter in {} after the hurricane",
        "Death toll from Hurricane Delphine rises in {}",
    ]
    quake = [
        "Earthquake hits Karsova, {} dead",
        "Karsova quake: {} buildings collapse",
        "{} rescued after Karsova quake",
    ]
    texts = [text.format(place) for text in storm for place in ("Florida", "Georgia", "Tampa", "Savannah", "Miami")]
    texts += [text.format(number) for text in quake for number in (12, 30, 45, 70)]
    result = run(*((7 * number % 48, text) for number, text in enumerate(texts)))
    assert result.incidents["name", "entity", "kind", "posts"].rows() == [
        ("Delphine", None, "disaster", 20),
        ("Karsova", "Karsova", "disaster", 12),
    ]


@pytest.mark.parametrize(
    ("victims", "events", "name"),
    [
        (["Karsova"] * 28, ["KarsovaStrong"] * 2, "Karsova"),
        (["Karsova"] * 15 + ["Norland"] * 14 + ["Karsova Norland"] * 2, [], "Karsova"),
        (["Karsova"] * 18, ["Delphine"] * 12, "Delphine"),
    ],
    ids=["a slogan", "a run of two names", "an event's own name"],
)
def test_a_rare_name_does_not_win_on_borrowed_votes(victims, events, name):
    posts = pl.DataFrame(
        {
            "victims": [[it] for it in victims] + [[]] * len(events),
            "events": [[]] * len(victims) + [[it] for it in events],
        },
        dict.fromkeys(("victims", "events"), pl.List(pl.String)),
    )
    kinds = pl.Series("kinds", np.full((len(posts), len(KINDS)), 0.1))
    posts = posts.with_columns(
        kinds, attackers=pl.col("events").list.head(0), certainty=1.0, group=0, wording=pl.lit("")
    )
    assert describe(posts)["name"].to_list() == [name]


def test_the_most_reported_go_by_their_posts_and_not_by_their_rank(result):
    incidents = result.incidents.with_columns(posts=pl.Series([2, 3, 4, 5, 6]))
    [line] = [it for it in findings(result._mentions, incidents) if it.startswith("Most reported")]
    assert re.findall(r"(\d) posts", line) == ["6", "5", "4"]


def test_initials_and_the_full_name_are_one_victim():
    result = run(
        (0, "Harlow & Finch hit by cyberattack, online orders paused"),
        (5, "H&F pauses online orders after cyberattack"),
        (30, "Harlow & Finch says hackers stole customer data in cyberattack"),
    )
    assert result.incidents["name", "aliases", "posts"].rows() == [("Harlow & Finch", "H&F", 3)]


def test_a_post_years_later_is_another_row_even_if_it_looks_back():
    result = run((0, "Major outage at Orbitel"), (24 * 700, "Post-mortem: what caused the Orbitel outage"))
    assert len(result.incidents) == 2


def test_follow_ups_do_not_chain_a_row_past_a_year():
    result = run(*((24 * 20 * n, f"Norbank data breach: hackers stole records, lawsuit {n} says") for n in range(40)))
    assert (result.incidents["last_seen"] - result.incidents["first_seen"]).max() <= timedelta(365)
    assert result.incidents["posts"].sum() == 40


def test_a_vendor_s_breach_is_not_filed_under_its_customer():
    result = run(
        (0, "Hackers stole access tokens from Veltrix's support unit"),
        (2, "Veltrix says its support system was breached using stolen credentials"),
        (3, "How Norbank mitigated yet another Veltrix compromise"),
        (24 * 13, "Norbank outage: dashboard and API are down"),
        (24 * 13 + 2, "Norbank is down after a power failure at its data centre"),
    )
    breach, more, _, outage, cause = result.mentions["incident"]
    assert breach == more != outage == cause
    assert result.incidents.filter(incident=breach)["name"].to_list() == ["Veltrix"]


def test_an_amount_links_a_post_that_names_nobody():
    result = run(
        (0, "Ransomware attack on Norbank Dental impacts 8.9M patients"),
        (20, "Nearly 9 million patients affected by ransomware attack on dental insurer"),
    )
    assert result.incidents["name", "posts"].rows() == [("Norbank Dental", 2)]


def test_attackers_known_only_by_their_country_are_given():
    result = run((0, "Chinese hackers breached Orbitel, officials say"))
    assert result.incidents["attacker"].to_list() == ["Chinese hackers"]


@pytest.mark.parametrize("words", ["2 million more", "another 2 million"])
def test_one_word_does_not_decide(words):
    result = run(
        (0, "Norbank discloses data breach affecting 5 million customers"),
        (3, "Hackers stole customer data in Norbank breach"),
        (24 * 20, f"Norbank says its data breach affected {words} customers"),
    )
    assert result.incidents["posts"].to_list() == [3]


def test_an_incident_whose_posts_name_nobody_is_described_and_takes_no_handle():
    result = run((0, "@jo_smith88 sorry, we were hit by a ransomware attack and our booking system is offline"))
    [(name, entity)] = result.incidents["name", "entity"].rows()
    assert entity is None
    assert name in "we were hit by a ransomware attack and our booking system is offline"


def test_the_title_and_lead_of_an_article_decide():
    rest = " The company was founded in 1990 and has offices in many towns." * 10
    articles = {
        "Norbank discloses data breach": "Norbank said on Monday that hackers stole the records of its customers."
        + rest,
        "How to choose a password": "Long ones are best." + rest + " Orbitel was hit by a ransomware attack last year.",
    }
    result = run(*((0, f"{title}\n\n{body}") for title, body in articles.items()))
    assert result.incidents["name", "headline"].rows() == [("Norbank", "Norbank discloses data breach")]


def test_posts_in_other_languages_are_flagged_and_counted():
    result = run(
        (0, "Norbank hit by ransomware attack"),
        (1, "Un ciberataque deja sin servicio a los clientes del banco durante todo el día"),
        (2, "Die Bank wurde am Montag von Hackern angegriffen und ist nicht erreichbar"),
    )
    assert result.mentions["is_english"].to_list() == [True, False, False]
    assert result.mentions["score"].null_count() == result.run["not_english"] == 2
    assert "Not in English, and so not scored: 2 posts." in result.summary()


def test_incident_f1_on_a_worked_example():
    # a: two of three posts together, at 2/3 each. b: alone but wrongly joined, as is c. d: rightly alone.
    true, found = pl.Series(["a", "a", "a", "b", "c", "d", None]), pl.Series([1, 1, None, 2, 2, 3, 1])
    assert incident_f1(found, true) == pytest.approx((4 / 9 + 0 + 0) / 3)


def test_evaluate_measures_the_grouping(result, stream):
    labels = stream.select("id", "truth", label=pl.col("truth").is_not_null())
    by_year = labels.with_columns(incident=pl.col("truth") + stream["date"].dt.year().cast(str))
    assert groundswell.evaluate_events(result.mentions, labels).incident_f1 is None
    assert groundswell.evaluate_events(result.mentions, by_year).incident_f1 == 1
    by_name = groundswell.evaluate_events(result.mentions, labels.rename({"truth": "incident"}))
    assert by_name.incident_f1 == pytest.approx((3 + 0.6) / 4)
