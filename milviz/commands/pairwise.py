"""``milviz pairwise``: the matrix of bag dissimilarities, as CSV or NPZ."""

import argparse
from pathlib import Path

import numpy as np

from milviz.bags.scaling import standardize
from milviz.commands.computing import add_computing_arguments, cluster_client, terminal_progress
from milviz.commands.loading import add_data_arguments, load_data
from milviz.commands.output import check_output, write_table
from milviz.dissimilarity import MEASURES, METRICS, Distance, pairwise
from milviz.dissimilarity.files import matrix_arrays, matrix_columns
from milviz.dissimilarity.instances import keeps_units
from milviz.runtime.storage import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--measure",
        default="mean_min",
        help=f"{', '.join(MEASURES)}, or O1 to O5 such as min,min,max,max,mean (default: mean_min)",
    )
    parser.add_argument(
        "--metric", choices=METRICS, default="sqeuclidean", help="between instances"
    )
    parser.add_argument(
        "--approximate",
        action="store_true",
        help="for mean_min, emd and mmd on large bags: a close matrix, in far less time",
    )
    parser.add_argument(
        "--standardize",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="scale the features first, as the app does (default: on, but never for tanimoto)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, help="a .csv or .npz file (default: print CSV)"
    )
    add_computing_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    distance = Distance.of(arguments.measure, arguments.metric, approximate=arguments.approximate)
    output = arguments.output
    check_output(arguments, ".csv", ".npz")
    bags = load_data(arguments)
    with cluster_client(arguments) as client:
        matrix = pairwise(
            standardize(bags)
            if arguments.standardize and not keeps_units(arguments.metric)
            else bags,
            measure=distance,
            n_jobs=arguments.jobs,
            client=client,
            progress=terminal_progress(distance.name),
        )
    if output is not None and output.suffix.lower() == ".npz":
        with atomic_write(output) as file:
            np.savez(file, **matrix_arrays(matrix, bags.ids, distance))
    else:
        write_table(matrix_columns(matrix, bags.ids, distance), output)
