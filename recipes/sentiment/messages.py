"""Messages to companies and long texts, put together from the model-written `parts` and from real reviews.

Each is labelled by its parts: a greeting, a courtesy or a fact changes nothing, and a closing verdict decides.
"""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.text.words import TOPIC_MARK
from recipes.sentiment.contrasts import Writer

NEGATIVE, NEUTRAL, POSITIVE = range(3)
CORES = {NEGATIVE: "complaint", NEUTRAL: "request", POSITIVE: "praise"}
VERDICTS = {NEGATIVE: "bad verdict", POSITIVE: "good verdict"}
TURNS = {NEGATIVE: "turn for the worse", POSITIVE: "turn for the better"}
CONCESSIONS = {NEGATIVE: "small mercy", POSITIVE: "small gripe"}
HANDLE_ENDINGS = [*[""] * 8, "Help", "Support", "Cares", "UK", "Air", "Bank", "Rail", "Hotels", "Mobile", "_US", "App"]

Message = tuple[str, int]


def parts(*, held_out: bool) -> dict[str, list[str]]:
    """The parts by their kind. One in eight is held out."""
    by_kind = defaultdict(list)
    for kind, text in pl.read_csv(Path(__file__).with_name("parts") / "*.tsv", separator="\t", quote_char=None).rows():
        if (zlib.crc32(text.encode()) % 8 == 0) == held_out:
            by_kind[kind].append(text)
    return by_kind


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)


def thinned(text: str, chance: random.Random) -> str:
    """Without a few of its inner sentences, so that a text which is read many times is not learnt by heart."""
    every = sentences(text)
    return " ".join(part for place, part in enumerate(every) if place in (0, len(every) - 1) or chance.random() < 0.75)


class Composer(random.Random):
    """`reviews` holds real ones by their label, and `prose` real sentences that state no feeling."""

    def __init__(
        self,
        own: dict[str, list[str]],
        names: Sequence[str],
        reviews: dict[int, list[str]],
        prose: list[str],
        seed: int,
    ) -> None:
        super().__init__(seed)
        self.own, self.names, self.prose = own, names, prose
        self.short = {label: [text for text in texts if 25 < len(text) < 150] for label, texts in reviews.items()}
        self.long = {label: [text for text in texts if 60 < len(text) < 650] for label, texts in reviews.items()}

    def part(self, kind: str, chance: float = 1) -> str:
        return self.choice(self.own[kind]) if self.random() < chance else ""

    def joined(self, *sentences: str) -> str:
        kept = [sentence for sentence in sentences if sentence]
        text = " ".join([*(part + "." * part[-1].isalnum() for part in kept[:-1]), *kept[-1:]])
        text = text.rstrip(".!") if self.random() < 0.2 else text
        return text.lower() if self.random() < 0.1 else text

    def core(self, label: int) -> str:
        """What a message is about. A request beside a complaint or praise leaves the label as it is."""
        if label != NEUTRAL and self.random() < 0.1:
            return self.choice(self.short[label])
        other = self.part(self.choice([CORES[label], "request", "fact"]), 0.3)
        own = self.part(f"post {LABELS[label]}" if self.random() < 0.15 else CORES[label])
        return self.joined(*self.sample([own, other], 2))

    def addressed(self, text: str) -> str:
        """With a company, marked as the topic, as the one that the text speaks to."""
        name = self.choice(self.names)
        handle = f"{TOPIC_MARK}@{name.replace(' ', '')}{self.choice(HANDLE_ENDINGS)}"
        others = [f"{text} {handle}", f"hey {handle} {text}", f".{handle} {text}", f"{TOPIC_MARK}{name}, {text}"]
        return f"{handle} {text}" if self.random() < 0.7 else self.choice(others)

    def label(self) -> int:
        return self.choices([NEGATIVE, NEUTRAL, POSITIVE], [9, 7, 4])[0]

    def tweet(self) -> Message:
        label = self.label()
        if self.random() < 0.3:
            return self.addressed(self.joined(self.core(label), self.part("courtesy", 0.3))), label
        own = [self.part(f"post {LABELS[label]}"), self.part(f"post {LABELS[self.choice([label, NEUTRAL])]}", 0.15)]
        return self.addressed(self.joined(*self.sample(own, 2))), label

    def ticket(self) -> Message:
        label = self.label()
        text = self.joined(self.part("greeting", 0.4), self.core(label), self.part("courtesy", 0.75))
        if self.random() < 0.15:
            text = f"{self.choice(['Dear', 'Hi', 'Hello'])} {TOPIC_MARK}{self.choice(self.names)} team, {text}"
        return text, label

    def thanked(self) -> Message:
        """Thanks for help that is only asked for, however warm, are no praise."""
        label = self.choices([NEGATIVE, NEUTRAL, POSITIVE], [3, 6, 1])[0]
        return self.joined(self.part("greeting", 0.4), self.core(label), self.part("warm courtesy")), label

    def answer(self) -> Message:
        label = self.choices([NEGATIVE, NEUTRAL, POSITIVE], [2, 1, 2])[0]
        kinds = [f"answer {LABELS[label]}"] * 2 + [CORES[label], VERDICTS.get(label, "fact")]
        return self.joined(self.part(self.choice(kinds))), label

    def review(self) -> Message:
        label = self.choices([NEGATIVE, NEUTRAL, POSITIVE], [8, 1, 8])[0]
        text = self.part(f"review {LABELS[label]}")
        return thinned(text, self) if self.random() < 0.7 else text, label

    def facts(self, most: int) -> list[str]:
        share = self.random()
        return [self.part("fact", share) or self.choice(self.prose) for _ in range(self.randint(1, most))]

    def buried(self) -> Message:
        """Plain facts, and one sentence that gives a feeling or none. It mostly comes last."""
        label, facts = self.choice([NEGATIVE, NEUTRAL, POSITIVE]), self.facts(self.choice([4, 4, 10, 18, 45]))
        kind = VERDICTS[label] if label in VERDICTS and self.random() < 0.6 else CORES[label]
        facts.insert(len(facts) if self.random() < 0.7 else self.randrange(len(facts)), self.part(kind))
        return self.joined(self.part("greeting", 0.2), *facts, self.part("courtesy", 0.25)), label

    def reversed(self) -> Message:
        """An opinion, then a change of mind. Some end as they began, so a closing remark alone is no sign of one."""
        label = self.choice([NEGATIVE, POSITIVE])
        if self.random() < 0.35:
            ending = self.choice([VERDICTS[label], CONCESSIONS[label], CONCESSIONS[label], "courtesy"])
            return self.joined(self.choice(self.long[label]), self.part(ending)), label
        openings = [self.choice(self.long[2 - label]), self.core(2 - label), self.part(f"answer {LABELS[2 - label]}")]
        opening = self.choices(openings, [3, 2, 1])[0]
        if self.random() < 0.4:
            endings = [self.part(VERDICTS[label]), self.part(f"answer {LABELS[label]}"), self.choice(self.short[label])]
            return self.joined(opening, self.part("retraction"), self.choices(endings, [2, 1, 1])[0]), label
        return self.joined(opening, self.part(TURNS[label]), self.part(VERDICTS[label], 0.3)), label

    def lengthened(self) -> Message:
        """Reviews that agree, end to end, with facts and a point for the other side. Few real ones are so long."""
        label = self.choice([NEGATIVE, POSITIVE])
        inner = [self.choice(self.long[label]) for _ in range(self.randint(1, 3))] + self.facts(4)
        inner += [self.choice(self.short[2 - label]) for _ in range(self.randint(0, 2))]
        ending = self.part(VERDICTS[label], 0.4) or self.choice(self.long[label])
        return self.joined(*self.sample(inner, len(inner)), ending), label

    def named_once(self) -> Message:
        """A long text that names its topic at the start. What follows is about the topic, unless it names a rival."""
        label, topic, rival = self.choice([NEGATIVE, POSITIVE]), *self.sample(self.names, 2)
        opening = self.part("introduction").format(TOPIC_MARK + topic)
        if self.random() < 0.7:
            text, label = self.choice([self.buried, self.buried, self.review, self.reversed, self.lengthened])()
            return self.joined(opening, text), label
        own = Writer(self.names, self.getrandbits(32)).opinion
        about_topic, about_rival = own(TOPIC_MARK + topic, label - 1), own(rival, 1 - label)
        return self.joined(about_topic, *self.facts(6), *self.facts(6), about_rival), label

    def many(self, kind: Callable[[], Message], count: int) -> pl.DataFrame:
        """A frame like those of `reviews.py`. A third of the texts addressed to a topic lose its mark."""
        rows = []
        for text, label in (kind() for _ in range(count)):
            if kind == self.named_once:
                rows.append((text, -1, label))
            elif TOPIC_MARK in text and self.random() < 2 / 3:
                rows.append((text, label, label))
            else:
                rows.append((text.replace(TOPIC_MARK, ""), label, -1))
        return pl.DataFrame(rows, ["text", "label", "toward"], orient="row").with_columns(source=pl.lit(kind.__name__))
