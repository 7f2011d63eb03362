"""The commands mlpsweep-report and mlpsweep-export."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import InputError, ResultsError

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


def export_main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="mlpsweep-export",
        description="Write a model, with its encoding and scaling, as ONNX or as one C99 file.",
    )
    parser.add_argument("model", metavar="MODEL.h5", help="from `mlpsweep tune` or `mlpsweep fit`")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="its name ends in .onnx or .c"
    )
    options = parser.parse_args(arguments)

    from .export import export_file

    try:
        export_file(options.model, options.output)
    except (InputError, ResultsError) as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        print(f"{options.output}: this needs the Python package {error.name}", file=sys.stderr)
        return FAILURE
    except OSError as error:
        print(f"{options.output}: cannot write the model: {error.strerror}", file=sys.stderr)
        return FAILURE
    return 0
