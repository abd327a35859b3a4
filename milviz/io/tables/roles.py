"""Which column has which role: the user's word first, then the format's, then names, then values.

A guess must survive the data. Where two readings remain, a ``Question`` is raised.
"""

from collections.abc import Sequence

from milviz.bags.events import (
    Coding,
    EventDoubt,
    event_coding,
    event_column,
    names_a_time,
    names_an_event,
)
from milviz.bags.outputs import names_a_model_output
from milviz.errors import DataError
from milviz.io.options import ROLES, ColumnKey, Options, Question, ask
from milviz.io.schema import Origin, Schema
from milviz.io.tables import candidates, names, patterns
from milviz.io.tables.candidates import named_for
from milviz.io.tables.column import Column, combined
from milviz.io.tables.keys import bag_keys, column_for
from milviz.io.tables.labelling import classes_of
from milviz.io.tables.metadata import holds_numbers
from milviz.io.tables.screening import inner_features, is_spoilt_feature, numbers_the_rows
from milviz.io.tables.table import Table
from milviz.runtime.wording import listed, words_of

_BAGS_TO_BE_SURE, _CLASSES = 10, 10
_STAGING = frozenset({"stage", "grade"})
# A bag may be its own group, and a bag's label the highest of its instances'.
_MAY_SHARE = ({"bag", "group"}, {"label", "instance_label"})


class Roles:
    """A table's roles as they are settled, one after another. A role with an origin is settled."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table = table
        self.columns: dict[str, Column] = {}
        self.origins: dict[str, Origin] = {}
        self.bag_parts: list[Column] = []
        self.event_value, self.event_coding = options.event_value, Coding()
        self.kept = self._called(options.keep)
        self.ignored = self._called(options.ignore)
        self.set_aside = self._called(options.metadata)
        self.inner = inner_features(table)
        if (keys := bag_keys(table, options)) or options.bag == "":
            self._name_bags_by([column_for(table, key) for key in keys], "user")
        for role in list(ROLES)[1:]:
            if (key := getattr(options, role)) is not None:
                self.settle(role, None if key == "" else column_for(table, key), "user")
        for role, position in table.declared.items():
            column = None if position is None else table.columns[position]
            # The column that names a folder's files does so even if the user made it the group.
            is_shared = role == "bag" and column is self.columns.get("group")
            if role == "event" and not self._has_the_formats_label():
                continue
            if role not in self.origins and (column is None or is_shared or column in self.unused):
                self.settle(role, column, "format")

    @property
    def unused(self) -> list[Column]:
        taken = {
            *self.columns.values(),
            *self.kept,
            *self.ignored,
            *self.set_aside,
            *self.bag_parts,
        }
        return [column for column in self.table.columns if column not in taken]

    @property
    def free(self) -> list[Column]:
        """The columns that a guess may give a role."""
        return [c for c in self.unused if c.use not in ("feature", "spare") and c not in self.inner]

    @property
    def schema(self) -> Schema:
        """As far as the roles make it."""
        return Schema(
            columns=self.table.names,
            has_header=self.table.has_header,
            bag=[column.name for column in self.bag_parts],
            roles={role: each.name for role, each in self.columns.items() if role != "bag"},
            origins={role: self.origins[role] for role in ROLES if role in self.origins},
            event_coding=self.event_coding,
        )

    def guess(self) -> None:
        """Settle all roles but the group, which goes by the metadata."""
        self._take("instance_label", named_for("instance_label", self.free), "name")
        self._find_coordinates()
        self._find_bag()
        self._find_label()
        try:
            self._find_event()
        except EventDoubt as doubt:
            question = Question(f"{self.table.name}: {doubt}")
            question.question, question.answers = doubt.question, {**doubt.answers}
            [question.option], *_ = doubt.answers.values()
            question.choices = [v for each in doubt.answers.values() for v in each.values() if v]
            question.schema = self.schema
            raise question from None
        self._find_instance_columns()

    def settle(self, role: str, column: Column | None, origin: Origin) -> None:
        self.origins[role] = origin
        if column is None:
            return
        for other, taken in self.columns.items():
            if taken is column and other != role and {role, other} not in _MAY_SHARE:
                raise DataError(
                    f"{column.name} cannot be the {ROLES[other]} and the {ROLES[role]}."
                )
        self.columns[role] = column
        if role == "bag":
            self.bag_parts = [column]

    def _take(self, role: str, found: Sequence[Column], origin: Origin) -> None:
        """Give an open role to the first column that was found, if any was."""
        if found and role not in self.origins:
            self.settle(role, found[0], origin)

    def _question(self, role: str, found: Sequence[Column], why: str = "") -> Question:
        choices = [column.name for column in found]
        if choices:
            why = why or f"It is not clear which is the {role} column."
            why += f" Candidates: {listed(choices, 50)}."
        else:
            why = why or f"No column looks like the {role} column."
            why += f" The columns are: {listed(self.table.names, 12)}."
        none = "" if role == "bag" else ', or "" if there is none'
        question = ask(self.table.name, role, why, choices or self.table.names, none)
        question.answers = {name: {role: name} for name in choices}
        question.answers |= {} if role == "bag" else {f"No {role}": {role: ""}}
        question.schema = self.schema
        return question

    def _has_the_formats_label(self) -> bool:
        at = self.table.declared.get("label")
        return at is not None and self.columns.get("label") is self.table.columns[at]

    def _called(self, keys: Sequence[ColumnKey]) -> set[Column]:
        in_matrix = set(self.table.names_in_matrix) if keys else set()
        return {self.table.columns[self.table.find(key)] for key in keys if key not in in_matrix}

    def _name_bags_by(self, parts: list[Column], origin: Origin) -> None:
        self.settle("bag", combined(parts) if len(parts) > 1 else next(iter(parts), None), origin)
        self.bag_parts = parts

    def _find_coordinates(self) -> None:
        for axis in "xy":
            self._take(axis, named_for(axis, self.free), "name")
        if ("x" in self.columns) != ("y" in self.columns):
            axis, other = "xy" if "x" in self.columns else "yx"
            if self.origins[axis] == "user" and other not in self.origins:
                raise self._question(other, [], f"The {ROLES[axis]} needs a {ROLES[other]}.")
            del self.columns[axis]

    def _guess_bag(self) -> None:
        free, label = self.free, self.columns.get("label")
        found, is_named = candidates.for_bag(self.table, free, label)
        if len(found) != 1:
            raise self._question("bag", found)
        [bag] = found
        parents = candidates.parents_of(bag, [each for each in free if each is not bag], label)
        if people := [column for column in parents if names.names_people(column.name)]:
            return self._name_bags_by([people[0], bag], "values")
        if parents:
            raise self._question("bag", [*(combined([each, bag]) for each in parents), bag])
        if not (rivals := candidates.rivals_of(bag, self.table, free, label) if is_named else []):
            return self.settle("bag", bag, "name" if is_named else "values")
        both = combined([rivals[0], bag])
        if len(rivals) == 1 and len(both.distinct) == len(bag):
            # It only numbers the rows of each id, as a person's recordings 1, 2 and 3 do.
            return self.settle("bag", rivals[0], "values")
        is_finer = len(rivals[0].distinct) < len(both.distinct) < len(bag)
        raise self._question("bag", [*rivals, *([both] if is_finer else []), bag])

    def _find_bag(self) -> None:
        if "bag" not in self.origins:
            self._guess_bag()
        if "bag" not in self.columns:
            raise self._question("bag", [])
        if not (bag := self.columns["bag"]).distinct:
            raise DataError(f"{self.table.name}: the bag column, {bag.name}, is empty.")

    def _find_label(self) -> None:
        if "label" not in self.origins:
            self._guess_label()
        bag, label = self.columns["bag"], self.columns.get("label")
        is_guess = self.origins["bag"] in ("name", "values") and names.rank_as("bag", bag.name) != 0
        if label and is_guess and not patterns.could_label(label, bag):
            self._doubt_bag(label)

    def _guess_label(self) -> None:
        bag, free = self.columns["bag"], self.free
        if "event" in self.columns:
            times = self._times()
            if len(times) != 1:
                raise self._question("label", times, "Which column has the times to the event?")
            return self.settle("label", times[0], "name")
        named = named_for("label", free, every_rank=True)
        steady = [column for column in named if patterns.is_steady(column, bag)]
        # A cell's own class is no label, and where the bags have one, neither is its 0 or 1.
        fitting = steady or [column for column in named if column.is_binary]
        if found := _without_copies(named_for("label", fitting)):
            if len(found) > 1:
                raise self._question("label", found)
            return self.settle("label", found[0], "name")
        found = _without_copies(candidates.for_label(self.table, free, bag))
        if named:
            if self.origins["bag"] in ("name", "values"):
                self._doubt_bag(named[0])
            why = f"{named[0].name} varies within most bags, so it is not their label."
            raise self._question("label", found, why)
        if len(found) == 1 and candidates.is_sure_label(self.table, found[0], free, bag):
            return self.settle("label", found[0], "values")
        if "instance_label" in self.columns:
            return self.settle("label", self.columns["instance_label"], "name")
        if any(not names.names_a_covariate(column.name) for column in found):
            times = self._times() if any(names_an_event(each.name) for each in found) else []
            if len(times) == 1 and self._is_only_outcome(times[0], found):
                return self.settle("label", times[0], "values")
            raise self._question("label", list(dict.fromkeys([*times, *found])))
        return None

    def _is_only_outcome(self, time: Column, found: list[Column]) -> bool:
        """Whether all else is its event, as os_event is of os_months, or a usual covariate."""
        rest = [c.name for c in found if c is not time and not names.names_a_covariate(c.name)]
        rest = [name for name in rest if _STAGING.isdisjoint(words_of(name))]
        return len(rest) == 1 and not set(words_of(time.name)).isdisjoint(words_of(rest[0]))

    def _times(self) -> list[Column]:
        return [c for c in self.free if names_a_time(c.name) and self._could_be_times(c)]

    def _could_be_times(self, column: Column) -> bool:
        is_number = holds_numbers(column) and column.declared in (None, "number")
        # With few values and no telling name, the numbers are classes.
        is_varied = is_number and len(column.distinct) > (
            2 if names_a_time(column.name) else _CLASSES
        )
        return is_varied and patterns.is_steady(column, self.columns["bag"])

    def _find_event(self) -> None:
        label, bag = self.columns.get("label"), self.columns["bag"]
        if "event" not in self.origins and label and self._could_be_times(label):
            others = (c for c in (*self.unused, *self.set_aside) if c not in self.inner)
            likely = (c for c in others if names_an_event(c.name) or c.kind == "text")
            pool = {c.name: c for c in likely if c.use != "spare" and patterns.is_steady(c, bag)}
            values = {name: classes_of(each).texts for name, each in pool.items()}
            if found := event_column(label.name, values):
                self.settle("event", pool[found], "name")
        if (event := self.columns.get("event")) is not None:
            if label is None or not holds_numbers(label):
                raise DataError(f"The events in {event.name} need a label that holds their times.")
            self.event_coding = event_coding(event.name, classes_of(event).texts, self.event_value)
        elif self.event_value is not None and "event" not in self.origins:
            raise self._question("event", [])

    def _doubt_bag(self, label: Column) -> None:
        """Ask, if the label varies within the guessed bags, and not within another column's."""
        bag = self.columns["bag"]
        if rivals := candidates.fixing(label, self.free):
            why = f"{label.name} varies within the values of {bag.name}, so these may be no bags."
            raise self._question("bag", [*rivals, bag], why)

    def _find_instance_columns(self) -> None:
        bag, label = self.columns["bag"], self.columns.get("label")
        self._take("instance_name", named_for("instance_name", self.free), "name")
        words = (c for c in self.free if c.kind == "text" and c.declared in (None, "text"))
        varying = (c for c in words if 2 * len(c.distinct) > len(c) and not is_spoilt_feature(c))
        self._take(
            "instance_name", [c for c in varying if not patterns.is_steady(c, bag)], "values"
        )
        if not self.table.has_header:
            counters = [c for c in self._beside_roles() if numbers_the_rows(self.table, c, bag)]
            self._take("instance_name", counters, "values")
        if label is None or "event" in self.columns:
            return
        if candidates.labels_instances(label, bag):
            self._take("instance_label", [label], "name")
        pool = self.free if self.table.has_header else self._beside_roles()
        pool = [column for column in pool if not names_a_model_output(column.name)]
        named = [column for column in pool if names.names_a_label(column.name)]
        # Among a few bags, a 0/1 feature may single out the positive ones by chance.
        is_sure = len(bag.distinct) >= _BAGS_TO_BE_SURE and not self.table.declares_features
        others = [c for c in pool if is_sure and not names.names_a_feature(c.name)]
        for columns in (named, others if self.table.has_header else pool):
            explaining = [c for c in columns if patterns.explains_labels(c, bag, label)]
            self._take("instance_label", explaining, "name" if columns is named else "values")

    def _beside_roles(self) -> list[Column]:
        """Free columns at an end of the table, or next to one that is no feature."""
        columns, free = self.table.columns, set(self.free)
        numeric = self.inner | {column for column in free if column.kind == "numbers"}
        return [
            column
            for at, column in enumerate(columns)
            if column in free
            and (at in (0, len(columns) - 1) or not {columns[at - 1], columns[at + 1]} <= numeric)
        ]


def _without_copies(columns: list[Column]) -> list[Column]:
    """Just the first, if all of them divide the rows alike."""
    alike = all(patterns.are_equivalent(columns[0], other) for other in columns[1:])
    return columns[:1] if alike else columns
