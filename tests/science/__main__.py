"""python3 -m tests.science [--full] [--plots DIR] [EXPERIMENT...]"""

import argparse
import sys
import tempfile
from pathlib import Path

from . import (
    adaptation,
    chemotaxis,
    cooperation,
    cross_feeding,
    exclusion,
    fixation,
    forest,
    fronts,
    genesis,
    life,
    megaplate,
    phage,
    plasmid,
    rock_paper_scissors,
    sex,
    two_drugs,
)
from .runner import Runner

DEFAULT_EXPERIMENTS = {
    "fixation": fixation.check,
    "fronts": fronts.check,
    "rock-paper-scissors": rock_paper_scissors.check,
    "exclusion": exclusion.check,
    "megaplate": megaplate.check,
    "genesis": genesis.check,
    "adaptation": adaptation.check,
    "life": life.check,
    "cooperation": cooperation.check,
    "plasmid": plasmid.check,
    "phage": phage.check,
    "cross-feeding": cross_feeding.check,
    "two-drugs": two_drugs.check,
    "sex": sex.check,
    "chemotaxis": chemotaxis.check,
    "forest": forest.check,
}
# These take minutes on a large GPU and a day on two cores, so they run only when named.
EXPERIMENTS = DEFAULT_EXPERIMENTS | {
    "genesis-large": genesis.check_large,
    "genesis-whole": genesis.check_whole,
    "forest-large": forest.check_large,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.science")
    parser.add_argument("experiments", nargs="*", help=", ".join(EXPERIMENTS))
    parser.add_argument("--full", action="store_true", help="the sizes and seeds of the manual")
    parser.add_argument("--plots", type=Path, help="a folder to draw the results in")
    parser.add_argument("--binary", type=Path, default=Path("target/release/gigaplate"))
    arguments = parser.parse_args()
    for name in set(arguments.experiments) - set(EXPERIMENTS):
        parser.error(f"no experiment is called {name}")
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is missing; build it with cargo build --release")
    if arguments.plots:
        arguments.plots.mkdir(parents=True, exist_ok=True)

    failures = 0
    for name in arguments.experiments or DEFAULT_EXPERIMENTS:
        with tempfile.TemporaryDirectory() as results:
            runner = Runner(arguments.binary, arguments.full, Path(results), arguments.plots)
            for finding in EXPERIMENTS[name](runner):
                print(
                    f"{'ok    ' if finding.passed else 'FAILED'}  {name}: {finding.text}",
                    flush=True,
                )
                failures += not finding.passed
    return int(failures > 0)


sys.exit(main())
