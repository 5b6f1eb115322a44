"""Invented inputs, and the means to make a small input take the course of a large one."""

import random
from contextlib import contextmanager
from datetime import datetime, timedelta

import polars as pl
import pytest

from groundswell.engine import gathering, shuffle, tasks
from groundswell.io.columns import sample
from groundswell.io.formats.tables import binary, delimited
from groundswell.io.pipeline import chunks, matching
from groundswell.io.sources import files
from groundswell.jobs.events.pipeline import judging

GOOD = ["I love {}, it is wonderful", "{} is great, thank you", "Best day ever with {}"]
BAD = ["I hate {}, awful battery fire", "{} is terrible, the battery fire ruined it", "{} hit by DDoS attack, awful"]


@pytest.fixture
def small_parts(monkeypatch):
    """Within it, blocks are a few lines and batches a few rows, and every part is a file."""

    @contextmanager
    def shrunk(block=300, rows=7):
        with monkeypatch.context() as patch:
            for module, name, value in [
                (files, "BLOCK_BYTES", block),
                (files, "_LEAST_OPENING", 300),
                (delimited, "SAMPLE_BYTES", 600),
                (binary, "_FIRST_ROWS", rows),
                (chunks, "BATCH_ROWS", rows),
                (matching, "SAMPLE_BYTES", 20),
                (matching, "SAMPLES_IN_A_PARTITION", 2),
                (sample, "FIRST_ROWS", 10),
                (shuffle, "HASHES_IN_A_PARTITION", 2 * rows),
                (shuffle, "FAN", 3),
                (gathering, "_ROWS_TO_FOLD", 5),
                (judging, "POSTS_IN_A_PARTITION", rows),
                (tasks, "ROOM", 0),
            ]:
                patch.setattr(module, name, value)
            yield

    return shrunk


@pytest.fixture(scope="session")
def opinions():
    def opinions(count):
        """Twelve days, of which the last five are angry; with duplicates, empty posts and undated ones."""
        chance, rows = random.Random(count), []
        for number in range(count):
            day = number * 12 // count
            brand = chance.choice(["Acme", "Globex", "Acme and Globex", "this"])
            text = chance.choice(BAD if chance.random() < (0.8 if day > 6 else 0.15) else GOOD).format(brand)
            when = datetime(2021, 5, 1) + timedelta(day, minutes=chance.randrange(1440))
            rows.append(
                {
                    "id": f"p{number}",
                    "date": None if number % 41 == 0 else when.isoformat(),
                    "text": None if number % 53 == 0 else f"{text} {chance.randrange(count)}",
                    "shop": chance.choice(["north", "south", None]),
                    "topic": brand,
                }
            )
        return pl.DataFrame(rows + rows[3::17])

    return opinions


@pytest.fixture(scope="session")
def saved():
    """The bytes of each file that a result saves."""
    return lambda result, folder, **options: {
        name: path.read_bytes() for name, path in result.save_files(folder, **options).items() if path.is_file()
    }
