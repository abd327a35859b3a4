"""``milviz report``: one HTML page that opens offline."""

import argparse
from pathlib import Path

from milviz.commands.computing import add_computing_arguments, cluster_client, terminal_progress
from milviz.commands.loading import add_data_arguments, load_data
from milviz.commands.modelling import analysis_of, is_analysis
from milviz.commands.output import PAGES, check_output
from milviz.report import report_html
from milviz.runtime.storage import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("report.html"), help="default: report.html"
    )
    parser.add_argument(
        "--measure",
        default="mean_min",
        help="default: mean_min. For large bags: approximate_mean_min",
    )
    parser.add_argument(
        "--positive",
        metavar="CLASS",
        help="one class to set against the rest (default: all classes)",
    )
    parser.add_argument("--repeats", type=int, help="of cross-validation (default: 5)")
    parser.add_argument("--seed", dest="random_state", type=int, metavar="N", help="default: 0")
    parser.add_argument(
        "--within", metavar="COLUMN", help='to take out (default: a confounder; "" for none)'
    )
    add_computing_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments, *PAGES)
    bags = load_data(arguments)
    given = {
        key: getattr(arguments, key) for key in ("positive", "repeats", "random_state", "within")
    }
    with cluster_client(arguments) as client:
        page = report_html(
            analysis_of(bags, arguments) if is_analysis(arguments.data) else bags,
            arguments.measure,
            **{key: value for key, value in given.items() if value is not None},
            n_jobs=arguments.jobs,
            client=client,
            progress=terminal_progress("report"),
        )
    with atomic_write(arguments.output) as file:
        file.write(page.encode())
    print(f"Wrote {arguments.output}")
