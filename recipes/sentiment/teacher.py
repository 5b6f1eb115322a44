"""Fine-tune RoBERTa-base on SemEval, as the teacher of the shipped models.

Its six logits are the post's feeling, then the feeling toward the topic, each as if the classes were equally common.
"""

import html
import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tokenizers import CompiledTokenizer, Tokenizer
from torch.nn import functional

from groundswell.text.encoder import Encoder, Floats
from groundswell.text.pieces import Pieces
from groundswell.training.export import to_onnx
from groundswell.training.loop import Schedule, fit
from groundswell.training.transformer import pretrained, pretrained_file
from recipes.common import parser, progress_lines
from recipes.sentiment.data import Labelled, semeval

TEACHER = "FacebookAI/roberta-base"
POSTS_IN_A_CLASS = 11_000
MOST_PIECES = 96


@cache
def tokenizer() -> CompiledTokenizer:
    return Tokenizer.from_file(str(pretrained_file(TEACHER, "tokenizer.json"))).compile()


def teacher_pieces(text: str, topic: str | None = None) -> Pieces:
    text = " ".join(re.sub(r"https?://\S+", "http", html.unescape(text)).split())
    text = re.sub(r"@\w+", lambda name: name[0] if topic and topic.lower() in name[0].lower() else "@user", text)
    *ids, last = tokenizer().encode(f" {text}").ids
    ids = [*ids[:MOST_PIECES], last, *(tokenizer().encode(f" {topic}").ids[1:] if topic else [])]
    return Pieces(ids, [0] * len(ids))


class Teacher:
    """The int8 form that `main` leaves in the work folder."""

    def __init__(self, work: Path) -> None:
        table = pretrained(TEACHER).table.numpy()
        self._encoder = Encoder((work / "sentiment-teacher.onnx").read_bytes(), table.__getitem__)

    def logits(self, posts: Sequence[tuple[str, str | None]]) -> Floats:
        return np.array([post.logits for post in self._encoder.encode([teacher_pieces(*post) for post in posts])])


def evened(posts: list[Labelled]) -> list[Labelled]:
    """Every negative post, since they are scarce, and a sample of the rest."""
    chance = random.Random(0)
    classes = [[post for post in posts if post.label == label] for label in range(3)]
    return [post for members in classes for post in chance.sample(members, min(len(members), POSTS_IN_A_CLASS))]


def log_shares(labels: list[int | None]) -> torch.Tensor:
    counts = Counter(labels)
    return torch.tensor([counts[label] for label in range(3)]).log().log_softmax(0)


def main() -> None:
    arguments = parser(__doc__).parse_args()
    posts = evened(semeval(arguments.data)[0])
    shares = log_shares([post.label for post in posts]), log_shares([post.topic_label for post in posts])
    examples = [(teacher_pieces(post.text, post.topic), post) for post in posts]
    network = pretrained(TEACHER, classes=6, dropout=0)
    network.freeze_below(4)

    def loss(batch: list[tuple[Pieces, Labelled]]) -> torch.Tensor:
        overall, toward = network([pieces for pieces, _ in batch])[1].cpu().split(3, dim=1)
        labels = torch.tensor([post.label for _, post in batch])
        topic_labels = torch.tensor([-100 if post.topic_label is None else post.topic_label for _, post in batch])
        topic_loss = functional.cross_entropy(toward + shares[1], topic_labels, reduction="sum") / len(batch)
        return functional.cross_entropy(overall + shares[0], labels) + topic_loss

    lengths = [len(pieces.ids) for pieces, _ in examples]
    checkpoint = arguments.work / "sentiment-teacher.pt"
    fit(network, examples, lengths, loss, Schedule(1, 24, 4e-5), checkpoint=checkpoint, progress=progress_lines())
    (arguments.work / "sentiment-teacher.onnx").write_bytes(to_onnx(network))


if __name__ == "__main__":
    main()
