"""The column whose bags belong together, as a patient's do, found by its name or by structure."""

import numpy as np

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.bags.grouping import patient_column
from milviz.io.schema import Origin
from milviz.io.tables import names, patterns
from milviz.io.tables.candidates import named_for
from milviz.io.tables.column import Column
from milviz.io.tables.keys import beginnings, column_for, part_of, source_of
from milviz.io.tables.labelling import classes_of
from milviz.io.tables.metadata import bag_values
from milviz.io.tables.roles import Roles

# Fewer values are as likely to be sites or batches, and so are values with more bags than this.
_FEWEST_PATIENTS, _MOST_BAGS_A_PATIENT = 7, 10


def find_group(roles: Roles, described: dict[Column, AnyArray]) -> tuple[Column, Origin] | None:
    """``described`` has each bag's value of the columns that describe bags."""
    table, bag, label = roles.table, roles.columns["bag"], roles.columns.get("label")
    parts = [column for column in roles.bag_parts if column is not bag]
    for column in named_for("group", [*parts, *roles.free], every_rank=True):
        # A patient that changes within a bag is a fault to report; a mere "group" is not.
        if names.rank_as("group", column.name) == 1 or (label and patterns.determines(bag, column)):
            return column, "name"
    nesting = [column for column in described if 1 < len(column.distinct) < len(bag.distinct)]
    whole = bag if parts or bag in table.columns else column_for(table, source_of(bag.name))
    starts = [part_of(whole, which) for which in ([] if parts else beginnings(bag))]
    starts = [column for column in starts if _divides_finely(column, bag)]
    by_structure = {column: described[column] for column in nesting}
    by_structure |= {
        each: values for each in starts if (values := bag_values(each, bag)) is not None
    }
    found = (
        [column for column in nesting if names.names_people(column.name)]
        or _fixing_the_label(by_structure, bag, label)
        or [each for each in parts[:-1] if label and _is_finer_than_classes(each, label)]
        # A patient's tumour and normal tissue differ in label, and still belong together.
        or [
            column
            for column in nesting
            if _divides_finely(column, bag)
            and (column in parts[:-1] or names.names_an_id(column.name) or _is_text(column, parts))
        ]
    )
    return (min(found, key=lambda column: len(column.distinct)), "values") if found else None


def _fixing_the_label(
    columns: dict[Column, AnyArray], bag: Column, label: Column | None
) -> list[Column]:
    if label is None or not columns:
        return []
    classes = classes_of(label)
    codes = patterns.range_in_bags(classes.codes, bag.codes, len(bag.distinct))[1]
    if not (count := int((known := codes >= 0).sum())):
        return []
    outline = Bags.from_instances(
        np.zeros((count, 1)),
        np.ones(count, dtype=np.int64),
        labels=classes.values[codes[known]],
        metadata={column.name: values[known] for column, values in columns.items()},
    )
    name = patient_column(outline)
    return [column for column in columns if column.name == name]


def _divides_finely(column: Column, bag: Column) -> bool:
    least = max(_FEWEST_PATIENTS, len(bag.distinct) / _MOST_BAGS_A_PATIENT)
    return least <= len(column.distinct) < len(bag.distinct)


def _is_finer_than_classes(column: Column, label: Column) -> bool:
    return len(column.distinct) > len(label.distinct) and patterns.determines(column, label)


def _is_text(column: Column, parts: list[Column]) -> bool:
    """The last part of a bag's name is its number within the patient, unless it is text."""
    return column in parts and column.kind == "text"
