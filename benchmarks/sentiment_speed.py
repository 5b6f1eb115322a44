"""Posts a second from raw text to labels on every core: both models, VADER, and the teacher as int8 ONNX.

Models are loaded beforehand. The teacher is the one that its recipe leaves in the work folder.
"""

import os
import time
from collections.abc import Callable
from multiprocessing import get_context

import polars as pl

from benchmarks.sentiment_accuracy import read, row, vader_score
from groundswell import sentiment
from groundswell.jobs.sentiment.models import load_model
from recipes.common import parser
from recipes.sentiment.teacher import Teacher

SETS = ("semeval_a/2017test", "semeval_a/2016test", "airline/test")
ROUNDS = 3


def main() -> None:
    arguments = parser(__doc__).parse_args()
    texts = pl.concat([read(arguments.data, name)["text"] for name in SETS]).unique(maintain_order=True).shuffle(0)
    cores = len(os.sched_getaffinity(0))
    teacher = Teacher(arguments.work)
    with get_context("spawn").Pool(cores) as pool:
        tools: dict[str, tuple[int, Callable[[pl.Series], object]]] = {
            "VADER, one process": (10_000, lambda posts: [vader_score(text) for text in posts]),
            f"VADER, {cores} processes": (len(texts), lambda posts: pool.map(vader_score, posts.to_list(), 500)),
            "fast": (len(texts), load_model("fast").score),
            "fast, the whole job": (len(texts), lambda posts: sentiment(posts.to_list(), model="fast")),
            "RoBERTa-base, int8": (600, lambda posts: teacher.logits([(text, None) for text in posts])),
            "accurate": (4096, load_model("accurate").score),
        }
        best = dict.fromkeys(tools, 0.0)
        # Turn about, so that a busy spell of the machine falls on all alike. The best round counts.
        for _ in range(ROUNDS):
            for name, (count, run) in tools.items():
                started = time.perf_counter()
                run(texts.head(count))
                best[name] = max(best[name], count / (time.perf_counter() - started))
    for name, rate in best.items():
        row(name, tools[name][0], f"{rate:,.0f}")


if __name__ == "__main__":
    main()
