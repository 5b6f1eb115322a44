from datetime import date, timedelta
from random import Random

import polars as pl
import pytest

import groundswell

CALM = ["Great support, very quick", "Love the new dashboard", "How do I export invoices?"]
ANGRY = ["Awful, I was charged twice", "Terrible, the login crashes"]


@pytest.mark.parametrize("angry_first", [False, True])
def test_what_people_wrote_all_along_drives_no_shift(angry_first):
    chance, rows = Random(0), []
    for day in range(20):
        angry = 0.7 if (day < 10) == angry_first else 0.1
        for number in range(60):
            body = chance.choice(ANGRY if chance.random() < angry else CALM)
            # The signature grows commoner by more than chance, but by far less than the anger.
            end = "Sent from my phone" if number < (58 if angry > 0.5 else 52) else ""
            rows.append((date(2021, 5, 1) + timedelta(day), f"Hello,\n{body}.\nAuthor {'AB'[number % 2]}x. {end}"))
    result = groundswell.sentiment(pl.DataFrame(rows, ["date", "text"], orient="row"), model="fast")
    shift = result.shifts.row(0, named=True)
    bodies = ANGRY if shift["label"] == "negative" else CALM
    assert len(result.drivers) >= 2
    assert all(phrase in " ".join(bodies).lower() for phrase in result.drivers["phrase"])
