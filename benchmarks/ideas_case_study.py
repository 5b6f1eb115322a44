"""The whole job on the ACL abstracts: time by stage, peak memory, and the ranking of communities."""

import resource
import time
from collections import Counter

import polars as pl

import groundswell
from recipes.common import parser
from recipes.ideas.data import unlabelled


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--until", type=int, default=2009, help="the last year to take")
    arguments = options.parse_args()
    rows = [row for row in unlabelled(arguments.data, "acl") if row["year"] <= arguments.until]
    papers = pl.DataFrame({name: [row[name] for row in rows] for name in ("id", "title", "abstract", "year")})
    seconds: Counter[str] = Counter()
    stage, since = "Reading", time.monotonic()

    def clock(name: str, done: int = 0, total: int = 0) -> None:
        nonlocal stage, since
        seconds[stage] += time.monotonic() - since
        stage, since = name, time.monotonic()

    result = groundswell.ideas(papers, progress=clock)
    clock("Writing")
    result.save(arguments.work / f"acl-{arguments.until}")
    clock("")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{papers.height:,} abstracts in {seconds.total():.0f} s and {peak:.2f} GB")
    print("; ".join(f"{name} {spent:.1f} s" for name, spent in seconds.items()))
    print("\n".join(result.summary()))
    for community in result.communities.head(10).iter_rows(named=True):
        print("| {rank} | {name} | {influence:.1f} | {best_rank} to {worst_rank} | {gave} |".format(**community))


if __name__ == "__main__":
    main()
