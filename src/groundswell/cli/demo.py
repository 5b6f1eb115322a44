"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from groundswell.cli import console
from groundswell.cli.app import app


@app.command()
def demo(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for results.")] = Path(
        "groundswell-demo"
    ),
) -> None:
    """Run the three jobs on a small invented corpus.

    Example: groundswell demo -o out/demo
    """
    from groundswell.demo import NOTICE, run_demo

    with console.progress() as progress:
        finished = run_demo(output, progress=progress)
    console.say(NOTICE)
    for report, result in finished.items():
        console.say()
        console.say(report.parent.name.capitalize())
        for line in result.summary():
            console.say(f"  {line}")
    console.say()
    console.say("Open the reports in a browser:")
    for report in finished:
        console.say(f"  {report}")
