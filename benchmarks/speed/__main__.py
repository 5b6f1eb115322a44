"""Every job beside its peers, then every feature from a file to its report, then the targets. `make bench` runs it."""

import sys
import time

from benchmarks.speed import files, models
from benchmarks.speed.setting import Setting, show
from recipes.common import parser

PARTS = models.PARTS | files.PARTS


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options.add_argument("--shrink", type=int, default=1, help="divide the sizes by this, to try the benchmark itself")
    arguments = options.parse_args()
    setting = Setting(arguments.data, arguments.work / "speed", arguments.shrink)
    targets = []
    for name in arguments.only:
        started = time.monotonic()
        targets += PARTS[name](setting)
        print(f"\nThe part {name} took {time.monotonic() - started:.0f} s.", file=sys.stderr)
    rows = [(it.path, it.goal, it.measured, "met" if it.met else "**missed**") for it in targets]
    show("Targets", ("path", "target", "measured", "result"), rows)


if __name__ == "__main__":
    main()
