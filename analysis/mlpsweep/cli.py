"""The mlpsweep-report command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

FAILURE = 1
BAD_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="mlpsweep-report",
        description="Write index.html, figures and claims.csv from the results of mlpsweep.",
    )
    parser.add_argument("files", nargs="+", metavar="RESULTS.h5", help="finished or still growing")
    parser.add_argument(
        "-o", "--output", type=Path, default="report", metavar="DIR", help="default: report"
    )
    options = parser.parse_args(arguments)

    # Each import is put off until it is needed: pandas and matplotlib take a second.
    from .hdf5 import ResultsError
    from .results import read

    try:
        sweep = read(*options.files)
        from .report import write_report

        print(write_report(sweep, options.output))
    except ResultsError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except OSError as error:
        print(f"{options.output}: cannot write the report: {error.strerror}", file=sys.stderr)
        return FAILURE
    return 0
