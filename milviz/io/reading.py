"""From what a format's reader gave to bags: by a schema that is inferred, or by earlier bags'."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from milviz.bags import Bags
from milviz.bags.components import check_same_components
from milviz.bags.neighbourhoods import (
    has_neighbourhoods,
    with_neighbourhoods_of,
    without_neighbourhoods,
)
from milviz.errors import DataError
from milviz.io.features.pretrained.models import is_folder
from milviz.io.options import ROLES, Options, Question, ask
from milviz.io.projecting import projection_of, with_components
from milviz.io.schema import Schema
from milviz.io.tables import matching
from milviz.io.tables.assembly import assemble
from milviz.io.tables.inference import infer_schema, with_types
from milviz.io.tables.labelling import NoSuchBags
from milviz.io.tables.sentences import prose_columns, with_sentences
from milviz.io.tables.table import Table
from milviz.runtime.parallel import Progress, part_of

_OF_PICTURES = ("patches", "patch_size", "black", "white", "features", "pretrained", "revision")
_OF_TABLES = (*ROLES, "event_value", "ignore", "keep", "metadata", "embedding", "labelled", "text")
# What a second file shares with the first, and what it may well have otherwise.
_BINDING = (*_OF_PICTURES, "header", "embedding", "missing", "dtype", "components")
_DIALECT = ("separator", "decimal", "encoding", "sheet", "documents")


def steps_of(options: Options, progress: Progress | None) -> list[Progress | None]:
    """The progress of opening, describing and assembling, by about the time that each takes."""
    turn = 1.0 if not options.components else 0.95 if options.pretrained else 0.5
    is_text = options.text not in (None, "") or options.usual.get("documents") is not None
    marks = [0, 0 if options.pretrained and is_text else turn, turn, 1]
    return [part_of(progress, start, stop) for start, stop in pairwise(marks)]


def to_bags(
    opened: Table | Bags,
    options: Options,
    like: Bags | None = None,
    progress: Progress | None = None,
) -> Bags:
    """With ``like``, the options are those of ``options_like``."""
    if like is None or not has_neighbourhoods(like):
        return _as_read(opened, options, like, progress)
    has_own = isinstance(opened, Bags) and has_neighbourhoods(opened)
    first = like if has_own else without_neighbourhoods(like[:1])
    return with_neighbourhoods_of(like, _as_read(opened, options, first, progress))


def _as_read(
    opened: Table | Bags, options: Options, like: Bags | None, progress: Progress | None
) -> Bags:
    if isinstance(opened, Bags):
        bags = _as_saved(opened, options, is_second=like is not None)
        if options.components:
            bags = with_components(bags, options, {} if like is None else projection_of(like))
        return bags if like is None else _with_features_of(like, bags, options)
    if like is None:
        return assemble(*described(opened, options, progress), options)
    table = opened.spread()
    if (schema := Schema.of(like.schema or {})).columns and matching.can_match(table, schema):
        table = table.with_metadata(list(schema.metadata))
        return assemble(*_matched(table, schema, options, progress), options)
    return _with_features_of(like, _guessed_beside(like, table, options), options)


def unmatched(first: Bags, second: Bags) -> tuple[list[str], list[str]]:
    """The columns that described the first file's bags and the second lacks, and its extra ones."""
    if first.schema is None or second.schema is None:
        return [], []
    one, other = Schema.of(first.schema), Schema.of(second.schema)
    wanted = dict.fromkeys([*one.roles.values(), *one.metadata])
    lacking = [name for name in wanted if name in one.columns and name not in other.columns]
    return lacking, [name for name, why in other.dropped.items() if why == "extra"]


def new_parts(
    opened: Table | Bags, options: Options, like: Bags, progress: Progress | None = None
) -> dict[bool | None, Bags]:
    """A second file's labelled bags and then its unlabelled ones, by their ``labelled`` option."""
    if isinstance(opened, Bags):
        return {None: to_bags(opened, options, like)}
    parts: dict[bool | None, Bags] = {}
    for labelled in (True, False):
        with suppress(NoSuchBags):
            parts[labelled] = to_bags(opened, replace(options, labelled=labelled), like, progress)
    return parts if len(parts) > 1 else {None: next(iter(parts.values()))}


def described(
    opened: Table, options: Options, progress: Progress | None = None
) -> tuple[Table, Schema]:
    """The table with its instances as rows, and the schema that is inferred for it."""
    _check_options(opened, options)
    opened = with_types(opened.spread().with_metadata(options.metadata), options)
    has_text = options.text not in (None, "")
    table = with_sentences(opened, options, progress) if has_text else opened
    schema = infer_schema(table, options)
    if options.text is None and (prose := prose_columns(table)):
        table = table.noting(
            f"The words in {prose[0].name} are not among the features. To compare the bags by "
            "them instead, choose it as the text column."
        )
    chosen = {key: getattr(options, key, None) for key in (*_BINDING, *_DIALECT)}
    chosen |= {key: value for key, value in table.chosen.items() if value is not None}
    chosen |= {"embedding": next(iter(table.embeddings), None)}
    if options.features is not None:
        chosen["features"] = getattr(options.features, "__name__", "function")
    binding = {key: chosen[key] for key in _BINDING if chosen[key] is not None}
    if has_text:
        binding["text"] = opened.names[opened.find(options.text or 0)]
    dialect = {key: chosen[key] for key in _DIALECT if chosen[key] is not None}
    return table, replace(schema, columns=opened.names, options=binding, dialect=dialect)


def options_like(like: Bags, options: Options) -> Options:
    """The options for a second file: those that were given, and for the rest the first one's."""
    if not isinstance(like, Bags):
        raise DataError(f"like must be the Bags of the first file, not {type(like).__name__}.")
    schema, usual = Schema.of(like.schema or {}), Options()
    if options.components not in (None, schema.options.get("components")):
        raise DataError(
            f"The first file was not read with {options.components} components, and this one is "
            "read like it. Leave out components, or read the first file with them too."
        )
    if like.schema is None:
        return options
    taken = {k: v for k, v in schema.options.items() if getattr(options, k) == getattr(usual, k)}
    if function := taken.get("features"):
        raise DataError(
            f"The first file's features came from your function {function}, which bags cannot "
            "hold. Give it again, with features= (--features)."
        )
    model, named = schema.options.get("pretrained"), options.pretrained
    if named and not model:
        raise DataError("The first file's features are no network's, so leave out pretrained.")
    # A folder may have moved, and its digest tells whether it is the same.
    if named and named != model and not is_folder(named):
        raise DataError(f"The first file's features are from {model}, so this one's must be too.")
    if options.revision not in (None, schema.options.get("revision")):
        raise DataError("The first file decides the model's revision, so leave out revision.")
    if taken.get("missing") == "drop_columns":
        # The first file's features are all needed.
        del taken["missing"]
    # The text column is found with the others, under whatever name it has here.
    taken.pop("text", None)
    return replace(options, **taken, usual=schema.dialect, download=bool(options.pretrained))


def _matched(
    table: Table, schema: Schema, options: Options, progress: Progress | None
) -> tuple[Table, Schema]:
    table, schema = matching.renamed(table, schema, options)
    if text := schema.options.get("text"):
        bag = None if schema.origins["bag"] == "format" else schema.bag
        table = with_sentences(table, replace(options, text=text, bag=bag), progress)
    return matching.narrowed(table, schema, options.event_value)


def _guessed_beside(like: Bags, table: Table, options: Options) -> Bags:
    """Where no schema fits, the earlier bags still tell the features and the metadata."""
    projection = projection_of(like)
    wanted = projection.get("features") or like.feature_names.tolist()
    features = matching.paired(wanted, table.names, options.match)
    others = matching.paired([*like.metadata, *like.instance_metadata], table.names, options.match)
    columns = list(table.columns)
    for name, at in others.items() if table.has_header else ():
        columns[at] = replace(columns[at], name=name, use="metadata")
    keep = [*options.keep, *(table.names[at] for at in features.values())]
    table, options = replace(table, columns=columns), replace(options, keep=keep, match={})
    try:
        table, schema = described(table, options)
    except Question as question:
        if question.option != "label":
            raise
        table, schema = described(table, replace(options, label=""))
    return assemble(table, replace(schema, projection=projection), options)


def _with_features_of(like: Bags, bags: Bags, options: Options) -> Bags:
    wanted, given = like.feature_names.tolist(), bags.feature_names.tolist()
    check_same_components(bags.feature_names, like.feature_names)
    revisions = {Schema.of(each.schema or {}).options.get("revision") for each in (like, bags)}
    if len(revisions - {None}) > 1:
        raise DataError(
            f"The features of {bags.name or 'this file'} are from another network than the first "
            "file's, or from another revision of it. Give the pictures or the text themselves."
        )
    order = matching.feature_order(bags.name or "The file", wanted, given, options.match)
    if order != list(range(bags.n_features)):
        imputed = None if bags.imputed is None else bags.imputed[:, order]
        bags = bags.replace(instances=bags.instances[:, order], imputed=imputed)
    for key in like.types.keys() & bags.types.keys():
        with suppress(DataError):
            bags = bags.replace(types={key: like.types[key]})
    return bags.replace(feature_names=wanted, schema=like.schema)


def _as_saved(bags: Bags, options: Options, *, is_second: bool) -> Bags:
    given = [key for key in (*_OF_TABLES, *_OF_PICTURES) if getattr(options, key) not in (None, ())]
    if given and not is_second:
        raise DataError(
            f"{bags.name or 'This'} is a ready-made set of bags, with no columns to choose "
            f"from. Leave out {' and '.join(given)}."
        )
    bags = bags.replace(types=options.types) if options.types else bags
    is_right = options.dtype in (None, "auto", bags.dtype.name)
    return bags if is_right else bags.replace(dtype=options.dtype)


def _check_options(table: Table, options: Options) -> None:
    if options.match:
        raise DataError("match says which columns are those of an earlier file, so it needs like.")
    if options.embedding and not table.embeddings:
        raise DataError(
            f"{table.name} has one set of features, so there is no embedding to choose."
        )
    if table.thumbnails is None:
        if options.patches or options.patch_size:
            raise DataError(f"{table.name} has no pictures to cut into patches.")
        if options.features and options.text in (None, ""):
            raise DataError(f"{table.name} has no pictures, so features needs text= (--text).")
        if options.pretrained and options.text in (None, ""):
            if not (prose := [column.name for column in prose_columns(table)]):
                raise DataError(f"{table.name} has no pictures or text for a network to read.")
            raise ask(table.name, "text", "Which column should the network read?", prose)
