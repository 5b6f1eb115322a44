"""Rebuild the model that merges incidents: the table of how rare each term is, and the network that judges a pair."""

import io
import lzma
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
import torch
from safetensors.numpy import save
from scipy import sparse
from torch import nn

from groundswell.jobs.events.detection.detector import LEAST_SCORE
from groundswell.jobs.events.detection.keywords import has_keyword
from groundswell.jobs.events.incidents import clustering
from groundswell.jobs.events.incidents.index import candidate_pairs
from groundswell.jobs.events.incidents.profiles import Floats, Positions, Profiles
from groundswell.jobs.events.incidents.similarity import WEIGHTS_FILE, Comparison, chance_of_same
from groundswell.jobs.events.incidents.terms import KIND, RARITY_FILE, terms_of
from groundswell.model_folder import SHIPPED, ModelFolder
from recipes.common import parser
from recipes.events import data as sets
from recipes.events import streams

BACKGROUND = ("hackernews", "security_accounts", "power_outages", "headlines")
MOST_BACKGROUND_POSTS, EVERYDAY_POSTS, RAREST_SHARE = 100_000, 80_000, 2e-5
HIDDEN, STEPS, BATCH, NETWORKS_IN_EACH_ROUND = 32, 2_000, 1_024, (1, 3)
KIN = 0.15
"""The target for a mass incident and one of its victims' own, which are better kept apart."""
STREAM_WEIGHTS = {
    "crises": 0.05,
    "security reports": 0.3,
    "lookalikes": 0.3,
    "headlines": 2,
    "troubled victims": 3,
    "repeated": 2,
}
"""By the start of a stream's name. The others weigh 1."""
KEYWORDS = ("breach", "hack", "ransom", "attack")


def rarity_table(data: Path) -> bytes:
    """A term's share of the posts, in the set where it is commonest. A burst in one month counts for little."""
    backgrounds = []
    for name in BACKGROUND:
        posts = sets.unlabelled(data, name)
        backgrounds.append([(post.date[:7], post.text) for post in posts[:: len(posts) // MOST_BACKGROUND_POSTS + 1]])
    with lzma.open(data / "sentiment/pool/tweeteval-00.txt.xz", "rt", encoding="utf-8") as lines:
        backgrounds.append([(str(n % 4), text) for n, text in enumerate(islice(lines, EVERYDAY_POSTS))])
    # Words such as "recall" are rare in general, but common among the reports of one kind.
    reports = [post for post in sets.invented() if post.kind]
    for kind in sorted({post.kind for post in reports}):
        backgrounds.append([(str(n % 8), post.text) for n, post in enumerate(reports) if post.kind == kind])
    shares = []
    for posts in backgrounds:
        months, texts = zip(*posts, strict=True)
        counts, month = terms_of(pl.Series(texts)), np.unique(months, return_inverse=True)[1]
        monthly = sparse.csr_array((np.ones(len(month)), (month, np.arange(len(month))))) @ counts.counts
        share = (monthly.sqrt().sum(axis=0) / np.sqrt(np.bincount(month)).sum()) ** 2
        is_spread = monthly.sign().sum(axis=0) >= 3
        shares.append(pl.DataFrame({"term": counts.terms, "share": share}).filter(is_spread))
    table = pl.concat(shares).group_by("term").max().filter(pl.col("share") > RAREST_SHARE).sort("term")
    percent = (100 * pl.col("share").log() / np.log(RAREST_SHARE)).round().cast(pl.UInt8)
    table.select("term", percent=percent).write_parquet(content := io.BytesIO(), compression_level=19)
    return content.getvalue()


def variants(name: str, posts: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A stream whole, thinned out and by keyword, since users' streams differ in density."""
    posts = posts.filter(pl.col("score") >= LEAST_SCORE).unique("wording", keep="first", maintain_order=True)
    yield posts
    if name not in ("troubled victims", "lookalikes", "repeated outages"):
        yield posts.gather_every(3)
        yield posts.gather_every(8, 1)
    if name in ("security reports", "headlines", "headlines-dev"):
        yield from (posts.filter(has_keyword(pl.col("wording"), [keyword])) for keyword in KEYWORDS)


class Recorder:
    """Clusters a stream, and notes the features and the truth of each pair that is judged on the way."""

    def __init__(self, posts: pl.DataFrame, known: dict, weights: dict[str, Floats] | None, damping: float) -> None:
        alone = pl.when(pl.col("label") != 0.5).then(pl.format("post {}", "row"))
        truth = posts.select(pl.coalesce("incident", alone)).to_series()
        names = truth.drop_nulls().unique().sort().to_list()
        rows, columns = truth.is_not_null().arg_true(), truth.drop_nulls().cast(pl.Enum(names)).to_physical()
        labels = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(posts), len(names)), np.float32)
        place = {name: number for number, name in enumerate(names)}
        kin = sparse.lil_array(sparse.eye_array(len(names)))
        for name in names:
            if (parent := known.get(name, {}).get("parent")) in place:
                kin[place[name], place[parent]] = kin[place[parent], place[name]] = KIN
        self.kin, self.weights, self.damping, self.notes = kin.tocsr(), weights, damping, []
        cuts = pl.col("date").dt.truncate("2d"), pl.col("date").dt.truncate("1w"), pl.col("victims").list.first()
        self.pieces = [
            posts.select(pl.struct(truth, cut=cut).rank("dense") - 1).to_series().to_numpy().astype(int) for cut in cuts
        ]
        self.posts, self.labels = Profiles.of_posts(posts), labels

    def run(self) -> list[np.ndarray]:
        posts = Labelled.of(self.posts, self.labels)
        clustering.cluster(posts, self.score)
        # Clustering meets few pairs of large groups, so some are made: each incident cut up by time, and by victim.
        for groups in self.pieces if self.weights is None else ():
            pieces = posts.merged(groups)
            clustering.merge(
                pieces := pieces.take(np.flatnonzero(pieces.posts >= 4)), candidate_pairs(pieces), 0.5, self.score
            )
        return self.notes

    def score(self, profiles: "Labelled", pairs: Positions) -> Floats:
        labelled = profiles.labels.sum(axis=1)
        shares = sparse.diags_array(1 / labelled.clip(1)) @ profiles.labels
        # The chance that a post of one side and a post of the other are about one incident.
        target = (shares @ self.kin)[pairs[0]].multiply(shares[pairs[1]]).sum(axis=1).clip(max=1)
        decided = (labelled / profiles.posts)[pairs].prod(axis=0)
        features = np.array([*Comparison(profiles).features(*pairs).values()], np.float32).T
        # A famous incident has hundreds of easy pairs, which would drown the rest.
        large, small = profiles.posts[pairs]
        self.notes.append(np.column_stack([features, target, decided * small / large**self.damping]))
        if self.weights is None:
            return target * np.random.default_rng(0).uniform(0.6, 1, len(target))
        return chance_of_same(profiles, pairs, self.weights)


class Labelled(Profiles):
    """Profiles that also sum their posts' true incidents."""

    labels: sparse.csr_array

    @classmethod
    def of(cls, profiles: Profiles, labels: sparse.csr_array) -> "Labelled":
        labelled = cls(*(getattr(profiles, name) for name in cls.__dataclass_fields__))
        labelled.labels = labels
        return labelled

    def take(self, rows: Positions) -> "Labelled":
        return self.of(super().take(rows), self.labels[rows])

    def merged(self, groups: Positions, rows: Positions | None = None) -> "Labelled":
        rows, shape = np.arange(len(self)) if rows is None else rows, (groups.max(initial=-1) + 1, len(self))
        sums = sparse.csr_array((np.ones(len(groups)), (groups, rows)), shape)
        return self.of(super().merged(groups, rows), sums @ self.labels)


def averaged(networks: list[dict[str, Floats]]) -> dict[str, Floats]:
    """One wide network whose logit is the mean of theirs. It makes fewer odd mistakes than any one of them."""
    each = {name: [network[name] for network in networks] for name in networks[0]}
    return {
        "hidden.weight": np.vstack(each["hidden.weight"]),
        "hidden.bias": np.hstack(each["hidden.bias"]),
        "output.weight": np.hstack(each["output.weight"]) / len(networks),
        "output.bias": np.mean(each["output.bias"], axis=0),
    }


def fitted(notes: np.ndarray, seed: int) -> dict[str, Floats]:
    features, target, weight = (torch.tensor(it, dtype=torch.float32) for it in (notes[:, :-2], *notes[:, -2:].T))
    centre, spread = features.mean(0), features.std(0)
    torch.manual_seed(seed)
    network = nn.Sequential(hidden := nn.Linear(len(centre), HIDDEN), nn.ReLU(), output := nn.Linear(HIDDEN, 1))
    optimiser = torch.optim.AdamW(network.parameters(), 0.02, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for rows in torch.multinomial(weight, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
        logits = network((features[rows] - centre) / spread)[:, 0]
        nn.functional.binary_cross_entropy_with_logits(logits, target[rows]).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    scaled = hidden.weight / spread
    weights = {"hidden.weight": scaled, "hidden.bias": hidden.bias - scaled @ centre}
    weights |= {"output.weight": output.weight, "output.bias": output.bias}
    return {name: value.detach().numpy() for name, value in weights.items()}


def train(labelled: streams.Streams, leave_out: tuple[str, ...] = ()) -> dict[str, Floats]:
    """The first round follows the truth. Later ones add the pairs that the network's own merges lead to."""
    weights, notes = None, []
    for networks in NETWORKS_IN_EACH_ROUND:
        for name, whole in labelled.posts.items():
            for posts in () if name.startswith(leave_out) else variants(name, whole):
                damping = 0.25 if name.startswith("crises") else 0.6
                own = np.vstack(Recorder(posts, labelled.known, weights, damping).run())
                own[:, -1] *= next((it for start, it in STREAM_WEIGHTS.items() if name.startswith(start)), 1)
                notes.append(own.astype(np.float32))
        weights = averaged([fitted(np.vstack(notes), seed) for seed in range(networks)])
    return weights


def main() -> None:
    options = parser(__doc__)
    options.add_argument("stage", choices=("rarity", "network"))
    arguments = options.parse_args()
    folder = SHIPPED / "incidents"
    if arguments.stage == "rarity":
        files = {RARITY_FILE: rarity_table(arguments.data)}
    else:
        weights = train(streams.load(arguments.data, arguments.work))
        files = ModelFolder.load(folder, KIND).files | {WEIGHTS_FILE: save(weights)}
    ModelFolder(KIND, {}, files).save(folder)


if __name__ == "__main__":
    main()
