"""A table whose instances are the sentences in one of its columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError
from milviz.io.features.own import own_features
from milviz.io.features.pretrained.describing import feature_names, sentence_features
from milviz.io.features.pretrained.models import pinned
from milviz.io.features.words import WORD, WORDS, hashed_words
from milviz.io.options import Options
from milviz.io.tables import names, patterns
from milviz.io.tables.column import Column, combined
from milviz.io.tables.keys import bag_keys, column_for
from milviz.io.tables.table import Table
from milviz.runtime.limits import Budget, check_cells
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted, listed

_ABBREVIATIONS = r"Mr Mrs Ms Dr Prof St vs e\.g i\.e Fig Eq al approx cf ca resp"
_END = re.compile(
    r"(?:(?<=[.!?…؟۔।॥։።။។])|(?<=[.!?…][\"'”’»)]))"
    + "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS.split())
    # A lone capital is an initial, unless it follows a noun, as in "hepatitis B".
    + r"(?:(?<!\b[A-Z]\.)|(?<=[a-z]{5} [A-Z]\.)(?! ?[A-Z]\.))"
    + r"\s+|(?<=[。！？])(?![。！？」』”）])|(?<=[。！？][」』”）])|\n[ \t]*+\n|<br ?/?>"
)
_SENTENCES_A_DOCUMENT, _WORDS_A_SENTENCE = 1.5, 4
_PROBE, _BATCH = 200, 1024
# An array of text gives every entry the room of the longest.
_LONGEST_NAME = 300


def prose_columns(table: Table) -> list[Column]:
    """The columns that hold sentences, and not names or categories."""

    def is_prose(column: Column) -> bool:
        cells = [column.cell(row) for row in range(min(_PROBE, len(column)))]
        # A path or a formula has many words too, but no spaces.
        spaced = (cell for cell in cells if " " in cell or not cell.isascii())
        count = sum(not w.isdigit() for cell in spaced for w in WORD.findall(cell[:_LONGEST_NAME]))
        return count >= _WORDS_A_SENTENCE * len(cells) and 2 * len(set(cells)) > len(cells)

    if table.matrix is not None:
        return []
    # Text stands before or after the features of a wide table.
    outer = dict.fromkeys([*table.columns[:20], *table.columns[-20:]])
    return [column for column in outer if column.kind == "text" and is_prose(column)]


def split_sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _END.split(text) if part.strip()]


def with_sentences(table: Table, options: Options, progress: Progress | None = None) -> Table:
    """The table with a row for each sentence, which is its name and gives its features.

    Where a bag has several rows, each is one instance. Where it has one, its text is split.
    """
    assert options.text is not None
    if table.matrix is not None:
        raise DataError(f"{table.name} has features already, so there is no text column to choose.")
    at, place, notes = table.find(options.text), table.place, []
    column = table.columns[at]
    if not any(letter.isalpha() for cell in column.distinct for letter in cell):
        raise DataError(f"{table.name}: {column.name} holds no text.")
    texts = column.words.tolist()
    if blank := [place(row) for row, text in enumerate(texts) if not text]:
        notes.append(f"Left out {counted(len(blank), 'row')} with no text: {listed(blank)}.")
    columns, declared = list(table.columns), {"instance_name": at}
    others = [each for each in columns if each is not column]
    usual = options.usual.get("documents")
    is_split = _rows_are_documents(table, others, texts, options) if usual is None else bool(usual)
    if is_split:
        parts = list(map(split_sentences, texts))
        notes.append(f"Each row is a bag, and its {column.name} was split into sentences.")
        if not options.bag_keys:
            if (ids := _ids_of_rows(others)) is None:
                columns.append(ids := Column("document", np.arange(1, len(texts) + 1)))
            declared["bag"] = columns.index(ids)
    else:
        parts = [[text] if text else [] for text in texts]
    owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    sentences = [sentence for part in parts for sentence in part]
    check_cells(len(owners), len(columns) + len(WORDS), table.name)
    shown = [s if len(s) <= _LONGEST_NAME else f"{s[: _LONGEST_NAME - 1]}…" for s in sentences]
    columns = [
        Column.of(c.name, shown, declared="text") if c is column else c.take(owners)
        for c in columns
    ]
    options = pinned(options)
    matrix, titles = _features(sentences, table.name, options, progress)
    return replace(
        table,
        columns=[c if c.use == "metadata" else replace(c, use="annotation") for c in columns],
        matrix=matrix,
        matrix_names=titles,
        declared={**table.declared, **declared},
        place=lambda row: place(int(owners[row])),
        source_rows=owners if table.source_rows is None else table.source_rows[owners],
        notes=[*table.notes, *notes],
        declares_features=True,
    ).choosing(documents=is_split, pretrained=options.pretrained, revision=options.revision)


def _rows_are_documents(
    table: Table, others: list[Column], texts: list[str], options: Options
) -> bool:
    if options.bag_keys:
        parts = [column_for(table, key) for key in bag_keys(table, options)]
        return len(combined(parts).distinct) == table.n_rows
    repeating = [each for each in others if 0 < len(each.distinct) < len(each)]
    if any(map(_names_bags, repeating)):
        return False
    if not any(len(each.distinct) > 2 or patterns.is_in_runs(each) for each in repeating):
        return True
    count = sum(len(split_sentences(text)) for text in texts[:_PROBE])
    return count >= _SENTENCES_A_DOCUMENT * sum(map(bool, texts[:_PROBE]))


def _names_bags(column: Column) -> bool:
    """An author may well have written several documents, so a person is their group."""
    if names.rank_as("group", column.name) is not None or names.names_a_label(column.name):
        return False
    is_id = names.names_an_id(column.name) and patterns.is_in_runs(column)
    return is_id or names.rank_as("bag", column.name) is not None


def _ids_of_rows(columns: list[Column]) -> Column | None:
    """A column that differs in each row, and is called an id or holds single words."""
    distinct = [column for column in columns if len(column.distinct) == len(column)]
    distinct = [column for column in distinct if not names.names_a_label(column.name)]
    named = (c for c in distinct if names.names_an_id(c.name) or names.names_a_thing(c.name))
    words = (c for c in distinct if c.kind == "text" and len(c) > 2 and " " not in c.cell(0))
    return next(chain(named, words), None)


def _features(
    sentences: list[str], name: str, options: Options, progress: Progress | None
) -> tuple[AnyArray, Sequence[str] | None]:
    """A row for each sentence, and the features' names."""
    if options.pretrained:
        matrix = sentence_features(sentences, name, options, progress)
        return matrix, feature_names(options, matrix.shape[1])
    if options.features is None:
        return hashed_words(sentences), WORDS
    blocks, budget = list[AnyArray](), Budget(name, options.value_bytes)
    for start in range(0, len(sentences), _BATCH):
        place = f"a batch from {name}"
        blocks.append(own_features(options.features, sentences[start : start + _BATCH], place))
        budget.spend_values(blocks[-1].size, blocks[-1].itemsize)
        if blocks[-1].shape[1] != blocks[0].shape[1]:
            raise DataError(
                f"The features function gave {blocks[0].shape[1]} features for the first sentences "
                f"of {name}, and {blocks[-1].shape[1]} for later ones. It must fit nothing to them."
            )
    return np.concatenate(blocks), None
