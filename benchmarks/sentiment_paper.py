"""The ablation and test scores of Nabil, Aly and Atiya (2016), on their splits.

It uses the embeddings that `recipes.sentiment.embeddings` leaves in the work folder.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import torch

from groundswell import GruOptions, SentimentClassifier
from groundswell.jobs.sentiment.classifier.network import OnnxNetwork
from groundswell.jobs.sentiment.evaluation import evaluate, scale
from groundswell.jobs.sentiment.labelled import numbered
from groundswell.jobs.sentiment.paper.method import schedule, train_gru
from groundswell.jobs.sentiment.training.fitting import Fitting
from groundswell.jobs.sentiment.training.train import split
from groundswell.models.training.classifier import Targets
from recipes.common import parser
from recipes.sentiment.data import paper_split
from recipes.sentiment.embeddings import load_embeddings

PAPER = GruOptions()
VARIANTS = {
    "static": replace(PAPER, embeddings="static", split_hashtags=False),
    "fine-tuned": replace(PAPER, split_hashtags=False),
    "fine-tuned, hashtags split": PAPER,
    "the same, dropout 0.9": replace(PAPER, dropout=0.9),
    "the same, joined by feature": replace(PAPER, join="feature"),
}


def measured(data: Path, work: Path, variant: str, subtask: str) -> str:
    torch.set_num_threads(1)
    posts, test = paper_split(data, subtask)
    labels, measure = scale(posts, None), {"a": "f1-pn", "b": "macro-recall"}[subtask]
    train, development = (numbered(part, labels) for part in split(posts, labels, None))
    fitting = Fitting({"labels": labels, "knows_topics": False}, development, schedule(None), measure)
    targets = Targets.gold(train.select("label").to_numpy(), len(labels))
    model = train_gru(load_embeddings(work), train["text"], targets, VARIANTS[variant], fitting)
    tested = evaluate(SentimentClassifier()._use(OnnxNetwork(model)), test.with_columns(topic=None), labels, {})
    figures = model.settings["epochs"]["figures"]
    score = tested.f1_pn if subtask == "a" else tested.macro_recall
    return f"{subtask.upper()}, {variant}, {len(train)} posts: development {max(figures):.3f}, test {score:.3f}"


def main() -> None:
    arguments = parser(__doc__).parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        runs = [
            pool.submit(measured, arguments.data, arguments.work, name, task) for task, name in product("ab", VARIANTS)
        ]
        for run in runs:
            print(run.result(), flush=True)


if __name__ == "__main__":
    main()
