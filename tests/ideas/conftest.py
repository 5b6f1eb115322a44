import random

import polars as pl
import pytest

FIELDS = {
    "Speech": ("speech recognition", "acoustic phoneme speaker microphone utterance noise"),
    "Genes": ("gene prediction", "genome exon protein nucleotide chromosome codon"),
    "Charts": ("graph drawing", "layout edge vertex crossing diagram pixel"),
}


@pytest.fixture(scope="session")
def papers():
    """Invented. Speech has hidden Markov models from 1990, Genes takes them up in 1995, and Charts never does."""
    chance = random.Random(0)
    rows = []
    for year in range(1990, 2000):
        for venue, (problem, vocabulary) in FIELDS.items():
            borrows = venue == "Speech" or (venue == "Genes" and year >= 1995)
            own = "simulated annealing" if venue == "Charts" else "decision trees"
            tool = chance.choice(["hidden Markov models (HMMs)", "a hidden Markov model"]) if borrows else own
            filler = " ".join(f"{chance.choice(vocabulary.split())} w{chance.randrange(10**6)}" for _ in range(8))
            rows.append(
                {
                    "id": f"{venue}-{year}",
                    "title": f"A study of {problem}",
                    "abstract": f"We present a system for {problem}. We use {tool}. Results cover {filler}.",
                    "year": year,
                    "venue": venue,
                    "references": ["Speech-1992"] if venue == "Genes" and borrows else [],
                    "shelf": f"shelf {year % 3}",
                }
            )
    return pl.DataFrame(rows)
