"""Text in whatever encoding and line endings it was saved with."""

import codecs
import re
from collections.abc import Callable

import chardet

from milviz.errors import DataError
from milviz.io.options import Options, ask
from milviz.io.tables.table import Table
from milviz.runtime.limits import check_lines

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A table has too few letters to tell more code pages apart, so the others have to be chosen.
_DETECTED = ("cp1252", "cp1251")
_OFFERED = (*_DETECTED, "cp1250", "mac_roman", "shift_jis", "gbk", "big5", "cp949", "utf-16")
# The detector is made for prose, and a table's few words would drown in its numbers.
_NUMBERS = re.compile(rb"[\d\s.,;+e-]{3,}")
_SAMPLE = 2**20


def read_text(
    reader: Callable[[bytes, str, Options], Table], content: bytes, name: str, options: Options
) -> Table:
    """What ``reader`` makes of the text as UTF-8, with a record of its encoding."""
    text, encoding = as_utf8(content, name, options)
    table = reader(text, name, options).choosing(encoding=encoding)
    if options.encoding or encoding.startswith("utf"):
        return table
    return table.noting(f"Read {name} as {encoding}. If letters look wrong, choose the encoding.")


def as_utf8(content: bytes, name: str, options: Options) -> tuple[bytes, str]:
    """``content`` as UTF-8 with lines that end in ``\\n``, and the encoding that it had."""
    check_lines(content, name)
    encoding = options.encoding or _detected(content, options.usual.get("encoding", "utf-8"))
    try:
        # Most large tables are ASCII, and need no copy.
        is_plain = encoding == "utf-8" and content.isascii()
        content = content if is_plain else content.decode(encoding).encode()
    except UnicodeError:
        why = f"It is not a binary format that milviz reads, and not {encoding} text."
        raise ask(name, "encoding", f"{why} Choose its encoding.", _OFFERED) from None
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\x00")
    if b"\x00" in content:
        line = content.count(b"\n", 0, content.index(0)) + 1
        raise DataError(
            f"{name} is not a binary format that milviz reads, and not text: it has a zero byte, "
            f"in line {line:,}."
        )
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, encoding


def _detected(content: bytes, usual: str) -> str:
    pages = _DETECTED if usual.startswith("utf") else (usual,)
    words = _NUMBERS.sub(b" ", content[:_SAMPLE])
    found = chardet.detect(words, include_encodings=(*_UNICODE, *pages))["encoding"]
    return "utf-8" if found in (None, "ascii") else codecs.lookup(str(found)).name
