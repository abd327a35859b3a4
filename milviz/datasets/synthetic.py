"""Made-up bags with known structure, among them the three-class set of Fu et al. 2015."""

import numpy as np

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.errors import DataError
from milviz.runtime.checks import check_count

CLASS_CENTRES = np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]])
BACKGROUND_CENTRE = np.array([1.0, -1.0])
_CLASS_SD, _BACKGROUND_SD = 0.25, 0.5
_STAINS = np.array([[1.2, 1.0, 0.3], [1.0, -1.2, -0.3], [-1.0, 1.2, -0.3], [-1.2, -1.0, 0.3]])


def make_three_class(
    bags_per_class: int = 50,
    bag_size: int = 5,
    positives_per_bag: int = 1,
    spread: float = 1.0,
    random_state: int | None = None,
) -> Bags:
    """Three classes of 2-D bags; the defaults are those of Fu et al. 2015.

    A bag's positive instances lie around its class's centre (SD 0.25), and the others around a
    centre that all classes share (SD 0.5).

    Parameters
    ----------
    bags_per_class, bag_size : int
    positives_per_bag : int, default 1
        How many of a bag's instances lie around its class's centre.
    spread : float, default 1
        Multiplies both SDs.
    random_state : int, optional

    Returns
    -------
    Bags
        Their ``instance_labels`` mark the positive instances.

    Examples
    --------
    >>> bags = make_three_class(random_state=0)
    >>> len(bags), bags.n_instances, int(bags.instance_labels.sum())
    (150, 750, 150)
    """
    check_count("bags_per_class", bags_per_class)
    if not 1 <= positives_per_bag <= bag_size:
        raise DataError(
            f"positives_per_bag is {positives_per_bag}, but must be from 1 to the bag size, "
            f"{bag_size}."
        )
    if not spread >= 0:
        raise DataError(f"spread is {spread}, but must be 0 or more.")
    random = np.random.default_rng(random_state)
    labels = np.repeat(np.arange(len(CLASS_CENTRES)), bags_per_class)
    positive = np.tile(np.arange(bag_size) < positives_per_bag, len(labels))[:, None]
    centres = np.where(positive, CLASS_CENTRES[np.repeat(labels, bag_size)], BACKGROUND_CENTRE)
    deviations = spread * np.where(positive, _CLASS_SD, _BACKGROUND_SD)
    return Bags.from_instances(
        random.normal(centres, deviations),
        np.full(len(labels), bag_size),
        labels=labels,
        instance_labels=positive[:, 0].astype(np.int64),
        feature_names=["x", "y"],
        name="three_class",
    )


def make_concept(
    bags_per_class: int = 20,
    bag_size: int = 8,
    positives_per_bag: int = 1,
    distance: float = 3.5,
    random_state: int | None = None,
) -> Bags:
    """Noise in a plane, but positive bags also have instances in one tight clump.

    Parameters
    ----------
    bags_per_class, bag_size : int
    positives_per_bag : int, default 1
        How many instances of a positive bag are in the clump.
    distance : float, default 3.5
        From the noise's centre to the clump's, in SDs of the noise.
    random_state : int, optional

    Returns
    -------
    Bags
        Their ``instance_labels`` mark the instances in the clump.

    Examples
    --------
    >>> bags = make_concept(random_state=0)
    >>> bags.labels[bags.bag_of_instance[bags.instance_labels == 1]].tolist() == [1] * 20
    True
    """
    points, random = _noise(bags_per_class, bag_size, 2, random_state)
    if not 1 <= positives_per_bag <= bag_size:
        raise DataError(f"positives_per_bag is {positives_per_bag}: choose from 1 to {bag_size}.")
    telling = np.zeros(points.shape[:2], dtype=bool)
    telling[bags_per_class:, :positives_per_bag] = True
    points[telling] = random.normal(distance / np.sqrt(2), 0.25, (telling.sum(), 2))
    return _two_classes(points, "concept", telling)


def make_shift(
    bags_per_class: int = 60,
    bag_size: int = 20,
    share: float = 1.0,
    random_state: int | None = None,
) -> Bags:
    """Noise, but a ``share`` of each positive bag's instances is moved along the first feature.

    The k instances move by 4 / k^(2/3): one goes far and is a concept, while many go a little way
    and shift the distribution. The best method finds both about equally hard.

    Parameters
    ----------
    bags_per_class, bag_size : int
    share : float, default 1
        From 0 to 1. At least one instance moves.
    random_state : int, optional

    Returns
    -------
    Bags
        Their ``instance_labels`` mark the instances that moved.

    Examples
    --------
    >>> int(make_shift(bags_per_class=10, share=0.25).instance_labels.sum())
    50
    """
    points, _ = _noise(bags_per_class, bag_size, 2, random_state)
    moved = max(1, round(_checked_share(share) * bag_size))
    telling = np.zeros(points.shape[:2], dtype=bool)
    telling[bags_per_class:, :moved] = True
    points[telling, 0] += 4 / moved ** (2 / 3)
    return _two_classes(points, "shift", telling)


def make_outliers(
    bags_per_class: int = 20,
    bag_size: int = 20,
    share: float = 0.3,
    distance: float = 8.0,
    random_state: int | None = None,
) -> Bags:
    """Classes a little apart, in which the first ``share`` of each one's bags has a stray instance.

    The stray is moved by ``distance`` in a random direction, and says nothing about the class.

    Parameters
    ----------
    bags_per_class, bag_size : int
    share : float, default 0.3
        From 0 to 1.
    distance : float, default 8
        In SDs of the other instances.
    random_state : int, optional

    Returns
    -------
    Bags
        A stray is its bag's first instance.

    Examples
    --------
    >>> int((np.abs(make_outliers(distance=100).instances).max(axis=1) > 50).sum())
    12
    """
    points, random = _noise(bags_per_class, bag_size, 2, random_state)
    points[bags_per_class:, :, 0] += 1
    strays = np.tile(np.arange(bags_per_class) < _checked_share(share) * bags_per_class, 2)
    angles = random.uniform(0, 2 * np.pi, len(points))[strays]
    points[strays, 0] += distance * np.column_stack([np.cos(angles), np.sin(angles)])
    return _two_classes(points, "outliers")


def make_spread(
    bags_per_class: int = 40,
    bag_size: int = 10,
    n_features: int = 30,
    random_state: int | None = None,
) -> Bags:
    """Two classes around one centre. The positive one spreads 1.3 times as wide.

    Parameters
    ----------
    bags_per_class, bag_size : int
    n_features : int, default 30
    random_state : int, optional

    Returns
    -------
    Bags
        Class 1 is the wide one.

    Examples
    --------
    >>> bags = make_spread(random_state=0)
    >>> [round(float(bags[bags.labels == label].instances.std()), 1) for label in (0, 1)]
    [1.0, 1.3]
    """
    points, _ = _noise(bags_per_class, bag_size, n_features, random_state)
    points[bags_per_class:] *= 1.3
    return _two_classes(points, "spread")


def make_dose(
    n_bags: int = 80, bag_size: int = 20, noise: float = 0.3, random_state: int | None = None
) -> Bags:
    """Bags with a numeric label, which grows with the share of their instances in one clump.

    Parameters
    ----------
    n_bags, bag_size : int
    noise : float
        The SD of what is added to each label. The labels run from about 4 to 9.
    random_state : int, optional

    Returns
    -------
    Bags
        Their ``instance_labels`` mark the instances in the clump.

    Examples
    --------
    >>> import milviz
    >>> milviz.evaluate(make_dose(random_state=0), "emd+ridge", repeats=1).r2 > 0.9
    True
    """
    check_count("n_bags", n_bags, least=2)
    check_count("bag_size", bag_size)
    if not 0 <= noise < np.inf:
        raise DataError(f"noise is {noise}, but must be zero or more.")
    random = np.random.default_rng(random_state)
    points = random.normal(size=(n_bags, bag_size, 2))
    active = random.random((n_bags, bag_size)) < random.random((n_bags, 1))
    points[active] = 2.5 + 0.5 * points[active]
    return Bags(
        points,
        (4 + 5 * active.mean(axis=1) + noise * random.normal(size=n_bags)).round(2),
        instance_labels=active.ravel().astype(np.int64),
        feature_names=["x", "y"],
        name="dose",
    )


def make_sites(
    bags_per_site: int = 40,
    bag_size: int = 12,
    imbalance: float = 0.9,
    trace: float = 0.0,
    random_state: int | None = None,
) -> Bags:
    """Slides from four hospitals. Each stains in its own way, and two see most of the disease.

    Parameters
    ----------
    bags_per_site, bag_size : int
    imbalance : float
        The share of sites A and B's bags that have the disease, and of C and D's that do not.
    trace : float
        How far the disease itself moves the instances, in SDs. At 0 only the site betrays it.
    random_state : int, optional

    Returns
    -------
    Bags
        Labelled "control" or "disease", with the metadata column "site".

    Examples
    --------
    >>> bags = make_sites(random_state=0)
    >>> int((bags.labels[bags.metadata["site"] == "A"] == "disease").sum())
    36
    """
    check_count("bags_per_site", bags_per_site)
    points, _ = _noise(2 * bags_per_site, bag_size, 4, random_state)
    sites, place = np.divmod(np.arange(len(points)), bags_per_site)
    ill = (place < round(_checked_share(imbalance, "imbalance") * bags_per_site)) == (sites < 2)
    points[:, :, :3] += _STAINS[sites, None]
    points[ill, :, 3] += trace
    return Bags(
        points,
        np.where(ill, "disease", "control"),
        feature_names=["red", "green", "blue", "texture"],
        metadata={"site": np.array([*"ABCD"])[sites]},
        name="sites",
    )


def _noise(
    bags_per_class: int, bag_size: int, n_features: int, random_state: int | None
) -> tuple[Floats, np.random.Generator]:
    counts = {"bags_per_class": bags_per_class, "bag_size": bag_size, "n_features": n_features}
    for name, count in counts.items():
        check_count(name, count)
    random = np.random.default_rng(random_state)
    return random.normal(size=(2 * bags_per_class, bag_size, n_features)), random


def _checked_share(share: float, name: str = "share") -> float:
    if not 0 <= share <= 1:
        raise DataError(f"{name} is {share}, but must be from 0 to 1.")
    return share


def _two_classes(points: Floats, name: str, telling: Bools | None = None) -> Bags:
    return Bags(
        points,
        np.repeat([0, 1], len(points) // 2),
        instance_labels=None if telling is None else telling.ravel().astype(np.int64),
        feature_names=["x", "y"] if points.shape[2] == 2 else None,
        name=name,
    )
