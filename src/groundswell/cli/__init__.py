"""The command line. Importing a command's module registers it."""

from groundswell.cli import demo, events, ideas, inspect, sentiment, watch  # noqa: F401
from groundswell.cli.app import app
from groundswell.cli.console import plain_endings


def main() -> None:
    with plain_endings():
        app(prog_name="groundswell")
