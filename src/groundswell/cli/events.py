"""The `events` and `evaluate events` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from groundswell.cli import console
from groundswell.cli.app import app, evaluate
from groundswell.cli.options import Output, shared_options

if TYPE_CHECKING:
    from groundswell.io import ReadOptions
    from groundswell.models.device import Device


def _lstm(help: str, *flags: str, **settings: Any) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="With --method lstm", **settings)


def _file(help: str) -> Any:
    return typer.Option(help=help, metavar="FILE")


@app.command()
@shared_options("posts")
def events(
    posts: Annotated[
        list[Path] | None,
        typer.Argument(metavar="POSTS...", help="Files or folders of posts; - is standard input. None: list --state."),
    ] = None,
    keyword: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Keep posts with a word that starts so. Repeatable.")
    ] = None,
    seeds: Annotated[Path | None, _file("Known incidents: a table of entity and date.")] = None,
    news: Annotated[list[Path] | None, _file("Dated articles or feeds to take seeds from. Repeatable.")] = None,
    labels: Annotated[list[Path] | None, _file("A filled-in to_label table. Repeatable.")] = None,
    watchlist: Annotated[
        Path | None, _file("Your organisations, one a line, as Name: alias, product. They come first.")
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="List only incidents of this kind: breach, ransomware, ddos, outage, theft, attack, disaster, "
            "accident, violence, recall, layoffs or other. Repeatable.",
        ),
    ] = None,
    state: Annotated[Path | None, _file("Keep incidents here from run to run, and mark what is new.")] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="List only what was reported since a date, 3d, 12h, or last (run)."),
    ] = None,
    corrections: Annotated[list[Path] | None, _file("A table of incident, action, value and post. Repeatable.")] = None,
    export: Annotated[
        list[str] | None, typer.Option(metavar="FORMAT", help="Also write the incidents as stix or misp. Repeatable.")
    ] = None,
    method: Annotated[Literal["encoder", "lstm", "ngrams"], typer.Option(help="How posts are scored.")] = "encoder",
    prior: Annotated[
        float | None, typer.Option(metavar="P", help="The share of posts that report an incident. Default: estimated.")
    ] = None,
    prior_weight: Annotated[
        float | None, typer.Option(metavar="W", help="How firmly the prior is held. The paper's value is 0.1.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Apply the model folder of an earlier run.")] = None,
    vectors: Annotated[str, _lstm("Word vectors: posts, shipped, or a word2vec file.", metavar="FROM")] = "posts",
    layers: Annotated[int, _lstm("Layers in each direction, 1 to 3.")] = 3,
    pooling: Annotated[str, _lstm("Any of last, max, mean and min, with commas between.")] = "max,last",
    tensor_layer: Annotated[bool, _lstm("Join the two directions through a tensor layer.")] = True,
    iterations: Annotated[int, _lstm("Training steps.")] = 500,
    *,
    output: Output,
    read: "ReadOptions",
    device: "Device",
) -> None:
    """Find the posts that report a real incident, and list who was hit and when.

    Example: groundswell events posts.csv --keyword ddos --seeds seeds.csv -o out/ddos
    """
    from groundswell.jobs.events.paper.lstm import LstmOptions
    from groundswell.jobs.events.pipeline.job import events

    poolings = tuple(name.strip() for name in pooling.split(","))
    lstm = LstmOptions(
        vectors=vectors, layers=layers, poolings=poolings, tensor_layer=tensor_layer, iterations=iterations
    )
    with console.progress() as progress:
        result = events(
            posts or None,
            keywords=keyword or (),
            seeds=seeds,
            news=news or None,
            labels=labels or None,
            watchlist=watchlist,
            kinds=kind or (),
            state=state,
            since=since,
            corrections=corrections or None,
            export=export or (),
            mark_seen=False,
            method=method,
            prior=prior,
            prior_weight=prior_weight,
            lstm=None if lstm == LstmOptions() else lstm,
            model=model,
            device=device,
            read=read,
            cluster=output.cluster,
            parts=output.parts,
            progress=progress,
        )
    console.save(result, output)
    result.mark_seen()


@evaluate.command("events")
@shared_options("posts")
def evaluate_events(
    mentions: Annotated[Path, typer.Argument(help="The mentions table of a run.")],
    labels: Annotated[Path, typer.Argument(help="A table of label (1 or 0) with id or text, and perhaps incident.")],
    curve: Annotated[bool, typer.Option("--curve", help="Print every point of the curve, as CSV, instead.")] = False,
    *,
    read: "ReadOptions",
) -> None:
    """Measure a run: its precision-recall curve and, if the labels name incidents, its grouping.

    Example: groundswell evaluate events out/ddos/mentions.csv labels.csv
    """
    from groundswell.jobs.events.evaluate import evaluate_events

    measured = evaluate_events(mentions, labels, read=read)
    for line in measured.curve.write_csv().splitlines() if curve else measured.summary():
        console.say(line)
