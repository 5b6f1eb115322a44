"""The three jobs on a small invented corpus. It shows what they make; no accuracy figure comes from it."""

from dataclasses import replace
from pathlib import Path

from groundswell.io.output.folder import check_folder
from groundswell.jobs.events.pipeline.job import events
from groundswell.jobs.ideas.pipeline import ideas
from groundswell.jobs.sentiment.pipeline import sentiment
from groundswell.progress import Progress, silent
from groundswell.result import Result

CORPUS = Path(__file__).parent / "corpus"
NOTICE = "Invented data. Every post, paper, organisation and product here was made up for this demonstration."


def run_demo(folder: Path, *, progress: Progress = silent) -> dict[Path, Result]:
    """Run each job and save it in a subfolder. Returns the results by the paths of their reports."""
    check_folder(folder)
    results: dict[str, Result] = {
        "events": events(CORPUS / "attacks.csv", keywords=["ddos"], seeds=CORPUS / "seeds.csv", progress=progress),
        "sentiment": sentiment(
            CORPUS / "opinions.csv", topics=["Plimnote", "Zorvik"], period="week", progress=progress
        ),
        "ideas": ideas(CORPUS / "papers.csv", progress=progress),
    }
    labelled = {job: replace(result, run=result.run | {"notice": NOTICE}) for job, result in results.items()}
    return {result.save(folder / job): result for job, result in labelled.items()}
