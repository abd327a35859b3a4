"""The types and the measurements that go with the label, for the report and ``milviz kinds``."""

from collections.abc import Iterator
from typing import NamedTuple

import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.inspection.differences import Differences
from milviz.inspection.instances import stability_sentence
from milviz.inspection.kinds import instance_kinds
from milviz.inspection.measurements import feature_differences
from milviz.inspection.own_types import type_columns
from milviz.plots.all_instances.kinds import SHARES_READING, kind_shares_figure, usual_rows
from milviz.plots.all_instances.measurements import EFFECTS_READING, feature_differences_figure
from milviz.runtime.parallel import Progress, part_of


class Exhibit(NamedTuple):
    found: Differences
    sentence: str
    figure: go.Figure | None
    reading: str


def exhibits(
    bags: Bags, by: str | None, within: str | None, seed: int, progress: Progress | None
) -> Iterator[Exhibit]:
    """The kinds, the features, and with own types the features among each.

    ``by`` is None for the likeliest column of types, and "" for found kinds.
    """
    by = next(iter(type_columns(bags)), None) if by is None else by or None
    kinds = instance_kinds(
        bags, by=by, within=within, random_state=seed, progress=part_of(progress, 0, 0.5)
    )
    sentence = f"{kinds.sentence} {stability_sentence(kinds, usual_rows(kinds))}".strip()
    yield Exhibit(kinds, sentence, kind_shares_figure(bags, kinds), SHARES_READING)
    for among, start in {None: 0.5, by: 0.75}.items():
        share = part_of(progress, start, start + 0.25)
        found = feature_differences(bags, among, within=within, random_state=seed, progress=share)
        figure = None if found.untested else feature_differences_figure(bags, found)
        yield Exhibit(found, found.sentence, figure, EFFECTS_READING)
