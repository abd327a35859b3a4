"""The flags for reading data, which every subcommand shares."""

import argparse
import pkgutil
import sys
from dataclasses import fields
from typing import Any

from milviz.bags import Bags
from milviz.bags.neighbourhoods import neighbourhoods
from milviz.bags.selection import select
from milviz.bags.types import TYPES
from milviz.datasets.loading import read
from milviz.errors import DataError
from milviz.io.features.pretrained.models import PICTURE_MODEL, TEXT_MODEL
from milviz.io.options import LABEL_ORDERS, MISSING, NETWORK_PATCHES, PATCH_SIZE, PATCHES, Options
from milviz.io.precision import DTYPES

_COLUMNS = {
    "label": "the column of bag labels",
    "event": "the column that says whether a time ended in its event, or is censored",
    "group": "the column, such as the patient, whose bags stay on one side of every split",
    "instance_name": "the column that names the instances",
    "instance_label": "the column of instance labels",
    "x": "the column of the instances' x coordinates",
    "y": "the column of the instances' y coordinates",
    "text": "the column whose sentences are the instances",
}
_LISTS = {
    "ignore": "leave out",
    "keep": "use as a feature, whatever it looks like",
    "metadata": "keep with the bags, but never as a feature",
}


def add_data_arguments(parser: argparse.ArgumentParser, name: str = "DATA") -> None:
    """Add the positional DATA, and the flags that say how to read it."""
    parser.add_argument(
        "data", metavar=name, help="a file, a folder, a saved analysis, or a name such as musk1"
    )
    reading = parser.add_argument_group(
        "reading the data",
        'Columns are guessed. Give one by name or by number from 1, or as "" if there is none.',
    )
    reading.add_argument(
        "--bag",
        metavar="COLUMN",
        action="append",
        help="the column that says which bag a row belongs to; repeat it if several do together",
    )
    for role, purpose in _COLUMNS.items():
        reading.add_argument(f"--{role.replace('_', '-')}", metavar="COLUMN", help=purpose)
    reading.add_argument(
        "--event-value", metavar="VALUE", help="what stands for an event there, such as 2 or 1,2"
    )
    for key, purpose in _LISTS.items():
        hint = f"{purpose}; repeatable"
        reading.add_argument(f"--{key}", metavar="COLUMN", action="append", default=[], help=hint)
    reading.add_argument(
        "--type",
        dest="typed",
        metavar="COLUMN=TYPE",
        type=pair,
        action="append",
        default=[],
        help=f"{', '.join(TYPES)}, or levels in order such as I,II,III; repeatable",
    )
    reading.add_argument(
        "--missing",
        choices=MISSING,
        default="error",
        help="what to do about missing and non-numeric cells (default: report them)",
    )
    reading.add_argument(
        "--labelled",
        action=argparse.BooleanOptionalAction,
        help="where some bags have no label, read only those that have one, or only the others",
    )
    reading.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    reading.add_argument("--separator", metavar="MARK", help="between cells, such as ';' or tab")
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    reading.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    reading.add_argument("--encoding", metavar="NAME", help="of a text file, such as cp1250")
    reading.add_argument(
        "--embedding",
        metavar="NAME",
        help="which features to read where there are several sets, such as X_pca in an .h5ad file",
    )
    reading.add_argument(
        "--patches",
        type=int,
        metavar="N",
        help=f"about how many a picture (default: {PATCHES}, or {NETWORK_PATCHES} with a network)",
    )
    reading.add_argument(
        "--patch-size", type=int, metavar="PIXELS", help=f"along a side (default: {PATCH_SIZE})"
    )
    for shade in ("black", "white"):
        hint = f"the value that is {shade} in pictures of more than 8 bits"
        reading.add_argument(f"--{shade}", type=float, metavar="VALUE", help=hint)
    reading.add_argument(
        "--skip", metavar="FILE", action="append", default=[], help="leave a file out; repeatable"
    )
    reading.add_argument(
        "--label-order",
        choices=LABEL_ORDERS,
        help="the bags' order in a list of labels, where a file of arrays does not give it",
    )
    reading.add_argument(
        "--features",
        type=_function,
        metavar="MODULE:FUNCTION",
        help="your own function from patches or sentences to their features",
    )
    reading.add_argument(
        "--pretrained",
        metavar="MODEL",
        help=f"a network's folder or name on the Hugging Face hub: {PICTURE_MODEL} for pictures, "
        f"{TEXT_MODEL} for text; needs milviz[pretrained]",
    )
    reading.add_argument(
        "--revision", metavar="HASH", help="of that model, to repeat an earlier reading"
    )
    reading.add_argument(
        "--dtype",
        choices=DTYPES,
        default="auto",
        help="the features' type (default: float32 for large files that hold it, else float64)",
    )
    reading.add_argument(
        "--components",
        type=int,
        metavar="N",
        help="keep so many principal components of the features, so that large folders fit",
    )
    reading.add_argument(
        "--data-dir", metavar="FOLDER", help="where the files of fox, tiger and news_* are"
    )
    around = parser.add_argument_group("adding to each instance what lies around it")
    around.add_argument(
        "--neighbourhoods", type=int, metavar="K", help="add the mean of the K nearest instances"
    )
    for flag, hint in (
        ("--of", "the column to average, such as the phenotype (default: the features)"),
        ("--image", "the column that tells a bag's images apart (default: guessed)"),
    ):
        around.add_argument(flag, metavar="COLUMN", action="append", help=f"{hint}; repeatable")
    around.add_argument("--z", metavar="COLUMN", help="a third coordinate (default: guessed)")
    selecting = parser.add_argument_group(
        "selecting bags and instances",
        "VALUES is a list such as I,II or a range such as 50..70, 50.. or ..0.5. All repeat.",
    )
    for flag, unit in (("--where", "bags"), ("--instances", "instances")):
        hint = f"keep the {unit} that have one of these values"
        selecting.add_argument(
            flag, metavar="COLUMN=VALUES", type=_condition, action="append", default=[], help=hint
        )
    for flag, hint in (("--only", "keep just these"), ("--without", "leave out these")):
        hint += " bags or groups"
        selecting.add_argument(flag, metavar="ID", nargs="+", action="extend", help=hint)


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text} needs a column, an equals sign and a value")
    return name, value


def _condition(text: str) -> tuple[str, Any]:
    name, values = pair(text)
    low, is_range, high = values.partition("..")
    return name, (low or None, high or None) if is_range else values.split(",")


def _function(name: str) -> Any:
    """Imported as Python would, and also from the current folder."""
    sys.path.append("")
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{name} cannot be imported: {error}") from None


def load_data(arguments: argparse.Namespace, *, show_notes: bool = True) -> Bags:
    """Read the data that the flags describe, and print how it was read on standard error."""
    bags = selected(read(arguments.data, options_of(arguments), arguments.data_dir), arguments)
    if show_notes:
        print_notes(bags)
    return bags


def selected(bags: Bags, arguments: argparse.Namespace) -> Bags:
    around = {key: getattr(arguments, key) for key in ("of", "image", "z")}
    if arguments.neighbourhoods is not None:
        # First, so that the instances that are left out are still neighbours.
        bags = neighbourhoods(bags, arguments.neighbourhoods, **around)
    elif any(around.values()):
        raise DataError("--of, --image and --z need --neighbourhoods, such as --neighbourhoods 10.")
    # One after another, so that two conditions on one column both hold.
    for name, condition in arguments.where:
        bags = select(bags, {name: condition})
    for name, condition in arguments.instances:
        bags = select(bags, instances={name: condition})
    return select(bags, ids=arguments.only, without=arguments.without or ())


def options_of(arguments: argparse.Namespace) -> Options:
    names = {field.name for field in fields(Options)}
    types = {name: given.split(",") if "," in given else given for name, given in arguments.typed}
    return Options(
        **{key: each for key, each in vars(arguments).items() if key in names}, types=types
    )


def print_notes(bags: Bags, lead: str = "note") -> None:
    for note in bags.notes:
        print(f"{lead}: {note}", file=sys.stderr)
