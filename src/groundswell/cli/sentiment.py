"""The `sentiment`, `train sentiment` and `evaluate sentiment` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from groundswell.cli import console
from groundswell.cli.app import app, evaluate, train
from groundswell.cli.options import Output, Posts, shared_options
from groundswell.errors import GroundswellError

if TYPE_CHECKING:
    from groundswell.io import ReadOptions
    from groundswell.jobs.sentiment.labelled import LabelOptions
    from groundswell.models.device import Device


def _gru(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="A new GRU")


Model = Annotated[
    str,
    typer.Option(
        metavar="balanced|accurate|fast|DIR|hf:NAME", help="A shipped model, a folder, or one on Hugging Face."
    ),
]
TopicColumn = Annotated[
    str | None, typer.Option(metavar="COL", help="Take each row's feeling toward this column's topic.")
]
Labelled = Annotated[list[Path], typer.Argument(metavar="LABELLED...", help="Files of posts with their labels.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="COL", help="The column that holds the label.")]
LabelNames = Annotated[str, typer.Option(metavar="NEG,NEU,POS", help="The file's own names for two or three labels.")]
Classes = Annotated[int | None, typer.Option(metavar="2|3", help="2 leaves neutral out. Default: as in the file.")]


def _labels(column: str | None, names: str, topic_column: str | None) -> "LabelOptions":
    from groundswell.jobs.sentiment.labelled import LabelOptions

    return LabelOptions(label_column=column, label_names=names.split(",") if names else (), topic_column=topic_column)


@app.command()
@shared_options("posts")
def sentiment(
    posts: Posts,
    model: Model = "balanced",
    topic: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Score the posts that name this, toward it. Repeatable.")
    ] = None,
    topic_column: TopicColumn = None,
    group_by: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Also give shares for each value of this. Repeatable.")
    ] = None,
    period: Annotated[
        Literal["hour", "day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="Default: chosen from the span of the dates."),
    ] = None,
    time_zone: Annotated[
        str, typer.Option(metavar="ZONE", help="Where days begin, such as Europe/Paris. Also the default --date-zone.")
    ] = "UTC",
    labels: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A filled-in to_label table, to correct the shares. Repeatable."),
    ] = None,
    label_column: LabelColumn = None,
    label_names: LabelNames = "",
    shares: Annotated[
        Literal["corrected", "counted"], typer.Option(help="counted leaves the shares uncorrected by --labels.")
    ] = "corrected",
    themes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own themes, or an earlier run's, to sort the posts into.")
    ] = None,
    no_themes: Annotated[bool, typer.Option("--no-themes", help="Leave themes out, to save their time.")] = False,
    any_language: Annotated[
        bool, typer.Option("--any-language", help="Also score posts flagged as not English.")
    ] = False,
    *,
    output: Output,
    read: "ReadOptions",
    device: "Device",
) -> None:
    """Find how people feel, about what, and when it changed.

    Example: groundswell sentiment posts.csv --topic Acme --topic Globex -o out/brands
    """
    from groundswell.jobs.sentiment.pipeline import sentiment

    if themes and no_themes:
        raise GroundswellError("--themes and --no-themes ask for opposite things. Use one of them.")
    with console.progress() as progress:
        result = sentiment(
            posts,
            model=model,
            topics=topic or (),
            topic_column=topic_column,
            group_by=group_by or (),
            period=period,
            time_zone=time_zone,
            labels=labels or None,
            label_column=label_column,
            label_names=label_names.split(",") if label_names else (),
            shares=shares,
            themes=themes or not no_themes,
            any_language=any_language,
            read=read,
            device=device,
            cluster=output.cluster,
            parts=output.parts,
            progress=progress,
        )
    console.save(result, output)


@train.command("sentiment")
@shared_options("posts")
def train_sentiment(
    labelled: Labelled,
    folder: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the model.")],
    model: Annotated[
        str | None, typer.Option(metavar="accurate|fast|DIR", help="The model to fine-tune. Default: accurate.")
    ] = None,
    development: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Labelled posts that choose the epoch. Default: a fifth.")
    ] = None,
    label_column: LabelColumn = None,
    label_names: LabelNames = "",
    topic_column: TopicColumn = None,
    classes: Classes = None,
    epochs: Annotated[int | None, typer.Option(help="Default: 3 for fine-tuning, 6 for a new GRU.")] = None,
    measure: Annotated[
        Literal["f1-pn", "macro-recall"] | None, typer.Option(help="Chooses the epoch. Default: f1-pn for 3 classes.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, _gru("Posts for word2vec, which emoticons also label. Repeatable.")
    ] = None,
    distant: Annotated[list[Path] | None, _gru("Posts that already have rough labels. Repeatable.")] = None,
    distant_classes: Annotated[int, _gru("3 takes posts with both kinds of emoticon, or neither, as neutral.")] = 2,
    embeddings: Annotated[
        Literal["fine-tuned", "task-only", "static"], _gru("Which of them the labels may move.")
    ] = "fine-tuned",
    join: Annotated[Literal["time", "feature"], _gru("Read the two embeddings in turn, or side by side.")] = "time",
    two_way: Annotated[bool, _gru("Read both ways, and take each unit's peak.")] = False,
    split_hashtags: Annotated[bool, _gru("Append each hashtag's words.")] = True,
    dimensions: Annotated[int, _gru("The size of each embedding.")] = 200,
    hidden: Annotated[int, _gru("The size of the GRU's state.")] = 64,
    dropout: Annotated[float, _gru("Dropout on the embeddings.")] = 0.5,
    most_words: Annotated[int, _gru("The words of a post that are read; 0 for all.")] = 40,
    vocabulary: Annotated[int, _gru("The most words to keep.")] = 100_000,
    word2vec_epochs: Annotated[int, _gru("Passes for the general embedding.")] = 5,
    distant_epochs: Annotated[int, _gru("Passes for the task embedding.")] = 1,
    *,
    read: "ReadOptions",
    device: "Device",
) -> None:
    """Fine-tune a model on your labels or, given unlabelled posts too, train the paper's GRU.

    After an interruption, run it again to resume.

    Example: groundswell train sentiment labelled.csv -o my-model
    """
    from groundswell.jobs.sentiment.paper.options import GruOptions
    from groundswell.jobs.sentiment.training import train_sentiment

    gru = GruOptions(
        dimensions=dimensions,
        hidden=hidden,
        join=join,
        two_way=two_way,
        embeddings=embeddings,
        dropout=dropout,
        distant_classes=distant_classes,
        split_hashtags=split_hashtags,
        most_words=most_words or None,
        vocabulary=vocabulary,
        word2vec_epochs=word2vec_epochs,
        distant_epochs=distant_epochs,
    )
    with console.progress() as progress:
        trained = train_sentiment(
            labelled,
            folder,
            model=model,
            unlabelled=unlabelled or None,
            distant=distant or None,
            development=development or None,
            labels=_labels(label_column, label_names, topic_column),
            classes=classes,
            epochs=epochs,
            measure=measure,
            gru=None if gru == GruOptions() else gru,
            read=read,
            device=device,
            progress=progress,
        )
    for line in trained.summary():
        console.say(line)


@evaluate.command("sentiment")
@shared_options("posts")
def evaluate_sentiment(
    labelled: Labelled,
    model: Model = "balanced",
    label_column: LabelColumn = None,
    label_names: LabelNames = "",
    topic_column: TopicColumn = None,
    classes: Classes = None,
    *,
    read: "ReadOptions",
    device: "Device",
) -> None:
    """Give a model's macro recall, F1-PN and confusion matrix on labelled posts.

    Example: groundswell evaluate sentiment labelled.csv --model fast
    """
    from groundswell.jobs.sentiment.evaluation import evaluate_sentiment

    labels = _labels(label_column, label_names, topic_column)
    with console.progress() as progress:
        measured = evaluate_sentiment(
            labelled, model=model, labels=labels, classes=classes, read=read, device=device, progress=progress
        )
    for line in measured.summary():
        console.say(line)
