"""What a user's answers add on `disasters`. The crowd's training labels play the user, and no judged post is asked."""

import statistics

import polars as pl

from benchmarks.events_common import Task, disasters
from groundswell.jobs.events.candidates import Candidates
from groundswell.jobs.events.methods.encoder import EncoderMethod
from recipes.common import parser

ANSWERS = (10, 25, 50, 100, 200)
DRAWS = 3


def taught(task: Task, candidates: Candidates, answers: pl.DataFrame) -> float:
    candidates.learn(task.known(answers))
    return task.measure(candidates)[0]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = options.parse_args()
    task = disasters(arguments.data, arguments.split)
    train = task.posts.filter(pl.col("split") == "train").join(task.posts.filter("judged"), on="wording", how="anti")
    oracle = train.select("wording", pl.col("label") == 1).unique("wording", keep="first").sort("wording")
    method = EncoderMethod()
    everything, askable = (Candidates(posts["wording"], method) for posts in (task.posts, oracle))
    print(f"no seeds: {task.measure(everything)[0]:.3f}")
    print(f"all {len(oracle)} labels: {taught(task, everything, oracle):.3f}")
    answers = oracle.clear()
    print(f"seeds alone: {taught(task, everything, answers):.3f}")
    for count in ANSWERS:
        while len(answers) < count:
            everything.learn(task.known(answers))
            asked = askable.to_label(task.known(answers))
            answers = pl.concat([answers, asked.join(oracle, on="wording", maintain_order="left")])
        by_chance = statistics.mean(taught(task, everything, oracle.sample(count, seed=seed)) for seed in range(DRAWS))
        print(
            f"{count} answers: to_label {taught(task, everything, answers.head(count)):.3f}, random {by_chance:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
