"""The encoder's last pass: it learns that everyday posts are no reports, and to keep its other answers as they are."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.special import expit
from torch.nn import functional

from groundswell.jobs.events.detection.encoder import FOLLOW_UP, KIND_LOGITS, MEANING, REPORT
from groundswell.models.encoder import Encoded, Encoder
from groundswell.models.tokenizer import Window, vocabulary
from groundswell.models.training.export import to_onnx
from groundswell.models.training.loop import Schedule, fit
from groundswell.models.training.transformer import Transformer
from recipes.common import progress_lines
from recipes.events import crises, everyday
from recipes.events.data import clear_of_tests

SCHEDULE = Schedule(epochs=1, batch_size=48, rate=1.5e-4, device="cpu")
WINDOW = 96
_DOUBTFUL, _LOWERED_BY = -2.2, 2.5
"""Of 300 unlabelled everyday posts between the first logit and 0, none was a plain report."""
_COPIES_IF_LABELLED, _CLEAR_POSTS = 5, 8_000
_CRISIS_REPORTS, _RAISED_BY = 24_000, 0.7
_KEPT_POSTS, _POSTS_FOR_SCALES = 55_000, 400


@dataclass(frozen=True)
class Lesson:
    window: Window
    before: Encoded
    report: float
    """The probability to learn. All other targets are the outputs `before`."""


def first_window(text: str) -> Window:
    return vocabulary().windows(text, WINDOW, most=1)[0]


def _read(encoder: Encoder, texts: Sequence[str]) -> list[Lesson]:
    windows = list(map(first_window, texts))
    return [Lesson(*it, expit(it[1].logits[REPORT])) for it in zip(windows, encoder.encode(windows), strict=True)]


def _everyday_lessons(encoder: Encoder, data: Path, chance: random.Random) -> list[Lesson]:
    posts = everyday.posts(data).filter(~pl.col("is_held_out"))
    read = _read(encoder, everyday.addressed(posts, data, chance))
    is_doubtful = pl.Series([bool(it.before.logits[REPORT] > _DOUBTFUL) for it in read])
    is_labelled = posts["label"].is_not_null() & (is_doubtful | (posts["set"] != "complaints"))
    clear = chance.sample((~is_labelled & ~is_doubtful).arg_true().to_list(), _CLEAR_POSTS)
    again = posts.filter(is_labelled, pl.col("set") != "complaints")
    again = pl.concat([again] * (_COPIES_IF_LABELLED - 1) + [posts.filter(is_labelled, set="complaints")])
    lessons = [(read[row], posts["label"][row]) for row in (*(is_labelled | is_doubtful).arg_true(), *clear)]
    lessons += zip(_read(encoder, everyday.addressed(again, data, chance)), again["label"], strict=True)

    def target(lesson: Lesson, label: float | None) -> float:
        lowered = expit(min(lesson.before.logits[REPORT], 0) - _LOWERED_BY)
        return {1: max(lesson.report, 0.85), 0.5: min(lesson.report, 0.5), 0: min(lowered, 0.01)}.get(label, lowered)

    return [Lesson(it.window, it.before, target(it, label)) for it, label in lessons]


def _crisis_lessons(encoder: Encoder, data: Path, chance: random.Random) -> list[Lesson]:
    """Tweets from a crisis sound like everyday ones, and would sink with them."""
    told = crises.retold_reports(data, crises.CRISES, _CRISIS_REPORTS, chance)
    read = _read(encoder, [post.text for post in clear_of_tests(told, data)])
    return [Lesson(it.window, it.before, expit(it.before.logits[REPORT] + _RAISED_BY)) for it in read]


def _loss(network: Transformer, batch: list[Lesson]) -> torch.Tensor:
    """Kinds, names and meaning count as far as a post is a report, since they are used only of those."""
    _, logits, piece_logits = network([lesson.window for lesson in batch])
    logits, piece_logits = logits.float(), piece_logits.float()
    before = torch.from_numpy(np.stack([lesson.before.logits for lesson in batch]))
    reports = torch.tensor([lesson.report for lesson in batch], dtype=torch.float32)
    tags, is_word = torch.zeros_like(piece_logits), torch.zeros_like(piece_logits)
    for row, lesson in enumerate(batch):
        firsts = list(lesson.window.firsts)
        tags[row, firsts], is_word[row, firsts] = torch.from_numpy(expit(lesson.before.piece_logits[firsts])), 1
    binary = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    details = (
        2 * binary(piece_logits, tags, is_word).sum((1, 2))
        + binary(logits[:, FOLLOW_UP], before[:, FOLLOW_UP].sigmoid())
        + 2 * functional.cross_entropy(logits[:, KIND_LOGITS], before[:, KIND_LOGITS].softmax(1), reduction="none")
        + 6 * (1 - functional.cosine_similarity(logits[:, MEANING], before[:, MEANING]))
    )
    return (binary(logits[:, REPORT], reports) + details * reports.clip(0.05)).mean()


def restrained(network: Transformer, own_posts: Sequence[str], data: Path, work: Path) -> bytes:
    """The graph after this pass, with fixed input scales. `own_posts` are texts of the encoder's own fields."""
    chance, encoder = random.Random(0), Encoder(to_onnx(network))
    kept = _read(encoder, chance.sample(sorted(set(own_posts)), _KEPT_POSTS))
    lessons = kept + _everyday_lessons(encoder, data, chance) + _crisis_lessons(encoder, data, chance)
    lengths, saved = [len(lesson.window.ids) for lesson in lessons], work / "events-restraint.pt"
    fit(network, lessons, lengths, partial(_loss, network), SCHEDULE, checkpoint=saved, progress=progress_lines())
    return to_onnx(network, [lesson.window for lesson in chance.sample(lessons, _POSTS_FOR_SCALES)])
