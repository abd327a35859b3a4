"""A second table's columns, matched with those of the first one's schema."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from milviz.bags.events import event_coding
from milviz.bags.metadata import LABEL
from milviz.bags.types import ColumnType, level_text
from milviz.errors import DataError
from milviz.io.options import ROLES, ColumnKey, Options
from milviz.io.schema import Dropped, Schema
from milviz.io.sliced import Sliced
from milviz.io.tables.column import Column
from milviz.io.tables.keys import bag_keys, source_of
from milviz.io.tables.labelling import classes_of
from milviz.io.tables.metadata import levels_of
from milviz.io.tables.table import Table
from milviz.runtime.wording import counted, listed, words_of


class LackingColumns(DataError):
    """A second file lacks columns of the first. Some of its ``spare`` ones may stand for them."""

    def __init__(self, name: str, lacking: Sequence[str], spare: Sequence[str]) -> None:
        self.name, self.lacking, self.spare = name, lacking, spare
        self.summary = f"{name} lacks {counted(len(lacking), 'column')} that the first file has: "
        self.summary += f"{listed(lacking, 12)}."
        if not spare:
            super().__init__(self.summary)
            return
        super().__init__(
            f"{self.summary} It also has {listed(spare, 12)}. If one is the same under another "
            f"name, say so with match={{{lacking[0]!r}: ...}} (--match FIRST=SECOND)."
        )

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return LackingColumns, (self.name, self.lacking, self.spare)


def paired(wanted: Sequence[str], given: Sequence[str], match: Mapping[str, str]) -> dict[str, int]:
    """The position in ``given`` of each wanted name that is there, in any letter case."""
    places = {name: at for at, name in reversed(list(enumerate(given)))}
    pairs = {name: places[match[name]] for name in wanted if match.get(name) in places}
    for spelling in (str, str.casefold, words_of):
        taken, free = set(pairs.values()), dict[object, int]()
        if not (rest := [name for name in wanted if name not in pairs]):
            break
        for at, name in enumerate(given):
            if at not in taken:
                # A spelling that fits two columns is of no use.
                free[spelling(name)] = -1 if spelling(name) in free else at
        for name in rest:
            if (at := free.pop(spelling(name), -1)) >= 0 and _signs(name) == _signs(given[at]):
                pairs[name] = at
    return pairs


def _signs(name: str) -> tuple[bool, ...]:
    """CD4+ is not CD4-, although they have the same letters."""
    return name.endswith("+"), name.endswith("-")


def feature_order(
    name: str,
    wanted: Sequence[str],
    given: Sequence[str],
    match: Mapping[str, str],
    *,
    by_position: bool = True,
) -> list[int]:
    """Where each wanted feature is. They go ``by_position`` only if one side has no names."""
    if list(wanted) == list(given) and not match:
        return list(range(len(given)))
    pairs = paired(wanted, given, match)
    is_unnamed = by_position and (_are_unnamed(given) or (_are_unnamed(wanted) and not pairs))
    if is_unnamed and len(wanted) == len(given):
        return list(range(len(given)))
    if is_unnamed and _are_unnamed(given):
        raise DataError(f"{name} has {counted(len(given), 'feature')}, and not {len(wanted):,}.")
    if lacking := [each for each in wanted if each not in pairs]:
        taken = set(pairs.values())
        raise LackingColumns(name, lacking, [n for at, n in enumerate(given) if at not in taken])
    if len(pairs) < len(wanted):
        raise DataError(f"The features of {name} cannot be matched, as some share a name.")
    return [pairs[each] for each in wanted]


def can_match(table: Table, schema: Schema) -> bool:
    """Without a header, a column is known by its place, which holds only among the same others."""
    if table.has_header or schema.has_header:
        return table.has_header and schema.has_header
    lacks_label = "label" in schema.roles and len(table.columns) == len(schema.columns) - 1
    return lacks_label or len(table.columns) == len(schema.columns)


def renamed(table: Table, schema: Schema, options: Options) -> tuple[Table, Schema]:
    """The table with the schema's name for each column, and a schema that drops its others."""
    pairs = _pairs(table, schema, options)
    _check_choices(table, schema, options, pairs)
    columns = {name: table.columns[at] for name, at in pairs.items()}
    taken = set(columns.values())
    spare = [column for column in table.columns if column not in taken and column.use != "spare"]
    if lacking := [name for name in _needed(table, schema) if name not in columns]:
        raise LackingColumns(table.name, lacking, [column.name for column in spare])
    absent = [name for name in schema.features if name not in columns]
    matrix = None
    # The features of text are yet to be computed.
    if rest := [*absent, *(() if "text" in schema.options else schema.matrix)]:
        # What the first file had as columns may be a matrix here, or the reverse.
        pool = table.matrix_columns or spare
        is_all = len(absent) == len(schema.features) and "ignored" not in schema.dropped.values()
        given = [column.name for column in pool]
        order = feature_order(table.name, rest, given, options.match, by_position=is_all)
        if table.matrix is not None and not absent:
            matrix = table.matrix if order == list(range(len(pool))) else table.matrix[:, order]
        elif isinstance(table.matrix, Sliced):
            cells = table.matrix[:, order].whole(table.name).T
            columns |= {n: Column(n, each, "feature") for n, each in zip(rest, cells, strict=True)}
        else:
            columns |= {name: pool[at] for name, at in zip(rest, order, strict=True)}
        taken |= {pool[at] for at in order}
    dropped: dict[str, Dropped] = {n: why for n, why in schema.dropped.items() if n in columns}
    dropped |= {c.name: "extra" for c in spare if c not in taken and c.name not in columns}
    return replace(
        table,
        columns=[c if c.name == name else replace(c, name=name) for name, c in columns.items()],
        matrix=matrix,
        matrix_names=None if matrix is None else schema.matrix,
        declared={},
    ), replace(schema, dropped=dropped)


def _pairs(table: Table, schema: Schema, options: Options) -> dict[str, int]:
    """The position in the table of each of the schema's columns that it has."""
    if table.has_header:
        pairs = paired(schema.columns, table.names, _matches(table, schema, options))
    else:
        is_whole = len(table.columns) == len(schema.columns)
        titles = [name for name in schema.columns if is_whole or name != schema.roles["label"]]
        pairs = {name: at for at, name in enumerate(titles)}
    unwanted = {name for role, name in schema.roles.items() if getattr(options, role) == ""}
    return {name: at for name, at in pairs.items() if name not in unwanted or name in schema.bag}


def _check_choices(table: Table, schema: Schema, options: Options, pairs: dict[str, int]) -> None:
    """The first file's options may be given again, but none that would read this one otherwise."""
    firsts, in_matrix = {at: name for name, at in pairs.items()}, set(table.names_in_matrix)

    def first(key: ColumnKey) -> ColumnKey | None:
        is_known = key in in_matrix or key in schema.columns
        return key if is_known else firsts.get(table.find(key))

    features = {*schema.features, *schema.matrix}
    used = {*features, *schema.metadata, *schema.roles.values()}
    differing = [f"keep for {key}" for key in options.keep if first(key) not in features]
    differing += [f"ignore for {key}" for key in options.ignore if first(key) in used]
    differing += [f"metadata for {k}" for k in options.metadata if first(k) not in used - features]
    for key, given in options.types.items():
        name = schema.roles.get(key) if key == LABEL else first(key)
        usual = schema.types.get(str(name), given)
        if given not in (usual, ColumnType.of(usual, key)):
            differing.append(f"types for {key}")
    differing += [r for r in list(ROLES)[1:] if getattr(options, r) and r not in schema.roles]
    if differing:
        raise DataError(
            f"{table.name} is read like the first file, which was read without this choice of "
            f"{listed(differing)}. Leave it out, or read the first file with it too."
        )


def _needed(table: Table, schema: Schema) -> list[str]:
    """The columns without which there are no bags. A matrix may stand for the features."""
    text = [schema.options["text"]] if "text" in schema.options else []
    # Documents that have no ids are numbered.
    bag = [] if text and schema.origins["bag"] == "format" else schema.bag
    bag = [name if name in schema.columns else source_of(name) for name in bag]
    return [*bag, *text, *(schema.features if table.matrix is None else ())]


def narrowed(table: Table, schema: Schema, event_value: str | None) -> tuple[Table, Schema]:
    """The schema without the columns that a ``renamed`` table lacks, and a note of those."""
    columns = dict(zip(table.names, table.columns, strict=True))

    def has(name: str) -> bool:
        return name in columns or (name not in schema.columns and source_of(name) in columns)

    roles = {role: name for role, name in schema.roles.items() if has(name)}
    # Times without their events would pass for exact ones.
    for pair in ({"x", "y"}, {"label", "event"}):
        if pair <= schema.roles.keys() and not pair <= roles.keys():
            roles = {role: name for role, name in roles.items() if role not in pair}
    if "event" in roles:
        values = classes_of(columns[roles["event"]]).texts
        if event_value is not None or not set(values) <= schema.event_coding.keys():
            coding = event_coding(roles["event"], values, event_value)
            schema = replace(schema, event_coding=coding)
    outcome = ("label",) if has(schema.roles.get("label", "")) else ("label", "event")
    wanted = [
        *(name for role, name in schema.roles.items() if role not in outcome),
        *schema.metadata,
    ]
    if absent := [name for name in dict.fromkeys(wanted) if not has(name)]:
        note = f"{table.name} has no {listed(absent, 20)}, which no feature needs."
        if schema.roles.get("event") in absent:
            note += " Times cannot be read without their events, so the bags are unlabelled."
        table = replace(table, notes=[*table.notes, note])
    if not (in_columns := table.matrix is None):
        feature_order(table.name, schema.matrix, table.names_in_matrix, {}, by_position=False)
    return table, replace(
        schema,
        columns=[name for name in schema.columns if name in columns],
        bag=[table.names[at]] if (at := table.declared.get("bag")) is not None else schema.bag,
        roles=roles,
        origins={r: o for r, o in schema.origins.items() if r in roles or r == "bag"},
        features=[*schema.features, *(schema.matrix if in_columns else ())],
        matrix=() if in_columns else schema.matrix,
        metadata={name: why for name, why in schema.metadata.items() if name in columns},
        types={n: _allowing(t, columns[n]) for n, t in schema.types.items() if n in columns},
    )


def _allowing(given: str | Sequence[str], column: Column) -> str | Sequence[str]:
    """A new file may have a level that the first one's order lacks."""
    if isinstance(given, str) or set(map(level_text, levels_of(column))) <= set(given):
        return given
    return "ordered"


def _matches(table: Table, schema: Schema, options: Options) -> dict[str, str]:
    """The columns that the user or the format names in place of the schema's."""
    known = {**schema.roles, **({"bag": schema.bag[0]} if len(schema.bag) == 1 else {})}
    by_name = paired(list(known.values()), table.names, {})
    matches = {}
    for role, at in table.declared.items():
        origin = schema.origins.get(role)
        is_free = origin != "user" and known.get(role) not in by_name
        if at is not None and role in known and (origin == "format" or is_free):
            matches[known[role]] = table.names[at]
    given = {schema.roles.get(role): getattr(options, role) for role in list(ROLES)[1:]}
    given |= dict(zip(schema.bag, bag_keys(table, options), strict=False))
    given |= {schema.options.get("text"): options.text}
    for name, key in given.items():
        if name and name in schema.columns and key not in (None, ""):
            matches[name] = table.names[table.find(key)]
    if strays := options.match.keys() - {*schema.columns, *schema.matrix}:
        raise DataError(f"The first file has no column {listed(sorted(strays))} to match.")
    in_matrix = set(table.names_in_matrix) if options.match else set()
    for name, key in options.match.items():
        matches[name] = key if key in in_matrix else table.names[table.find(key)]
    return matches


def _are_unnamed(names: Sequence[str]) -> bool:
    return bool(names) and all(name == f"f{at}" for at, name in enumerate(names, 1))
