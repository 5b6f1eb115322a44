"""An invented stream: five incidents among adverts, advice and jokes."""

from datetime import datetime, timedelta

import polars as pl
import pytest

import groundswell

INCIDENTS = [
    ("Norbank", datetime(2021, 3, 1, 9)),
    ("Zephyr Games", datetime(2021, 5, 10, 9)),
    ("Quillmail", datetime(2021, 7, 20, 9)),
    ("Orbitel", datetime(2021, 10, 4, 9)),
    ("Norbank", datetime(2023, 2, 6, 9)),
]
REPORTS = [
    "{} hit by massive DDoS attack, website offline",
    "DDoS attack knocks {} offline for hours",
    "{} confirms it is under a DDoS attack this morning",
    "Hackers take down {} with a huge DDoS attack",
]
OTHERS = [
    "{} tips to protect your business from DDoS attacks",
    "Join our webinar on DDoS protection, only {} seats left",
    "lol i will ddos you if we lose {} more games",
    "Report: DDoS attacks grew {} percent last quarter",
    "What is a DDoS attack? A guide in {} steps",
    "Buy our DDoS mitigation service and save {} percent",
]


@pytest.fixture(scope="session")
def stream():
    rows = [
        (start + timedelta(hours=2 * number), report.format(name), name)
        for name, start in INCIDENTS
        for number, report in enumerate(REPORTS)
    ]
    rows += [
        (datetime(2021, 1, 3) + timedelta(days=11 * number), OTHERS[number % 6].format(number + 3), None)
        for number in range(60)
    ]
    frame = pl.DataFrame(rows, schema=["date", "text", "truth"], orient="row").sort("date")
    return frame.with_columns(id=pl.format("p{}", pl.int_range(pl.len())))


@pytest.fixture(scope="session")
def seeds():
    return pl.DataFrame({"entity": ["Norbank", "Zephyr Games"], "date": ["2021-03-01", "2021-05-10"]})


@pytest.fixture(scope="session")
def result(stream, seeds):
    return groundswell.events(stream, keywords=["ddos"], seeds=seeds)
