"""Build the events screen: a small convolution over words learns the encoder's logits, and our labels."""

import lzma
from pathlib import Path

import numpy as np
import polars as pl
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional

from groundswell.jobs.events.detection import screen
from groundswell.jobs.events.detection.screen import Screen
from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.models.tokenizer import vocabulary
from groundswell.text.words import END, UNKNOWN, prepared
from recipes.common import parser
from recipes.events import screen_data

WORDS, WIDTH, FILTERS, HIDDEN = 32_000, 24, 64, 32
EPOCHS, BATCH, RATE = 5, 256, 6e-3
REPORT_WEIGHT = 3.0
BAR = -3.25
"""A post with a lower logit is kept from the encoder."""
# The target is a softened logit, centred on the doubtful posts, since those are the ones to tell from the clear ones.
CENTRE, TEMPERATURE = -2.0, 1.5
_LONGEST, _POSTS_FOR_WORDS = 50, 40_000


class Network(nn.Module):
    """A word's vector starts from its pieces in the encoder's table, so a word with few examples is still known."""

    def __init__(self, listed: list[str]) -> None:
        super().__init__()
        table = vocabulary()
        pieces = [table.windows(word, 16, most=1)[0].ids for word in listed]
        means = torch.from_numpy(np.stack([table.vectors(np.array(ids[1:-1] or ids)).mean(0) for ids in pieces]))
        self.pieces = (means - means.mean(0)) / means.std()
        self.project = nn.Linear(table.width, WIDTH)
        self.own, self.forms = (
            nn.Parameter(torch.zeros(len(listed), WIDTH)),
            nn.Parameter(torch.zeros(screen.FORMS, WIDTH)),
        )
        self.filters = nn.Linear(screen.WINDOW * WIDTH, FILTERS)
        self.hidden, self.output = nn.Linear(FILTERS, HIDDEN), nn.Linear(HIDDEN, 1)

    def vectors(self, rows: Tensor) -> Tensor:
        pieces, own = self.pieces[rows], functional.embedding(rows, self.own)
        return 0.15 * self.project(pieces) + 0.5 * functional.dropout1d(own, 0.5, self.training)

    def forward(self, rows: Tensor, forms: Tensor, lengths: Tensor) -> Tensor:
        distinct, places = rows.unique(return_inverse=True)
        words = functional.embedding(places, self.vectors(distinct)).sum(0) + functional.embedding(forms, self.forms)
        count = forms.shape[1] - screen.WINDOW + 1
        windows = torch.cat([words[:, place : place + count] for place in range(screen.WINDOW)], -1)
        inside = torch.arange(count) <= lengths[:, None] - screen.WINDOW
        pooled = (self.filters(windows) * inside[..., None]).max(1).values.relu()
        return self.output(self.hidden(functional.dropout(pooled, 0.1, self.training)).relu())[:, 0]


def listed_words(texts: pl.Series) -> list[str]:
    posts = prepared(texts, split_hashtags=False)
    counts = pl.DataFrame({"word": posts.words, "count": np.bincount(posts.whole.ids)})[:-2]
    counts = counts.filter(~pl.col("word").str.starts_with("#"))
    common = counts.group_by("word").sum().sort("count", "word", descending=[True, False])
    return [END, UNKNOWN, *common["word"].head(WORDS - 2)]


def trained(listed: list[str], lessons: pl.DataFrame, epochs: int = EPOCHS) -> Network:
    torch.manual_seed(0)
    network, posts = Network(listed), prepared(lessons["text"], split_hashtags=False)
    found = screen.table_rows(posts.words, {word: row for row, word in enumerate(listed)})
    rows, forms = (torch.from_numpy(it) for it in found)
    logits = torch.tensor(lessons["logit"].to_numpy(), dtype=torch.float32)
    targets, lengths = ((logits - CENTRE) / TEMPERATURE).sigmoid(), posts.whole.lengths.clip(0, _LONGEST)
    chance, steps = np.random.default_rng(0), epochs * (len(lessons) // BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1, anneal_strategy="linear")
    loss = nn.BCEWithLogitsLoss(pos_weight=torch.tensor(REPORT_WEIGHT))
    for _ in range(epochs):
        by_length = np.argsort(lengths + chance.normal(0, 6, len(lengths)))
        for batch in chance.permutation(np.array(np.array_split(by_length, steps // epochs), object)):
            ids = torch.from_numpy(posts.whole.batch(batch.astype(int)).T[:, :_LONGEST].astype(np.int64))
            guessed = network(rows[:, ids], forms[ids], torch.from_numpy(lengths[batch.astype(int)]))
            optimiser.zero_grad()
            loss(guessed, targets[batch.astype(int)]).backward()
            optimiser.step()
            schedule.step()
    return network.eval()


@torch.no_grad()
def folder(network: Network, listed: list[str]) -> ModelFolder:
    """Whole numbers throughout. `unit` is what 1 stands for after each layer."""
    vectors = network.vectors(torch.arange(len(listed)))
    unit = float(vectors.abs().max()) / 127
    weights = {"words": (vectors / unit).round().char(), "forms": (network.forms / unit).round().short()}
    for name in ("filters", "hidden", "output"):
        layer = getattr(network, name)
        step = float(layer.weight.abs().max()) / 127
        unit *= step
        weights |= {name: (layer.weight.T / step).round().char(), f"{name}.bias": (layer.bias.double() / unit).round()}
    weights["filters"], weights["output"] = weights["filters"].view(screen.WINDOW, WIDTH, -1), weights["output"][:, 0]
    weights["output.scale"] = torch.tensor([TEMPERATURE * unit], dtype=torch.float64)
    weights["output.bias"] = weights["output.bias"] * TEMPERATURE * unit + CENTRE
    files = {
        screen.WORDS_FILE: lzma.compress("\n".join(listed).encode()),
        screen.WEIGHTS_FILE: save({name: value.contiguous().numpy() for name, value in weights.items()}),
    }
    return ModelFolder(screen.KIND, {"screen": {"bar": BAR}}, files)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--output", type=Path, default=SHIPPED / "events-screen")
    arguments = options.parse_args()
    pool, labelled = screen_data.unlabelled(arguments.data), screen_data.labelled(arguments.data)
    listed = listed_words(pool.filter(pl.int_range(pl.len()).over("set") < _POSTS_FOR_WORDS)["text"])
    drawn = screen_data.scored(screen_data.drawn(pool, screen_data.DRAWN))
    first = Screen(folder(trained(listed, screen_data.lessons(drawn, labelled, arguments.data)), listed))
    # The encoder then scores the further posts that a first screen is unsure of, since those teach the most.
    rest = pool.join(drawn, "text", "anti", maintain_order="left")
    unsure = rest.filter(first.logits(prepared(rest["text"], split_hashtags=False)) > BAR)
    drawn = pl.concat([drawn, screen_data.scored(screen_data.drawn(unsure, screen_data.DRAWN_IF_UNSURE))])
    folder(trained(listed, screen_data.lessons(drawn, labelled, arguments.data)), listed).save(arguments.output)


if __name__ == "__main__":
    main()
