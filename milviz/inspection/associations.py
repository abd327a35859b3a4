"""What shapes the data: each column's share of the dissimilarities between bags."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import ArrayLike

from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.metadata import LABEL
from milviz.decomposition.projection import sampled_bags
from milviz.errors import DataError
from milviz.inspection.columns import bag_columns, site_codes
from milviz.inspection.permanova import Association, permanova
from milviz.inspection.shuffles import SIGNIFICANCE
from milviz.runtime.parallel import Progress, reporting
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import listed, shortened

_MOST_NAMED = 3
_NOTABLE_CHANCE = 0.1
_SMALLEST_P = 0.001


class Associations(Tabular, list[Association]):
    """A list with a row for each column. ``to_frame()`` gives it as a DataFrame."""

    def _headline(self) -> str:
        return association_sentence(self)

    def _table(self) -> dict[str, list[object]]:
        names = (field.name for field in fields(Association))
        return {name: [getattr(row, name) for row in self] for name in names}


def associations(
    matrix: ArrayLike,
    bags: Bags,
    *,
    within: str | None = None,
    squared: bool = True,
    permutations: int = 999,
    random_state: int | None = 0,
    progress: Progress | None = None,
) -> Associations:
    """The share of the dissimilarities that the label and each metadata column explain.

    A share is PERMANOVA's R², for one column at a time, so shares may overlap. A number enters as
    one regression term, and dates as periods. Bags without a value are left out of that column's
    test. Shuffles keep a patient's bags, and copies, together. Of more than 1,000 bags, a seeded
    sample is used. A time to an event enters as its martingale residual.

    A column with over half as many categories as bags would fit anything, and is not tested. Each p
    is for one column alone, so the app divides its 0.05 by the number of metadata columns.

    Parameters
    ----------
    matrix : array of shape (bags, bags)
        Dissimilarities, as from ``pairwise``. An asymmetric matrix is averaged with its transpose.
    bags : Bags
        The bags of the matrix, in its order.
    within : str, optional
        A metadata column, such as the site. Shares are then of the differences within its values,
        and shuffles stay within them. The column itself is not tested.
    squared : bool
        Whether the values are squared lengths already, as those of ``pairwise`` are by default.
        Pass False for ``metric="euclidean"`` or ``"manhattan"``.
    permutations : int
        The most shuffles to try. The smallest possible p is 1 / (permutations + 1).
    random_state : int or None
        The seed of the shuffles.
    progress : callable or None
        Called with the finished share of the work.

    Returns
    -------
    list of Association
        A row with ``name``, ``share`` and ``p`` for each column, the furthest above chance first.
        The list also has ``to_frame()``.

    Examples
    --------
    >>> import milviz
    >>> arrays = [[[10 * (number % 2) + number / 10]] for number in range(20)]
    >>> bags = milviz.Bags(arrays, [0, 0, 1, 1] * 5, metadata={"site": ["a", "b"] * 10})
    >>> for row in milviz.associations(milviz.pairwise(bags), bags):
    ...     print(row.name, round(row.share, 2), row.p < 0.05)
    site 0.99 True
    label 0.0 False
    """
    matrix = np.asarray(matrix)
    if matrix.shape != (len(bags), len(bags)):
        raise DataError(f"The matrix has the shape {matrix.shape}, but there are {len(bags)} bags.")
    if permutations < 1:
        raise DataError(f"A p-value needs at least one permutation, not {permutations}.")
    chosen = sampled_bags(len(bags))
    part = matrix[np.ix_(chosen, chosen)].astype(np.float64)
    if not (np.isfinite(part) & (part >= 0)).all():
        raise DataError("The matrix has negative or missing values, which no dissimilarity has.")
    products = -(((part + part.T) / 2) ** (1 if squared else 2)) / 2
    np.fill_diagonal(products, 0)
    rows, columns, patients = [], bag_columns(bags), grouping(bags).groups
    sites = site_codes(bags, within)
    for column in reporting(list(columns.values()), progress):
        test = products, column.within(sites), chosen, patients, permutations, random_state
        rows.append(permanova(*test, bags.sizes, sites))
    return Associations(sorted(rows, key=lambda row: (bool(row.untested), -row.excess)))


def beyond_luck(rows: Sequence[Association]) -> list[Association]:
    """The rows to believe. Of many columns one has a small p by luck, so they share the 5%."""
    columns = sum(not row.untested and row.name != LABEL for row in rows)
    level = max(SIGNIFICANCE / max(columns, 1), _SMALLEST_P)
    return [row for row in rows if row.p <= (SIGNIFICANCE if row.name == LABEL else level)]


def association_sentence(rows: Sequence[Association]) -> str:
    """Such as "Site explains 41% of the differences between bags, and the label 6%." """
    tested = [row for row in rows if not row.untested]
    if not tested:
        return "No label or column divides these bags, so nothing can explain their differences."
    sure = beyond_luck(rows)
    named = sure[:_MOST_NAMED]
    # The label is what the user came for, however little it explains.
    named += [row for row in tested if row.name == LABEL and row not in named]
    first, *others = named or tested[:1]
    sentence = (
        f"{_subject(first)} explains {_amount(first, sure, ' of the differences between bags')}"
    )
    for row in others:
        sentence += f", {'and ' * (row is others[-1])}{_subject(row)} {_amount(row, sure)}"
    # A name such as eGFR keeps its case.
    opening = sentence[0].upper() if _subject(first).islower() else sentence[0]
    return f"{opening}{sentence[1:]}."


def untested_sentence(rows: Sequence[Association]) -> str:
    """Which columns have no share, and why. Empty if all have one."""
    reasons = dict.fromkeys(row.untested for row in rows if row.untested)
    parts = (
        f"{listed(row.name for row in rows if row.untested == why)} ({why})" for why in reasons
    )
    return f"Not tested: {'; '.join(parts)}." if reasons else ""


def percent(share: float) -> str:
    """With a decimal where whole percents would hide a difference."""
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}".replace(".0%", "%")


def _subject(row: Association) -> str:
    return "the label" if row.name == LABEL else shortened(row.name)


def _amount(row: Association, sure: list[Association], of_what: str = "") -> str:
    amount = percent(row.share) + of_what
    if row not in sure:
        return f"{amount} (which may be chance)"
    is_inflated = row.chance >= _NOTABLE_CHANCE
    return f"{amount} (chance alone gives {percent(row.chance)})" if is_inflated else amount
