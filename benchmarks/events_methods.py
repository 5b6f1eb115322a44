"""The three methods side by side on `ddos`, the paper's ablations, and its transfer test."""

from dataclasses import replace
from tempfile import TemporaryDirectory

import polars as pl

import groundswell
from benchmarks.events_common import ddos
from groundswell import LstmOptions
from groundswell.jobs.events.paper.lstm import POOLINGS
from recipes.common import parser

PAPERS_PRIOR = 0.22
_SHORTEST_TWEET_ID = 10


def settings() -> dict[str, dict]:
    best = LstmOptions()
    networks = {
        f"1 layer, {pooling}, {'tensor' if tensor else 'joined'}": LstmOptions(
            layers=1, poolings=[pooling], tensor_layer=tensor
        )
        for pooling in POOLINGS
        for tensor in (False, True)
    }
    networks |= {f"{layers} layers, max, tensor": LstmOptions(layers=layers, poolings=["max"]) for layers in (2, 3)}
    networks["the shipped general vectors"] = replace(best, vectors="shipped")
    return {
        "encoder, no seeds": {"seeds": None},
        **{method: {"method": method} for method in ("encoder", "ngrams", "lstm")},
        **{
            f"{method}, the paper's prior and weight": {"method": method, "prior": PAPERS_PRIOR, "prior_weight": 0.1}
            for method in ("encoder", "ngrams", "lstm")
        },
        **{f"lstm, {name}": {"method": "lstm", "lstm": options} for name, options in networks.items()},
    }


def figures(result: groundswell.EventsResult, posts: pl.DataFrame) -> str:
    measured = groundswell.evaluate_events(result.mentions, posts.filter("judged").select("id", "text", "label"))
    chance = measured.reports / measured.posts
    return f"average precision {measured.average_precision:.3f} (chance {chance:.3f}), F1 {measured.f1:.3f}"


def main() -> None:
    task = ddos(parser(__doc__).parse_args().data)
    given = {"keywords": ["ddos"], "seeds": task.seeds}
    for name, options in settings().items():
        result = groundswell.events(task.posts.select("id", "date", "text"), **given | options)
        print(f"{name}: {figures(result, task.posts)}", flush=True)

    is_tweet = pl.col("id").str.len_chars() >= _SHORTEST_TWEET_ID
    tweets, titles = task.posts.filter(is_tweet), task.posts.filter(~is_tweet)
    for method in ("encoder", "ngrams", "lstm"):
        with TemporaryDirectory() as folder:
            groundswell.events(tweets.select("id", "date", "text"), method=method, **given).save(folder)
            result = groundswell.events(titles.select("id", "date", "text"), model=f"{folder}/model")
        print(f"{method}, from {len(tweets)} tweets to {len(titles)} titles: {figures(result, titles)}", flush=True)


if __name__ == "__main__":
    main()
