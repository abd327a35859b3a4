"""C4.5 and UCI: a .data file of bag, instance, features and class, and perhaps a .names file."""

import re
from dataclasses import replace

from milviz.io.formats.delimited import read_delimited
from milviz.io.options import Options
from milviz.io.tables import patterns
from milviz.io.tables.column import tidy
from milviz.io.tables.table import Table

_COMMENT = re.compile(rb"\|[^\n]*")
_FINAL_STOP = re.compile(rb"\.[ \t]*$", re.MULTILINE)
_ATTRIBUTE = re.compile(r"^([^:\n]+):[ \t]*(\w*)", re.MULTILINE)
_PROBE = 2**18


def is_c45(text: bytes) -> bool:
    """Whether its lines have commas and end in a full stop."""
    lines = _COMMENT.sub(b"", text[:_PROBE]).split(b"\n")
    whole = [line.strip() for line in (lines[:-1] or lines) if line.strip()]
    return bool(whole) and all(line.endswith(b".") and b"," in line for line in whole)


def read_c45(text: bytes, name: str, options: Options, names: bytes | None = None) -> Table:
    table = read_delimited(_FINAL_STOP.sub(b"", _COMMENT.sub(b"", text)), name, options)
    if table.has_header or len(table.columns) < 3:
        return table
    first, last = table.columns[0], table.columns[-1]
    declared: dict[str, int | None] = {}
    if last.is_discrete and (last.is_binary or patterns.determines(first, last)):
        declared["label"] = len(table.columns) - 1
        if first.is_discrete and patterns.repeats(first):
            declared["bag"] = 0
    table = replace(table, declared=declared)
    if names is None:
        return table
    attributes = _ATTRIBUTE.findall(_COMMENT.sub(b"", names).decode())
    if len(attributes) == len(table.columns) - 1:
        attributes.append(("class", ""))
    if len(attributes) != len(table.columns):
        # UCI's .names files are often prose.
        note = "The .names file does not list these columns, so it was not used."
        return replace(table, notes=[*table.notes, note])
    columns = []
    for at, (column, (title, kind)) in enumerate(zip(table.columns, attributes, strict=True)):
        is_id = kind == "ignore" or (at < 2 and kind != "continuous")
        columns.append(replace(column, name=tidy(title), use="annotation" if is_id else "unknown"))
    return replace(table, columns=columns, has_header=True)
