"""Have all-MiniLM-L6-v2 embed the vocabulary and a sample of clauses, for `recipes.themes.vectors` to learn from."""

import lzma
from pathlib import Path

import numpy as np
import polars as pl
import torch
import wordfreq
from transformers import AutoModel, AutoTokenizer

from groundswell.jobs.sentiment.themes.clauses import Clauses
from groundswell.models.runtime import equal_length_batches
from groundswell.text.words import words
from recipes.common import parser, progress_lines, read_rows
from recipes.sentiment.data import fingerprint, fingerprints

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = 36_000
CLAUSES = {"reviews": 60_000, "opinions": 25_000, "tweets": 45_000, "news": 15_000}
TEST_SETS = ("airline/test", "reasons/hotels", "reviews/*/test")


def read_subjects() -> pl.DataFrame:
    """Model-written: each `subject`'s `words`, `weaker_words` and `clauses`. The last rows have words of no subject."""
    return pl.read_csv(Path(__file__).with_name("subjects.tsv"), separator="\t", quote_char=None)


def unlabelled_clauses(data: Path) -> dict[str, pl.Series]:
    """Distinct clauses of four words or more, by source. None is a near-copy of a clause in a test set."""
    folder = data / "sentiment"

    def texts(*patterns: str) -> pl.Series:
        paths = sorted(path for pattern in patterns for path in folder.glob(f"{pattern}.jsonl.gz"))
        return pl.Series([row["text"] for row in read_rows(*paths)])

    tweets = lzma.decompress((folder / "pool/sentiment140-00.tsv.xz").read_bytes()).decode().split("\n")
    news = sorted((data / "events/hackernews").glob("*.jsonl.gz"))
    sources = {
        "reviews": pl.concat(
            texts(f"reviews/{path.parent.name}/train").sample(9000, seed=0)
            for path in sorted(folder.glob("reviews/*/train.*"))
        ),
        "opinions": texts("opinions/*/train"),
        "tweets": pl.Series(tweets[:200_000]).str.replace(r"^\w+\t", "").str.replace_all(r"@\w+|http\S+", ""),
        "news": pl.Series([row["text"] for row in read_rows(*news)]).sample(60_000, seed=0),
    }
    held_out = fingerprints(_clauses(texts(*TEST_SETS))["text"].to_list()).implode()
    text = pl.col("text")
    usable = text.str.count_matches(r"\w+").is_between(4, 24), ~fingerprint(text).is_in(held_out)
    return {
        name: _clauses(source).filter(*usable, fingerprint(text).is_first_distinct())["text"].str.strip_chars()
        for name, source in sources.items()
    }


def vocabulary(clauses: pl.Series) -> list[str]:
    """The words that are commonest in the clauses and in English at large, and those of the written subjects."""
    counts = words(clauses).explode().rename("word").value_counts()
    share = dict(zip(counts["word"], (counts["count"] - 1) / counts["count"].sum(), strict=True))
    for word in wordfreq.top_n_list("en", 2 * WORDS):
        share[word] = share.get(word, 0) + wordfreq.word_frequency(word, "en")
    subjects = (
        read_subjects()
        .drop_nulls("clauses")
        .select(pl.concat_str("words", "weaker_words", separator=" ", ignore_nulls=True))
    )
    listed = set(" ".join(subjects.to_series()).split())
    share |= {word: share.get(word, 0) for word in listed}
    spelt = [word for word in share if word.isascii() and word.isalnum() and not word.isdigit()]
    ranked = sorted(spelt, key=lambda word: (-share[word], word))
    return [word for rank, word in enumerate(ranked) if rank < WORDS or word in listed]


def embed(texts: list[str]) -> np.ndarray:
    """The teacher's unit vector for each text."""
    network = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    pieces = AutoTokenizer.from_pretrained(TEACHER)(texts, truncation=True, max_length=64)["input_ids"]
    vectors = np.zeros((len(texts), network.config.hidden_size), np.float16)
    batches, progress = equal_length_batches([len(ids) for ids in pieces], 1024), progress_lines()
    with torch.inference_mode():
        for done, batch in enumerate(batches, 1):
            states = network(torch.tensor([pieces[position] for position in batch])).last_hidden_state
            vectors[batch] = torch.nn.functional.normalize(states.float().mean(1)).numpy()
            progress("Embedding", done, len(batches))
    return vectors


def _clauses(posts: pl.Series) -> pl.DataFrame:
    return Clauses.of(posts).texts().to_frame("text")


def main() -> None:
    arguments = parser(__doc__).parse_args()
    sources = unlabelled_clauses(arguments.data)
    known = vocabulary(pl.concat(sources.values()))
    sample = pl.concat(own.sample(min(CLAUSES[name], len(own)), seed=0) for name, own in sources.items())
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name, texts in {"words": known, "clauses": sample.to_list()}.items():
        pl.DataFrame({"text": texts, "vector": embed(texts)}).write_parquet(arguments.work / f"themes-{name}.parquet")


if __name__ == "__main__":
    main()
