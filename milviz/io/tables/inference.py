"""The step that guesses: from a table and the user's options to a schema."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import get_args

import numpy as np

from milviz.arrays import Ints
from milviz.bags.guessing import guessed_type
from milviz.bags.images import names_an_image
from milviz.bags.metadata import LABEL
from milviz.bags.outputs import names_a_model_output
from milviz.bags.types import ColumnType
from milviz.errors import DataError
from milviz.io.options import Options, Question, ask
from milviz.io.schema import Dropped, Kept, Schema
from milviz.io.sliced import Sliced
from milviz.io.tables import names, patterns, screening
from milviz.io.tables.column import Column
from milviz.io.tables.labelling import classes_of
from milviz.io.tables.metadata import bag_values, holds_numbers, levels_of
from milviz.io.tables.patients import find_group
from milviz.io.tables.roles import Roles
from milviz.io.tables.sentences import prose_columns
from milviz.io.tables.table import Table
from milviz.runtime.wording import listed, words_of

# The steps up, with none down, after which a column called "time" is a clock, or any other may be.
_RISES_IF_NAMED, _RISES = 8, 50
_PIXELS, _MOST_KINDS = 100, 100
# Names that are a position's in ImageJ or HALO, and a measurement's elsewhere.
_AXES = [(each.format("x"), each.format("y")) for each in ("{}", "{}m", "b{}", "{}min", "{}max")]
_MARKS_OF_KEYS = (" (metadata)", " (of instances)")
Reasons = dict[Column, Kept | Dropped]


def with_types(table: Table, options: Options) -> Table:
    """The table with the types that the user gave to its columns."""
    columns = list(table.columns)
    for key, given in options.types.items():
        if key != LABEL:
            at = table.find(key.removesuffix(_MARKS_OF_KEYS[0]).removesuffix(_MARKS_OF_KEYS[1]))
            columns[at] = replace(columns[at], declared=ColumnType.of(given, key))
            if given == "number" and np.isnan(columns[at].numbers).all():
                raise DataError(f"{table.name}: {key} cannot be a number, as it holds none.")
    return replace(table, columns=columns) if options.types else table


def infer_schema(table: Table, options: Options) -> Schema:
    """Raises a ``Question`` where two readings remain."""
    roles = Roles(table, options)
    try:
        roles.guess()
    except Question as question:
        rest = table.columns if question.option == "bag" else roles.free
        if all(c.is_discrete if question.option == "bag" else c.kind == "text" for c in rest):
            _ask_for_text(table, options)
        raise
    bag = roles.columns["bag"]
    features, matrix, reasons = _sort_columns(roles, options)
    features = _without_pixels(roles, options, features, reasons, n_others=len(matrix))
    kept = [column for column, why in reasons.items() if why in get_args(Kept)]
    described = {each: values for each in kept if (values := bag_values(each, bag)) is not None}
    if "group" not in roles.origins and (found := find_group(roles, described)):
        roles.settle("group", *found)
        if found[1] == "name":
            features = [column for column in features if column is not found[0]]
            reasons.pop(found[0], None)
    if not features and not matrix:
        _ask_for_text(table, options)
        features = _phenotypes(roles, reasons)
        reasons |= dict.fromkeys(features, "phenotype")
    words = [each for each in features if each.kind == "text"]
    words = [each for each in words if not screening.is_spoilt_feature(each)]
    # Instances can still be chosen and counted by a category that gives features.
    varying = [c for c in words if c not in reasons and not patterns.is_steady(c, bag)]
    reasons |= dict.fromkeys(varying, "describes")
    kept = [column for column in kept if column in reasons] + varying
    types = _types(roles, options, kept, words)
    return replace(
        roles.schema,
        features=[column.name for column in features],
        matrix=[column.name for column in matrix],
        metadata={column.name: reasons.pop(column) for column in kept},  # type: ignore[misc]
        per_bag=[column.name for column in kept if column in described],
        dropped={column.name: why for column, why in reasons.items()},  # type: ignore[misc]
        types=types,
        words=[column.name for column in kept if not holds_numbers(column)],
        levels={each.name: levels_of(each) for each in words if types[each.name] != "date"},
    )


def _sort_columns(roles: Roles, options: Options) -> tuple[list[Column], list[Column], Reasons]:
    """The features among the columns and in the matrix, and why each of the rest is none."""
    table, bag = roles.table, roles.columns["bag"]
    taken = {c for c in table.columns if c.use == "spare"} - {*roles.kept, *roles.bag_parts}
    taken |= set(roles.columns.values())
    in_matrix = table.matrix_columns
    reasons: Reasons = {each: "ignored" for each in in_matrix if each.name in options.ignore}
    for column in table.columns:
        if column in taken or column in roles.kept:
            continue
        if column in roles.ignored:
            reasons[column] = "ignored"
        elif column in roles.bag_parts or column in roles.set_aside:
            reasons[column] = "describes"
        elif column not in roles.inner and (why := screening.why_no_feature(table, column, bag)):
            reasons[column] = why
    features = [each for each in table.columns if each not in taken and each not in reasons]
    # What was computed from pictures or words cannot have been copied from the label.
    is_computed = table.thumbnails is not None or options.text not in (None, "")
    given = [] if is_computed else [each for each in in_matrix if each not in reasons]
    suspects = [
        c for c in (*features, *given) if c not in roles.kept and c.name not in options.keep
    ]
    n_others = len(features) + len(given) - len(suspects)
    for column, why in _told_by_values(roles, options, suspects, is_alone=not n_others):
        reasons.setdefault(column, why)
    features, in_matrix = ([c for c in each if c not in reasons] for each in (features, in_matrix))
    return features, in_matrix, reasons


def _without_pixels(
    roles: Roles, options: Options, features: list[Column], reasons: Reasons, n_others: int
) -> list[Column]:
    """Columns such as x and y, or XMin and YMin, are positions if they look like pixels.

    Where they are all the numbers, they are points in a plane, unless the instances have
    phenotypes. One that is called so makes them positions in any unit.
    """
    axes = {"".join(words_of(c.name)): c for c in features if c not in roles.kept}
    pairs = [(axes[x], axes[y]) for x, y in _AXES if x in axes and y in axes]
    if not pairs or ("x" in roles.origins and "x" not in roles.columns):
        return features
    pixels = [
        p for p in pairs if all(c.numbers.min() >= 0 and c.numbers.max() > _PIXELS for c in p)
    ]
    positions = [*chain(*pairs), *([axes["z"]] if "z" in axes else [])]
    if len(positions) < len(features) or n_others:
        positions = [] if "z" in axes else [*chain(*pixels)]
    elif not any(pixels or names.names_a_phenotype(c.name) for c in _phenotypes(roles, reasons)):
        return features
    rest = [column for column in features if column not in positions]
    if positions and not {"x", "y"} & roles.origins.keys():
        for axis in "xy":
            roles.settle(axis, positions.pop(0), "values")
    reasons |= dict.fromkeys(positions, "position")
    return rest


def _phenotypes(roles: Roles, reasons: Reasons) -> list[Column]:
    """The categories that say what an instance is, and not where it is or which it is."""
    bag = roles.columns["bag"]
    return [
        column
        for column, why in reasons.items()
        if why in ("text", "describes")
        and column.kind == "text"
        and column.declared in (None, "category", "ordered")
        and column not in roles.set_aside
        and 1 < len(column.distinct) <= min(_MOST_KINDS, len(column) // 2)
        and not patterns.is_steady(column, bag)
        and not patterns.determines(column, bag)
        and not names_an_image(column.name)
    ]


def _told_by_values(
    roles: Roles, options: Options, features: list[Column], *, is_alone: bool
) -> Iterator[tuple[Column, Kept | Dropped]]:
    table, bag, label = roles.table, roles.columns["bag"], roles.columns.get("label")
    plain = [] if table.declares_features else [c for c in features if c.use == "unknown"]
    if label is not None:
        codes = classes_of(label).codes
        of_bags = patterns.range_in_bags(codes, bag.codes, len(bag.distinct))[1]
        # With under two bags a class, any feature might follow the label.
        if 1 <= codes.max() < (of_bags >= 0).sum() // 2:
            copies = _label_copies(table, features, np.where(codes < 0, of_bags[bag.codes], codes))
            for column in copies if len(copies) < len(features) or not is_alone else ():
                is_named = column in plain and not names.is_numbered(column.name)
                yield column, "label" if is_named else "label copy"
    yield from ((column, "per bag") for column in screening.bag_descriptions(plain, bag))
    named = [column for column in plain if not names.is_numbered(column.name)]
    outputs = [column for column in named if names_a_model_output(column.name)]
    if len(outputs) < len(features) or not is_alone:
        yield from ((column, "model") for column in outputs)
        named = [column for column in named if column not in outputs]
    counters = screening.counters(named, bag)
    yield from ((column, "id") for column in counters)
    named = [column for column in named if column not in counters]
    clocks = [column for column in named if names.names_a_clock(column.name)]
    yield from ((column, "clock") for column in screening.rising(clocks, bag, _RISES_IF_NAMED))
    rising = screening.rising([column for column in named if column not in clocks], bag, _RISES)
    if len(rising) == 1 < len(features):
        [column] = rising
        raise _either(
            roles,
            options,
            f"{column.name} only rises within each bag. Either it is a clock or a counter, or "
            "the rows are sorted by it.",
            ("Keep it as metadata", "metadata", [column.name]),
            ("Use it as a feature", "keep", [column.name]),
        )


def _label_copies(table: Table, features: list[Column], classes: Ints) -> list[Column]:
    """A matrix that stays on disk is judged by its sample."""
    copies = screening.label_copies([c for c in features if len(c) == len(classes)], classes)
    if isinstance(table.matrix, Sliced):
        sampled = [column for column in features if len(column) < len(classes)]
        copies += screening.label_copies(sampled, classes[table.matrix.sample[0]])
    return copies


def _either(
    roles: Roles, options: Options, doubt: str, *answers: tuple[str, str, list[str]]
) -> Question:
    """A question whose answers are each a title, an option and the columns to add to that."""
    ways = ", or ".join(f"{t[0].lower()}{t[1:]} with {key}={n} (--{key})" for t, key, n in answers)
    question = Question(f"{roles.table.name}: {doubt} {ways[0].upper()}{ways[1:]}.")
    _, question.option, question.choices = answers[0]
    question.answers = {t: {key: [*getattr(options, key), *added]} for t, key, added in answers}
    question.question, question.schema = doubt, roles.schema
    return question


def _ask_for_text(table: Table, options: Options) -> None:
    if options.text is None and (prose := [column.name for column in prose_columns(table)]):
        question = f"Which column's text should give the features? Candidates: {listed(prose)}."
        raise ask(table.name, "text", question, prose) from None


def _types(
    roles: Roles, options: Options, kept: list[Column], words: list[Column]
) -> dict[str, str | list[str]]:
    """The types that were declared, and those of the features that are no numbers."""
    label = roles.columns.get("label")
    types = {
        column.name: ColumnType.of(column.declared, column.name)
        for column in (label, *kept, *words)
        if column is not None and column.declared
    }
    for column in words:
        cells = np.array(levels_of(column), dtype=object)
        types.setdefault(column.name, guessed_type(column.name, cells, is_label=False))
    if LABEL in options.types:
        if label is None:
            raise DataError(f"{roles.table.name} has no label to give a type to.")
        types[label.name] = ColumnType.of(options.types[LABEL], LABEL)
    return {name: each.plain for name, each in types.items()}
