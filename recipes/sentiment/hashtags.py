"""Build the hashtag splitter: a lexicon from the pool and wordfreq, and a semi-Markov scorer from split hashtags."""

import io
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import polars as pl
import torch
import wordfreq
from safetensors.numpy import save
from torch import nn

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.hashtags import LONGEST_WORD, Floats, Lexicon, Splitter, code_points, hashed, letter_numbers
from recipes.common import Row, parser, read_rows
from recipes.sentiment.data import cached_pool

WORDS, PAIRS = 150_000, 130_000
HIDDEN, EPOCHS, TAGS_IN_A_BATCH = 24, 24, 64
IMPOSSIBLE = -1e4


def lexicon_entries(texts: pl.Series) -> pl.DataFrame:
    """Statistics of running text only: the pool's own hashtags are left out, since the test tags are among them."""
    tokens = texts.str.replace_all(r"https?://\S+|[#@&]\w+", ".").str.replace_all("['’]", "")
    running = tokens.str.extract_all(r"[A-Za-z0-9]+|[^A-Za-z0-9 ]+").explode().to_frame("token").lazy()
    word, is_word = pl.col("word"), pl.col("token").str.contains("^[A-Za-z0-9]")
    running = running.with_columns(word=pl.when(is_word).then(pl.col("token").str.to_lowercase()))
    running = running.with_columns(before=word.shift()).drop_nulls("word")
    singles = running.group_by(entry=word).agg(
        in_posts=pl.len().log1p() * 2, capitalised=((pl.col("token") != word).mean() * 4).round() * 4
    )
    frequencies = wordfreq.get_frequency_dict("en", "large")
    general = (
        pl.LazyFrame({"entry": list(frequencies), "frequency": list(frequencies.values())})
        .group_by(pl.col("entry").str.replace_all("'", ""))
        .agg(in_general=(pl.col("frequency").sum() * 1e8).log1p() * 2)
    )
    fits = pl.col("entry").str.contains(f"^[a-z0-9]{{1,{LONGEST_WORD}}}$")
    singles = singles.join(general, "entry", "full", coalesce=True).filter(fits).fill_null(0)
    pairs = running.drop_nulls("before").group_by("before", "word").len().filter(pl.col("len") > 2)
    pairs = (
        pairs.select("len", entry=pl.col("before") + word, cut=pl.col("before").str.len_chars())
        .filter(fits)
        .sort("len", "entry", "cut", descending=True)
        .unique("entry", keep="first", maintain_order=True)
        .select("entry", "cut", as_pair=pl.col("len").log1p() * 2)
    )
    commonest = singles.sort(pl.col("in_posts") * 2 + pl.col("in_general"), "entry", descending=True).head(WORDS)
    entries = commonest.join(pairs.head(PAIRS), "entry", "full", coalesce=True).fill_null(0).sort("entry")
    return entries.with_columns(pl.exclude("entry").cast(pl.Float32).round().cast(pl.UInt8)).collect(engine="streaming")


def letter_trigrams(entries: pl.DataFrame) -> Floats:
    """The surprise of each letter after two others, over the lexicon's words."""
    codes = code_points([f"  {word} " for word in entries.filter(pl.col("in_general") > 0)["entry"]])
    letters = letter_numbers(codes) * (codes != ord(" "))
    counts = np.full((28, 28, 28), 0.1)
    np.add.at(counts, (letters[:-2], letters[1:-1], letters[2:]), 1)
    counts[:, 0, 0] = 0.1
    return -np.log(counts / counts.sum(axis=2, keepdims=True)).astype(np.float32)


class Batch:
    """Tags as a grid of tag, end and length, with the cells that each tag's right splits use."""

    def __init__(self, lexicon: Lexicon, rows: list[Row]) -> None:
        lattice = lexicon.lattice([row["hashtag"] for row in rows])
        self.features = torch.from_numpy(lattice.features)
        self.sizes = np.array([len(row["hashtag"]) for row in rows])
        tag = np.repeat(np.arange(len(rows)), self.sizes)[lattice.starts]
        self.cells = tag, lattice.ends - (self.sizes.cumsum() - self.sizes)[tag], lattice.ends - lattice.starts - 1
        self.wrong = torch.full((len(rows), self.sizes.max() + 1, LONGEST_WORD), IMPOSSIBLE)
        for number, row in enumerate(rows):
            for split in row["gold"]:
                for start, end in pairwise(accumulate(map(len, split.split()), initial=0)):
                    self.wrong[number, end, end - start - 1] = 0

    def loss(self, scorer: nn.Module) -> torch.Tensor:
        """The log of the weight of all paths over that of the right ones."""
        grid = torch.full_like(self.wrong, IMPOSSIBLE)
        grid[self.cells] = scorer(self.features)[:, 0]
        steps = torch.stack([grid, grid + self.wrong]).unbind(2)
        totals = [torch.zeros(2, len(grid))]
        for step in steps[1:]:
            before = torch.stack(totals[::-1][:LONGEST_WORD], -1)
            totals.append((before + step[..., : before.shape[-1]]).logsumexp(-1))
        every, right = torch.stack(totals, -1)[:, np.arange(len(grid)), self.sizes]
        return (every - right).mean()


def training_rows(data: Path) -> list[Row]:
    """The training tags, and in lower case too those that have capitals, less splits that no path could give."""
    rows = []
    for row in read_rows(data / "sentiment/hashtags/stan_large_train.jsonl.gz"):
        tag = row["hashtag"]
        gold = [split for split in row["gold"] if split.replace(" ", "").lower() == tag.lower()]
        if gold := [split for split in gold if max(map(len, split.split())) <= LONGEST_WORD]:
            rows += [{"hashtag": form, "gold": gold} for form in dict.fromkeys([tag, tag.lower()])]
    return sorted(rows, key=lambda row: len(row["hashtag"]))


def train_scorer(lexicon: Lexicon, rows: list[Row]) -> dict[str, Floats]:
    batches = [Batch(lexicon, rows[start : start + TAGS_IN_A_BATCH]) for start in range(0, len(rows), TAGS_IN_A_BATCH)]
    torch.manual_seed(0)
    hidden, output = nn.Linear(batches[0].features.shape[1], HIDDEN), nn.Linear(HIDDEN, 1, bias=False)
    scorer = nn.Sequential(hidden, nn.ReLU(), output)
    optimiser = torch.optim.AdamW(scorer.parameters(), weight_decay=0.05)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=EPOCHS * len(batches))
    for _ in range(EPOCHS):
        for number in torch.randperm(len(batches)):
            optimiser.zero_grad()
            batches[number].loss(scorer).backward()
            optimiser.step()
            rate.step()
    weights = {"hidden": hidden.weight, "bias": hidden.bias[:, None], "output": output.weight[0]}
    return {name: value.detach().numpy() for name, value in weights.items()}


def accuracy(splitter: Splitter, rows: list[Row]) -> float:
    parts = splitter.split([row["hashtag"] for row in rows])
    return np.mean([" ".join(parts[row["hashtag"]]).lower() in map(str.lower, row["gold"]) for row in rows])


def main() -> None:
    arguments = parser(__doc__).parse_args()
    path = arguments.work / "hashtag-lexicon.parquet"
    if not path.exists():
        entries = lexicon_entries(cached_pool(arguments.data, arguments.work)["text"])
        entries.write_parquet(path)
    entries = pl.read_parquet(path)
    trigrams = letter_trigrams(entries)
    weights = train_scorer(Lexicon(hashed(entries), trigrams), training_rows(arguments.data))
    hashed(entries).write_parquet(stored := io.BytesIO(), compression_level=19, row_group_size=len(entries))
    files = {"lexicon.parquet": stored.getvalue(), "scorer.safetensors": save({**weights, "trigrams": trigrams})}
    model = ModelFolder("hashtags", {}, files)
    model.save(SHIPPED / "hashtags")
    for name in ("stan_large_dev", "boun_dev"):
        rows = read_rows(arguments.data / f"sentiment/hashtags/{name}.jsonl.gz")
        print(f"{name}: {accuracy(Splitter(model), rows):.3f}")


if __name__ == "__main__":
    main()
