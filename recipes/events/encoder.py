"""Rebuild the encoder: a six-layer `teacher`, a three-layer `student`, then that student made `broad`, which ships.

`held-out` trains a stand-in that has never seen three kinds of event, to choose the settings of adaptation with.
"""

import lzma
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from groundswell.jobs.events.evaluate import average_precision
from groundswell.jobs.events.names import name_words
from groundswell.jobs.events.reader import KIND, TAGS, Reader
from groundswell.jobs.events.wording import wordings
from groundswell.text.encoder import GRAPH_FILE
from groundswell.text.model_folder import SHIPPED, ModelFolder
from groundswell.text.pieces import Window, vocabulary
from groundswell.training.export import from_onnx
from groundswell.training.loop import Schedule
from groundswell.training.tagger import Example, marked, tagger_folder, train_tagger
from groundswell.training.transformer import Transformer, pretrained
from recipes.common import parser, progress_lines, read_rows
from recipes.events import data as sets
from recipes.events.data import Post
from recipes.events.variation import varied

WINDOW, OVERLAP = 96, 16
STUDENT_LAYERS = (0, 2, 5)
TAG_WEIGHT = 6.0
UNLABELLED_POSTS = 40_000
HELD_OUT_KINDS = {"ransomware": r"\bransom", "outage": r"\b(outage|power|is down)", "flood": r"\bflood"}
_TROUBLE = (
    r"attack|breach|hack|ransom|malware|botnet|leak|outage|down\b|hit\b|stole|expos|crash|fire\b|flood|storm|tornado"
    r"|hurricane|explo|bomb|kill|recall|strike|quake|collaps|fail|disrupt|offline|scam|fraud|victim|arrest"
)
_EVERYDAY_TROUBLE = (
    r"dead|death|die[ds]|injur|wound|burn|drown|wreck|destr|damag|emergenc|evacu|rescu|police|surviv|disaster|accident"
    r"|murder|terror|war\b|weapon|blood|panic|danger|smoke|siren|trap|sink|sunk|riot|outbreak|thunder|lightning|snow"
    r"|heat"
)
EVERYDAY_POSTS = {"tweeteval-00.txt": 14_000, "health_news-00.txt": 3_000, "sentiment140-00.tsv": 8_000}
CRISIS_POSTS = 9_000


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
    troubled = [post for post in distinct.values() if re.search(rf"(?i)\b({_TROUBLE})", post.text)]
    hard = chance.sample(troubled, min(len(troubled), UNLABELLED_POSTS * 4 // 5))
    return hard + chance.sample(list(distinct.values()), UNLABELLED_POSTS - len(hard))


def everyday_sample(data: Path, development: list[Post], chance: random.Random) -> list[Post]:
    """Ordinary tweets that use the words of trouble, and crisis tweets with their crowd's labels."""
    trouble = re.compile(rf"(?i)\b({_TROUBLE}|{_EVERYDAY_TROUBLE})")
    posts = []
    for name, count in EVERYDAY_POSTS.items():
        with lzma.open(data / f"sentiment/pool/{name}.xz", "rt", encoding="utf-8") as lines:
            texts = [text for line in lines if trouble.search(text := line.split("\t")[-1])]
        posts += map(Post, wordings(chance.sample(texts, min(count, len(texts)))))
    rows = chance.sample(read_rows(data / "events/crisislex_t6/train.jsonl.gz"), CRISIS_POSTS)
    posts += map(Post, wordings([row["text"] for row in rows]), [row["label"] for row in rows])
    held = {sets.fingerprint(post.text) for post in development}
    clear = sets.clear_of_tests(posts, data)
    return [post for post in clear if len(post.text) > 10 and sets.fingerprint(post.text) not in held]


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
    options.add_argument("stages", nargs="+", choices=("teacher", "student", "broad", "held-out"))
    arguments = options.parse_args()
    train, development = labelled(arguments.data)
    for stage in arguments.stages:
        chance = random.Random(0)
        folder = SHIPPED / "events" if stage == "broad" else arguments.work / f"events-{stage}"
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
        elif stage == "broad":
            teacher, student = (ModelFolder.load(arguments.work / f"events-{s}", KIND) for s in ("teacher", "student"))
            everyday = everyday_sample(arguments.data, development, chance := random.Random(1))
            examples = taught(copies(train, 1, chance) + everyday, Reader(teacher))
            model = trained(from_onnx(student.files[GRAPH_FILE], dropout=0.05), examples, 1.2e-4, checkpoint)
        else:
            held = re.compile("|".join(HELD_OUT_KINDS.values()), re.IGNORECASE)
            posts = copies([post for post in train if post.names is None and not held.search(post.text)], 2, chance)
            network = pretrained(tags=len(TAGS)).with_layers(STUDENT_LAYERS)
            model = trained(network, list(map(example, posts)), 2.5e-4, checkpoint)
        model.save(folder)
        print(stage, report(model, development), flush=True)


if __name__ == "__main__":
    main()
