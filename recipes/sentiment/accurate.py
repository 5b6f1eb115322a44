"""Build the `accurate` model: an earlier encoder is trained on."""

from dataclasses import replace
from pathlib import Path

import polars as pl
import torch

from groundswell.jobs.sentiment.classifier.encoder import windows
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.classifier.topics import has_topic
from groundswell.jobs.sentiment.training.fitting import Fitting
from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.models.encoder import GRAPH_FILE
from groundswell.models.training.classifier import Inputs
from groundswell.models.training.export import from_onnx, to_onnx
from groundswell.models.training.loop import Schedule
from groundswell.models.training.transformer import Transformer
from recipes.common import parser, progress_lines
from recipes.sentiment.lessons import TWEETEVAL, Lessons
from recipes.sentiment.released import START, released, with_topics

SCHEDULE = Schedule(epochs=1, batch_size=128, rate=2.5e-4)
REPLAY_WEIGHT = 2.5
FROZEN_LAYERS = 2
SHARE_OF_FIRST = 0.15
CALIBRATION_TEXTS, DRIFT_POSTS = 300, 3000


def freeze_lowest(network: Transformer) -> None:
    """Which saves a quarter of the time."""
    for part in (network.positions, network.word_shapes, network.embedded, *network.layers[:FROZEN_LAYERS]):
        part.requires_grad_(False)


def finished(trained: ModelFolder, first: ModelFolder, texts: pl.Series, posts: pl.Series) -> ModelFolder:
    """Moved a little way back to `first`, which restores some of what it knew (Wortsman and others, 2022).

    `texts` fix the graph's scales. On `posts`, the feeling toward a topic is made to lean to no class more than it did.
    """
    network, earlier = (from_onnx(model.files[GRAPH_FILE], to_train=False) for model in (trained, first))
    weights = network.state_dict()
    for name, old in earlier.state_dict().items():
        weights[name][: len(old)].lerp_(old, SHARE_OF_FIRST)  # It has no row for salience.
    marked = windows(posts.filter(has_topic(posts)).sample(DRIFT_POSTS, seed=0))
    now, before = (Inputs.of_windows(own, marked).all_logits().mean(axis=0) for own in (network, earlier))
    toward = slice(len(LABELS), 2 * len(LABELS))
    network.cpu().classify.bias.data[toward] -= torch.from_numpy((now - before)[toward])
    sample = [window for text in windows(texts.sample(CALIBRATION_TEXTS, seed=0)) for window in text]
    # A few inputs of each layer's last product are so large that one fixed scale would blur the rest.
    return replace(trained, files={GRAPH_FILE: to_onnx(network, sample, unfixed=("narrow",))})


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--output", type=Path, default=SHIPPED / "sentiment-accurate")
    arguments = options.parse_args()
    start, lessons = released("accurate", arguments.work, START), Lessons(arguments.data, arguments.work, seed=1)
    network = from_onnx(start.files[GRAPH_FILE], dropout=0)
    freeze_lowest(network)
    texts, targets = lessons.examples(REPLAY_WEIGHT)
    checkpoint = arguments.work / "sentiment-accurate.pt"
    fitting = Fitting(start.settings, lessons.development(), SCHEDULE, None, checkpoint, progress_lines())
    trained = fitting.encoder(network, texts, targets)
    first, posts = released("accurate", arguments.work), with_topics(lessons.pool({"tweeteval": TWEETEVAL}), 1)
    fitting.calibrated(finished(trained, first, texts, posts), []).save(arguments.output)


if __name__ == "__main__":
    main()
