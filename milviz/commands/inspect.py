"""``milviz inspect``: what a data set holds, how it was read, and its health."""

import argparse
import json
import sys
import textwrap
from typing import Any

import numpy as np

from milviz.bags import Bags
from milviz.bags.frame import overview
from milviz.commands.loading import add_data_arguments, load_data
from milviz.inspection.health import Finding, check_health
from milviz.runtime.storage import ANALYSIS_SUFFIX
from milviz.runtime.wording import counted, listed, printable

_WIDTH = 96


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    bags = load_data(arguments, show_notes=False)
    if arguments.data.lower().endswith(ANALYSIS_SUFFIX):
        # The methods take a while to import, and other data needs none of them.
        from milviz.commands.modelling import analysis_note, saved_analysis

        note = analysis_note(saved_analysis(arguments.data), arguments.data)
        bags = bags.replace(notes=(*bags.notes, note))
    findings = check_health(bags)
    if arguments.json:
        print(json.dumps(_as_json(bags, findings), indent=2))
    else:
        # A terminal on Windows may lack a letter that is in a name.
        encoding = sys.stdout.encoding or "utf-8"
        print(_as_text(bags, findings).encode(encoding, "backslashreplace").decode(encoding))


def _as_json(bags: Bags, findings: list[Finding]) -> dict[str, Any]:
    has_classes = bags.labels is not None and bags.events is None
    classes, counts = np.unique(np.asarray(bags.labels if has_classes else []), return_counts=True)
    sizes = bags.sizes
    return {
        "name": bags.name,
        "bags": len(bags),
        "instances": bags.n_instances,
        "features": bags.n_features,
        "dtype": bags.dtype.name,
        "classes": dict(zip(map(str, classes.tolist()), counts.tolist(), strict=True)),
        "events": None if bags.events is None else int(bags.events.sum()),
        "groups": None if bags.groups is None else len(np.unique(bags.groups)),
        "bag_sizes": {"min": int(sizes.min()), "median": np.median(sizes), "max": int(sizes.max())},
        "feature_names": bags.feature_names.tolist(),
        "metadata": list(bags.metadata),
        "instance_metadata": list(bags.instance_metadata),
        "types": dict(bags.types),
        "orders": {name: each.order for name, each in bags.types.items() if each.order},
        "warnings": [
            *bags.notes,
            *(f"{each.title}: {each.fact} {each.meaning}" for each in findings if each.is_warning),
        ],
        "checks": {
            each.check: {"warning": each.is_warning, "fact": each.fact, "meaning": each.meaning}
            for each in findings
        },
    }


def _as_text(bags: Bags, findings: list[Finding]) -> str:
    counts = [counted(len(bags), "bag"), counted(bags.n_instances, "instance")]
    counts.append(counted(bags.n_features, "feature"))
    if bags.groups is not None:
        counts.append(counted(len(np.unique(bags.groups)), "group"))
    columns = zip(*overview(vars(bags)).values(), strict=True)
    sections = {
        "Columns": [f"{name} ({role}): {its_type}" for name, role, its_type in columns],
        "How it was read": list(bags.notes),
        "Warnings": [f"{f.title}: {f.fact} {f.meaning}" for f in findings if f.is_warning],
        "In order": [f"{f.title}: {f.fact}" for f in findings if not f.is_warning],
    }
    lines = [
        printable(f"{bags.name}: {', '.join(counts)}"),
        printable(f"Features: {listed(bags.feature_names, 8)}"),
    ]
    for heading, items in sections.items():
        lines += ["", heading] if items else []
        lines += (
            textwrap.fill(printable(item), _WIDTH, initial_indent="  - ", subsequent_indent="    ")
            for item in items
        )
    return "\n".join(lines)
