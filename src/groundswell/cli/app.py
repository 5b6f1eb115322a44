"""The command groups that each job registers its commands on."""

from copy import copy
from typing import Annotated, Any

import typer

from groundswell import __version__
from groundswell.cli.help import Command, Group


class _Commands(typer.Typer):
    """A group whose help, and that of its commands, is plain text with an example."""

    def __init__(self, purpose: str, example: str) -> None:
        # Left as None, these flags would make Typer import Pydantic on its way to a command's help.
        unset = dict.fromkeys(("help", "install_completion", "show_completion"), False)
        super().__init__(
            help=f"{purpose}\n\nExample: {example}",
            cls=Group,
            no_args_is_help=True,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120, "default_map": unset},
        )

    def command(self, *args: Any, **kwargs: Any) -> Any:
        return super().command(*args, cls=Command, **kwargs)


app: typer.Typer = _Commands(
    "Events, sentiment and ideas from dated text: offline, on a laptop, with no labelling.",
    "groundswell demo",
)
train: typer.Typer = _Commands(
    "Train a model on your own data.", "groundswell train sentiment labelled.csv -o my-model"
)
evaluate: typer.Typer = _Commands(
    "Measure a model against labelled data.", "groundswell evaluate sentiment labelled.csv"
)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")


def only(name: str) -> typer.Typer:
    """`app` with just the command `name`, if it has one. Typer builds every option of every command at each start."""
    narrow = copy(app)
    narrow.registered_commands = [it for it in app.registered_commands if it.callback and it.callback.__name__ == name]
    narrow.registered_groups = []
    return narrow if narrow.registered_commands else app


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"groundswell {__version__}")
        raise typer.Exit


@app.callback()
def _top_level(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Holds the options that belong to no command."""
