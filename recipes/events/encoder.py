"""Rebuild the encoder, from the one at commit 57f1fce, on two cores.

Some whole streams are kept back until the third pass. The encoder before that pass is left in the work folder, so that
the grouping can be learnt and measured on posts that it has not seen.
"""

import lzma
import random
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from math import isnan, nan
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit
from torch.nn import functional

from groundswell.jobs.events.detection.encoder import FOLLOW_UP, KIND, KIND_LOGITS, KINDS, MEANING, MEANING_SIZE, TAGS
from groundswell.model_folder import SHIPPED
from groundswell.models.encoder import GRAPH_FILE, Encoder
from groundswell.models.training.export import from_onnx
from groundswell.models.training.loop import Schedule, fit, mixed_precision, predict
from groundswell.models.training.tagger import Example, marked, tagger_folder
from groundswell.models.training.transformer import Transformer, pretrained
from recipes.common import parser, progress_lines
from recipes.events import crises
from recipes.events import data as sets
from recipes.events.data import Post, wordings
from recipes.events.restraint import WINDOW, first_window, restrained
from recipes.events.streams import DEVELOPMENT, DEVELOPMENT_ENCODER, first_encoder
from recipes.events.variation import ROLES, varied

OVERLAP = 16
PASSES = 3
SCHEDULE = Schedule(epochs=1, batch_size=64, rate=4e-4, device="cpu")
TAG_WEIGHT, KIND_WEIGHT, FOLLOW_UP_WEIGHT, MEANING_WEIGHT = 0.3, 0.5, 0.3, 2.0
_TROUBLE = re.compile(
    r"(?i)\b(attack|breach|hack|ransom|malware|botnet|leak|outage|down\b|hit\b|stole|expos|crash|fire\b|flood|storm"
    r"|tornado|hurricane|explo|bomb|kill|recall|strike|quake|collaps|fail|disrupt|offline|scam|fraud|victim|arrest"
    r"|dead|death|die[ds]|injur|wound|burn|drown|wreck|destr|damag|emergenc|evacu|rescu|police|surviv|disaster|accident"
    r"|murder|terror|war\b|weapon|blood|panic|danger|smoke|siren|trap|sink|sunk|riot|outbreak|thunder|lightning|snow)"
)
EVERYDAY_POSTS = {"tweeteval-00.txt": 14_000, "health_news-00.txt": 2_000, "sentiment140-00.tsv": 8_000}
REPLAYED_POSTS = {"hackernews": 5_000, "security_accounts": 3_000, "power_outages": 1_000}
RETELLINGS, TWEETS_IN_A_RETELLING = 50, 30


@dataclass(frozen=True)
class Lesson:
    """One training example, with the targets for every output."""

    tags: Example
    post: Post
    meaning: np.ndarray | None


def replayed(data: Path, chance: random.Random) -> list[Post]:
    """Unlabelled posts that use the words of trouble. On these the first encoder's own outputs are the targets."""
    texts = []
    for name, count in EVERYDAY_POSTS.items():
        with lzma.open(data / f"sentiment/pool/{name}.xz", "rt", encoding="utf-8") as lines:
            some = [line.split("\t")[-1] for line in lines.readlines(2**24)]
        troubled = list(filter(_TROUBLE.search, chance.sample(some, min(len(some), 12 * count))))
        texts += wordings(troubled[:count])
    for name, count in REPLAYED_POSTS.items():
        posts = sets.unlabelled(data, name)
        some = chance.sample(posts, min(len(posts), 20 * count))
        texts += [post.text for post in some if _TROUBLE.search(post.text)][:count]
    return [Post(text) for text in texts if len(text) > 10]


def material(data: Path, chance: random.Random, unseen_streams: tuple[str, ...]) -> list[tuple[list[Post], int, float]]:
    """Sets of posts, each with its number of copies, and the share of its targets that the first encoder sets."""
    streams = sets.streams(data)
    kept_back = [post for name in unseen_streams for post in streams.pop(name)]
    whole = [post for stream in streams.values() for post in stream]
    places, start = sets.entity_names(data, "loc"), datetime(2020, 1, 1, tzinfo=UTC)
    retold = [
        post
        for name, tweets in crises.tweets(data, "train").items()
        for _ in range(RETELLINGS)
        for post in crises.retold(
            chance.sample(tweets, TWEETS_IN_A_RETELLING), crises.CRISES[name], places, start, chance
        )[0]
    ]
    chosen = [
        (whole, 2, 0.1),
        ([post for post in whole if post.attackers or post.events], 2, 0.1),
        (sets.model_labelled(data) + sets.outage(data), 1, 0.5),
        (list(sets.invented()), 2, 0.2),
        ([post for post in sets.invented() if post.attackers or post.events], 4, 0.1),
        (list(sets.hackmageddon(data)), 1, 0.2),
        ([*sets.casie(data), *sets.casie_leads(data)], 2, 0.3),
        (retold, 1, 0.4),
        (replayed(data, chance), 1, 1.0),
    ]
    unseen = {sets.fingerprint(post.text) for post in kept_back}
    return [
        ([post for post in sets.clear_of_tests(posts, data) if sets.fingerprint(post.text) not in unseen], *rest)
        for posts, *rest in chosen
    ]


def stand_ins(posts: list[Post], data: Path) -> dict[str, list[str]]:
    names = {
        role: {post.text[span.start : span.end] for post in posts for span in getattr(post, role) or ()}
        for role in ROLES
    }
    proper = {role: sorted(name for name in found if name[:1].isupper()) for role, found in names.items()}
    single = [name for name in proper["victims"] + sets.entity_names(data, "per") if " " not in name]
    return proper | {"events": single, "places": sets.entity_names(data, "loc")}


def reports(data: Path) -> list[str]:
    """The texts whose meaning is taught."""
    return sorted({post.text for posts, _, _ in material(data, random.Random(2), ()) for post in posts if post.kind})


def meanings(texts: list[str]) -> dict[str, np.ndarray]:
    """Each text's direction among the main components of MiniLM's sentence vectors."""
    network, windows = pretrained(tags=1), list(map(first_window, texts))
    with mixed_precision(torch.device("cpu")):
        lengths = [len(window.ids) for window in windows]
        rows = predict(network, lengths, lambda batch: network([windows[row] for row in batch])[:1], device="cpu")
    vectors = np.stack([vector / np.linalg.norm(vector) for (vector,) in rows])
    components = np.linalg.eigh(np.cov(vectors.T))[1][:, ::-1][:, :MEANING_SIZE]
    reduced = (vectors - vectors.mean(0)) @ components
    return dict(zip(texts, (reduced / np.linalg.norm(reduced, axis=1, keepdims=True)).astype(np.float32), strict=True))


def lessons(data: Path, first: bytes, meaning: dict[str, np.ndarray], number: int) -> list[Lesson]:
    """The examples of one pass. Each pass varies the posts anew."""
    chance = random.Random(number)
    chosen = material(data, chance, DEVELOPMENT if number < PASSES else ())
    every = [post for posts, _, _ in chosen for post in posts]
    names, encoder = stand_ins(every, data), Encoder(first)
    made = []
    for posts, copies, share in chosen:
        originals = posts * copies
        shown = [varied(post, names, chance) for post in originals]
        windows = [first_window(post.text) for post in shown]
        for original, post, window, old in zip(originals, shown, windows, encoder.encode(windows), strict=True):
            tags = marked(window, [getattr(post, role) for role in ROLES])
            guessed = expit(old.piece_logits[list(window.firsts)])
            # The first encoder's victims fill in for missing labels. It hardly knew attackers, and no event's name.
            tags.targets[:, 0] = np.where(np.isnan(tags.targets[:, 0]), guessed[:, 0], tags.targets[:, 0])
            score = float(expit(old.logits[0]))
            label = score if isnan(post.label) else share * score + (1 - share) * post.label
            made.append(Lesson(replace(tags, label=label), post, meaning.get(original.text)))
    return made


def with_new_heads(graph: bytes) -> Transformer:
    """The first encoder, with outputs for follow-ups, kinds and meaning, and the event's name as its third tag."""
    old = from_onnx(graph, dropout=0.05)
    torch.manual_seed(0)
    network = Transformer(replace(old.shape, classes=MEANING.stop), old.table, 0.05)
    state = old.state_dict()
    for name in ("classify.weight", "classify.bias"):
        state[name] = torch.cat([state[name], 0.1 * network.state_dict()[name][1:]])
    state["tag.weight"][2], state["tag.bias"][2] = state["tag.weight"][1], state["tag.bias"][1] - 1
    network.load_state_dict(state)
    return network


def loss(network: Transformer, batch: list[Lesson]) -> torch.Tensor:
    def known(logits: torch.Tensor, targets: object) -> torch.Tensor:
        wanted = torch.from_numpy(np.asarray(targets, np.float32))
        weights = wanted.isfinite().float()
        return functional.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), weights, reduction="sum")

    _, logits, piece_logits = network([lesson.tags.pieces for lesson in batch])
    tags = np.full(piece_logits.shape, nan, np.float32)
    for row, lesson in zip(tags, batch, strict=True):
        row[list(lesson.tags.firsts)] = lesson.tags.targets
    kinds = torch.tensor([KINDS.index(lesson.post.kind) if lesson.post.kind else -100 for lesson in batch])
    total = known(logits[:, 0], [lesson.tags.label for lesson in batch]) + TAG_WEIGHT * known(piece_logits, tags)
    total += KIND_WEIGHT * functional.cross_entropy(logits[:, KIND_LOGITS], kinds, reduction="sum")
    total += FOLLOW_UP_WEIGHT * known(logits[:, FOLLOW_UP], [lesson.post.follow_up for lesson in batch])
    if rows := [row for row, lesson in enumerate(batch) if lesson.meaning is not None]:
        wanted = torch.from_numpy(np.stack([batch[row].meaning for row in rows]))
        total += MEANING_WEIGHT * (1 - functional.cosine_similarity(logits[rows, MEANING], wanted)).sum()
    return total / len(batch)


def own_posts(data: Path) -> list[str]:
    """Labelled posts, some of them varied, and unlabelled ones of the same fields."""
    chance = random.Random(PASSES + 1)
    posts = [post for some, _, share in material(data, chance, ()) if share < 1 for post in some]
    names = stand_ins(posts, data)
    posts = [varied(post, names, chance) if chance.random() < 0.5 else post for post in posts]
    for name, count in {"hackernews": 6_000, "headlines": 5_000, "crisislex_t6": 6_000}.items():
        posts += sets.clear_of_tests(chance.sample(sets.unlabelled(data, name), count), data)
    return [post.text for post in posts if post.text]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--output", type=Path, default=SHIPPED / "events")
    arguments, first = options.parse_args(), first_encoder()
    network, meaning = with_new_heads(first), meanings(reports(arguments.data))
    for number in range(1, PASSES + 1):
        taught = lessons(arguments.data, first, meaning, number)
        lengths = [len(lesson.tags.pieces.ids) for lesson in taught]
        saved = arguments.work / f"events-encoder-{number}.pt"
        fit(network, taught, lengths, partial(loss, network), SCHEDULE, checkpoint=saved, progress=progress_lines())
        folder = tagger_folder(network, KIND, TAGS, WINDOW, OVERLAP)
        if number < PASSES:
            folder.save(arguments.work / DEVELOPMENT_ENCODER)
    graph = restrained(network, own_posts(arguments.data), arguments.data, arguments.work)
    replace(folder, files={GRAPH_FILE: graph}).save(arguments.output)


if __name__ == "__main__":
    main()
