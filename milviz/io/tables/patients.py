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
    bag, label = roles.columns["bag"], roles.columns.get("label")
    parts = [column for column in roles.bag_parts if column is not bag]

    def could_group(column: Column) -> bool:
        # A column called "group" or "animal" may as well be a study's arms, or its classes.
        return len(column.distinct) > 2 and not (label and patterns.are_equivalent(column, label))

    for column in named_for("group", [*parts, *roles.free], every_rank=True):
        # A patient that changes within a bag is a fault to report.
        if names.names_people(column.name) or (could_group(column) and column in described):
            return column, "name"
    nesting = [c for c in described if could_group(c) and len(c.distinct) < len(bag.distinct)]
    # The last part of a bag's name is its number within the patient, unless it is text.
    outer = [c for c in parts if c in nesting and (c is not parts[-1] or c.kind == "text")]
    ids = [*outer, *(column for column in nesting if names.names_an_id(column.name))]
    ids = [column for column in ids if not names.names_a_covariate(column.name)]
    values = {column: described[column] for column in nesting} | _starts_of_ids(roles)
    found = (
        [column for column in nesting if names.names_people(column.name)]
        or _fixing_the_label(values, bag, label)
        or [c for c in outer if c in ids and label and patterns.determines(c, label)]
        # A patient's tumour and normal tissue differ in label, and still belong together.
        or [column for column in ids if _divides_finely(column, bag)]
    )
    return (min(found, key=lambda column: len(column.distinct)), "values") if found else None


def _starts_of_ids(roles: Roles) -> dict[Column, AnyArray]:
    """Such as P7 of the bag P7_left, with each bag's value."""
    bag = roles.columns["bag"]
    if len(roles.bag_parts) > 1:
        return {}
    whole = bag if bag in roles.table.columns else column_for(roles.table, source_of(bag.name))
    starts = (part_of(whole, which) for which in beginnings(bag))
    found = {start: bag_values(start, bag) for start in starts if _divides_finely(start, bag)}
    return {start: values for start, values in found.items() if values is not None}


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
