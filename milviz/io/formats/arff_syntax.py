"""The lines of an ARFF file: attributes, quoting, weights and sparse rows.

SciPy's reader knows neither string attributes, weights nor sparse rows, and the field's files have
all three.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from milviz.errors import DataError
from milviz.io.tables.column import tidy
from milviz.runtime.wording import shortened

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+(,|$)", re.DOTALL)
_UNCLOSED = re.compile(rf"(?:\s*+(?:{_QUOTED}|(?!['\"])[^,]*+)\s*+,)*+\s*+(?!{_QUOTED})(['\"])")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"""(?:{_QUOTED}|[^%'"]++)*+(?=%)""")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r",\s*\{[0-9.eE+-]+\}$")
_SPARSE_CELL = re.compile(rf"([0-9]{{1,9}})\s+({_QUOTED}|[^,\s]+)")
_ESCAPES = {"n": "\n", "r": "", "t": "\t"}
# Without quotation marks. The second is KEEL's.
_MISSING = ("?", "<null>")
Lines = Iterator[tuple[int, str]]


@dataclass
class Attribute:
    name: str
    kind: str
    values: list[str] = field(default_factory=list)
    inner: list["Attribute"] = field(default_factory=list)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("numeric", "real", "integer")


def read_header(lines: Lines, name: str) -> list[Attribute]:
    outer: list[Attribute] = []
    current = outer
    for number, line in lines:
        keyword = re.split(r"[\s%]", line, maxsplit=1)[0].lower()
        if keyword == "@data" and outer:
            return outer
        if keyword == "@end":
            current = outer
        elif match := _ATTRIBUTE.match(line):
            title, kind = tidy(_unquoted(match[1])), _without_comment(match[2])
            if kind.startswith("{"):
                while "}" not in kind and (more := next(lines, None)):
                    kind += _without_comment(more[1])
                values = _cells(kind[1:].rpartition("}")[0])
                current.append(Attribute(title, "nominal", values))
            else:
                current.append(Attribute(title, re.split(r"[\s[]", kind)[0].lower()))
                if current[-1].kind == "relational":
                    current = current[-1].inner
        # KEEL adds lines of inputs and outputs, and has the class last as Weka does.
        elif keyword not in ("@relation", "@input", "@inputs", "@output", "@outputs"):
            raise DataError(f"{name}, line {number}: expected @attribute, not {shortened(line)}.")
    raise DataError(f"{name} has no @data line.")


def with_continuations(line: str, lines: Lines) -> str:
    """Some writers put real line breaks, not ``\\n``, between a bag's instances."""
    line = _without_comment(line)
    unclosed = _UNCLOSED.match(line) if "'" in line or '"' in line else None
    if unclosed is None:
        return line
    parts = [line]
    for _, more in lines:
        parts.append(more)
        if unclosed[1] in more:
            break
    return "\n".join(parts)


def _without_comment(line: str) -> str:
    before = _BEFORE_COMMENT.match(line) if "%" in line else None
    return before[0].rstrip() if before else line


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if cell in _MISSING:
        return ""
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])


def _cells(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        plain = map(str.strip, line.split(",")) if "," in line else line.split()
        return ["" if cell in _MISSING else cell for cell in plain]
    cells, position = [], 0
    while match := _CELL.match(line, position):
        cells.append(_unquoted(match[1]))
        if not match[2]:
            return cells
        position = match.end()
    return list(map(_unquoted, _TOKEN.findall(line)))


def parse_row(line: str, attributes: list[Attribute], place: str) -> list[str]:
    line = _without_comment(line)
    if line.endswith("}"):
        line = _WEIGHT.sub("", line)
    if line.startswith("{") and line.endswith("}"):
        cells = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
        for index, value in _SPARSE_CELL.findall(line[1:-1]):
            if int(index) >= len(cells):
                raise DataError(f"{place}: there is no attribute number {index}.")
            cells[int(index)] = _unquoted(value)
        return cells
    cells = _cells(line)
    while len(cells) > len(attributes) and not cells[-1]:
        cells.pop()
    if len(cells) < len(attributes) or "'" in line or '"' in line:
        # Weka parts values at spaces and tabs too.
        tokens = _TOKEN.findall(line)
        if len(tokens) == len(attributes):
            cells = list(map(_unquoted, tokens))
    if len(cells) != len(attributes):
        raise DataError(f"{place}: {len(cells)} values for {len(attributes)} attributes.")
    return cells
