"""Rebuild the event encoder: a six-layer teacher, then the shallower student that ships.

`held-out` trains a stand-in that has never seen three kinds of event, to choose the settings of adaptation with.
"""

import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from groundswell.jobs.events.evaluate import average_precision
from groundswell.jobs.events.names import name_words
from groundswell.jobs.events.reader import KIND, TAGS, Reader
from groundswell.text.encoder import GRAPH_FILE
from groundswell.text.model_folder import SHIPPED, ModelFolder
from groundswell.text.pieces import Window, vocabulary
from groundswell.training.export import from_onnx
from groundswell.training.loop import Schedule
from groundswell.training.tagger import Example, marked, tagger_folder, train_tagger
from groundswell.training.transformer import Transformer, pretrained
from recipes.common import parser, progress_lines
from recipes.events import data as sets
from recipes.events.data import Post
from recipes.events.variation import varied

WINDOW, OVERLAP = 96, 16
STUDENT_LAYERS = (0, 2, 5)
TAG_WEIGHT = 6.0
UNLABELLED_POSTS = 40_000
HELD_OUT_KINDS = {"ransomware": r"\bransom", "outage": r"\b(outage|power|is down)", "flood": r"\bflood"}
_TROUBLE = re.compile(
    r"\b(attack|breach|hack|ransom|malware|botnet|leak|outage|down\b|hit\b|stole|expos|crash|fire\b|flood|storm|tornado"
    r"|hurricane|explo|bomb|kill|recall|strike|quake|collaps|fail|disrupt|offline|scam|fraud|victim|arrest)",
    re.IGNORECASE,
)


def labelled(data: Path) -> tuple[list[Post], list[Post]]:
    """Training posts, and the model-labelled posts kept back for development."""
    real = sets.clear_of_tests(sets.model_labelled(data) + sets.outage(data), data)
    others = sets.clear_of_tests([*sets.invented(), *sets.casie(data), *sets.named_entities(data)], data)
    return [post for post in real if not sets.is_development(post)] + others, list(filter(sets.is_development, real))


def copies(posts: list[Post], count: int, chance: random.Random) -> list[Post]:
    names = sorted({name for post in posts for name in post.victim_names() if not name.islower()})
    return [varied(post, names, chance) for _ in range(count) for post in posts]


def first_window(post: Post) -> Window:
    return vocabulary().windows(post.text, WINDOW, most=1)[0]


def example(post: Post) -> Example:
    return marked(first_window(post), (post.victims, post.attackers, post.names), post.label)


def taught(posts: list[Post], teacher: Reader) -> list[Example]:
    """The teacher's probabilities, averaged with the labels where there are any."""
    examples = list(map(example, posts))
    texts = [post.text[: max(first_window(post).ends, default=0)] for post in posts]
    return [
        replace(
            known,
            targets=np.nanmean([known.targets, tagged.probabilities], axis=0),
            label=float(np.nanmean([known.label, expit(tagged.logits[0])])),
        )
        for known, tagged in zip(examples, teacher.tagger.tag(texts, progress=progress_lines()), strict=True)
    ]


def unlabelled_sample(data: Path, development: list[Post], chance: random.Random) -> list[Post]:
    """Mostly posts that sound like trouble, since those are the ones that are hard to tell apart."""
    posts = sets.clear_of_tests([post for name in sets.UNLABELLED for post in sets.unlabelled(data, name)], data)
    distinct = {sets.fingerprint(post.text): post for post in posts if len(post.text) > 10}
    for post in development:
        distinct.pop(sets.fingerprint(post.text), None)
    troubled = [post for post in distinct.values() if _TROUBLE.search(post.text)]
    hard = chance.sample(troubled, min(len(troubled), UNLABELLED_POSTS * 4 // 5))
    return hard + chance.sample(list(distinct.values()), UNLABELLED_POSTS - len(hard))


def report(model: ModelFolder, posts: list[Post]) -> str:
    posts = [post for post in posts if post.label != 0.5]
    readings = Reader(model).read([post.text for post in posts])
    area = average_precision(readings["logit"].to_numpy(), np.array([post.label == 1 for post in posts]))
    right = [
        bool(found) and name_words(found[0]) in map(name_words, post.victim_names())
        for post, found in zip(posts, readings["victims"].to_list(), strict=True)
        if post.victims
    ]
    return f"{len(posts)} development posts: average precision {area:.3f}, victim exactly right {np.mean(right):.3f}"


def trained(network: Transformer, examples: list[Example], rate: float, checkpoint: Path) -> ModelFolder:
    schedule = Schedule(epochs=1, rate=rate)
    train_tagger(network, examples, schedule, tag_weight=TAG_WEIGHT, checkpoint=checkpoint, progress=progress_lines())
    return tagger_folder(network, KIND, TAGS, WINDOW, OVERLAP)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("stages", nargs="+", choices=("teacher", "student", "held-out"))
    arguments = options.parse_args()
    train, development = labelled(arguments.data)
    for stage in arguments.stages:
        chance = random.Random(0)
        folder = SHIPPED / "events" if stage == "student" else arguments.work / f"events-{stage}"
        checkpoint = arguments.work / f"events-{stage}.pt"
        if stage == "teacher":
            model = trained(
                pretrained(tags=len(TAGS)), list(map(example, copies(train, 3, chance))), 1.5e-4, checkpoint
            )
        elif stage == "student":
            teacher = ModelFolder.load(arguments.work / "events-teacher", KIND)
            posts = copies(train, 2, chance) + copies(unlabelled_sample(arguments.data, development, chance), 1, chance)
            network = from_onnx(teacher.files[GRAPH_FILE], dropout=0).with_layers(STUDENT_LAYERS)
            model = trained(network, taught(posts, Reader(teacher)), 2.5e-4, checkpoint)
        else:
            held = re.compile("|".join(HELD_OUT_KINDS.values()), re.IGNORECASE)
            posts = copies([post for post in train if post.names is None and not held.search(post.text)], 2, chance)
            network = pretrained(tags=len(TAGS)).with_layers(STUDENT_LAYERS)
            model = trained(network, list(map(example, posts)), 2.5e-4, checkpoint)
        model.save(folder)
        print(stage, report(model, development), flush=True)


if __name__ == "__main__":
    main()
