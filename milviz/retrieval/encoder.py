"""The estimator: learn prototypes from pairs of bags, and encode bags with them."""

import json
import os
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from milviz.arrays import Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.grouping import grouped
from milviz.bags.labels import classes_of
from milviz.bags.scaling import BoundedScaling, Scaling, are_named, check_feature_names
from milviz.dissimilarity.points import NearestInstances
from milviz.errors import DataError
from milviz.retrieval.encoding import encode
from milviz.retrieval.objective import Objective
from milviz.retrieval.optimizer import search_steps
from milviz.retrieval.pairs import Pairs, checked_pairs, sample_pairs
from milviz.retrieval.parameters import Seed, check_parameters, seeded
from milviz.retrieval.recipes import Settings, candidate_settings
from milviz.retrieval.starts import STARTS
from milviz.retrieval.tuning import tune
from milviz.retrieval.validation import Validation
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.parallel import Progress, part_of
from milviz.runtime.storage import read_arrays, write_arrays

FORMAT_KIND = "encoder"
FORMAT_VERSION = 1

_TUNING_SHARE = 0.6
# The fitted attributes that a file holds, and how each comes back from an array.
_FITTED: dict[str, Any] = {
    **dict.fromkeys(("trajectory", "costs", "relocations", "pairs", "similar"), np.asarray),
    **{"gamma": float, "tether": float, "confined": bool, "validated": bool},
    "targets": lambda pair: tuple(map(float, pair)),
}


class PrototypeEncoder(TransformerMixin, BaseEstimator):
    """Turns each bag into one vector, so that similar bags lie close (Fu et al. 2015).

    Feature u of a bag is exp(−γ·d²), where d is the distance from prototype u to the bag's
    nearest instance, after standardising by the training bags.

    Parameters
    ----------
    n_prototypes : int, default 32
        The number of prototypes m, at most the number of training instances.
    recipe : {"validated", "paper"}, default "validated"
        "paper" is the algorithm as printed: γ = 1/features, plain conjugate gradient and 100
        iterations. "validated" relocates prototypes that are stuck, and chooses the next four
        settings on a fifth of the training bags. Under either, a setting that you give is kept.
    gamma : float, optional
        γ, for standardised features.
    max_iter : int, optional
        The most steps. 0 leaves the prototypes at their start, and needs no labels or pairs.
    confine : bool, optional
        Whether prototypes stay within each feature's range. Without it, the validated recipe may
        also tether them to the instances.
    targets : (float, float), optional
        The correlations asked of dissimilar and of similar pairs.
    init : {"kmeans", "random"} or array of shape (m, features), default "kmeans"
        Where the prototypes start. An array is in the input's units.
    cost : {"correlation", "distance"}, default "correlation"
        Whether a pair's correlation (eq. 7) or its distance (eq. 8) is brought to its target.
    normalize : bool, default True
        Whether each bag's vector has unit length. False gives the MILES encoding.
    pairs_per_bag : int, default 10
        With labels, each bag draws so many partners from its class, and so many from the others.
    random_state : int or RandomState, optional
        The seed of the pairs, the start and the search.

    Attributes
    ----------
    prototypes_ : array of shape (m, features)
        In the input's units.
    trajectory_ : array of shape (steps, m, features)
        The prototypes at each step. Step 0 is the start.
    costs_ : array of shape (steps,)
        The cost at each step, with the tether's part in it. It never rises.
    relocations_ : array of int
        The steps that are jumps.
    gamma_, confined_, targets_
        The settings that were used.
    tether_ : float
        The weight in the cost of the prototypes' distance from the bags; 0 if they were free.
    validated_ : bool
        Whether there were enough pairs for validation to choose them.
    feature_names_in_ : array of str
        If the features had names. ``transform`` then refuses other names, or another order.
    pairs_, similar_ : arrays of shape (pairs, 2) and (pairs,)
        The training pairs, as positions, and which of them are similar.

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> encoder = milviz.PrototypeEncoder(n_prototypes=3, random_state=0).fit(bags)
    >>> encoder.transform(bags).shape
    (30, 3)
    """

    def __init__(
        self,
        n_prototypes: int = 32,
        *,
        recipe: str = "validated",
        gamma: float | None = None,
        max_iter: int | None = None,
        confine: bool | None = None,
        targets: tuple[float, float] | None = None,
        init: str | ArrayLike = "kmeans",
        cost: str = "correlation",
        normalize: bool = True,
        pairs_per_bag: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.recipe = recipe
        self.gamma = gamma
        self.max_iter = max_iter
        self.confine = confine
        self.targets = targets
        self.init = init
        self.cost = cost
        self.normalize = normalize
        self.pairs_per_bag = pairs_per_bag
        self.random_state = random_state

    def fit(
        self,
        bags: BagsLike,
        y: ArrayLike | None = None,
        *,
        pairs: ArrayLike | None = None,
        similar: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn the prototypes, from classes or from pairs.

        Parameters
        ----------
        bags : Bags or sequence of arrays of shape (instances, features)
        y : array of shape (bags,), optional
            Classes to draw pairs from; by default the bags' own labels.
        pairs : array of shape (pairs, 2), optional
            Positions of bags, or their ids if they are text. With pairs, classes are not used.
        similar : array of shape (pairs,), optional
            True for each similar pair, and False for each dissimilar one.
        progress : callable, optional
            Is told the finished share of the work, and can stop it by raising.

        Returns
        -------
        PrototypeEncoder
            This encoder, fitted.

        Examples
        --------
        >>> bags = [[[0.0]], [[0.1]], [[5.0]]]
        >>> encoder = PrototypeEncoder(2, random_state=0)
        >>> encoder.fit(bags, pairs=[[0, 1], [0, 2]], similar=[True, False]).prototypes_.shape
        (2, 1)
        """
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        bags = as_bags(bags)
        check_parameters(self.get_params())
        # A stream for each purpose: equal seeds give equal starts, whatever the supervision.
        for_pairs, for_start, for_search = seeded(self.random_state).spawn(3)
        known = self._pairs(bags, y, pairs, similar, for_pairs)
        scaling = BoundedScaling.fit(bags)
        scaled = scaling.apply(bags)
        candidates, seed = self._candidates(bags), int(for_search.integers(2**31))
        settings, steps = candidates[0], []
        validation = None
        if settings.relocating:
            classes = None if y is None or pairs is not None else classes_of(bags, y)
            validation = Validation.split(grouped(bags, classes), known, for_search)
        # Single precision halves the time, and its rounding is far below what a step gains.
        nearest = NearestInstances(scaled, np.float32)
        objective = Objective(nearest, known, settings.gamma, self.cost, self.normalize)
        with single_threaded_blas():
            start = self._start(scaled, scaling, for_start)
            if validation is not None:
                trials = part_of(progress, 0, _TUNING_SHARE)
                settings = tune(objective, start, validation, candidates, seed, trials)
                progress = part_of(progress, _TUNING_SHARE, 1)
            for step in search_steps(objective, start, settings, seed):
                steps.append(step)
                if progress is not None:
                    progress(len(steps) / (settings.steps + 1))
        self._keep(
            **vars(scaling),
            feature_names=bags.feature_names,
            trajectory=scaling.to_original(np.array([step.prototypes for step in steps])),
            costs=np.array([step.cost for step in steps]),
            relocations=np.flatnonzero([step.relocated for step in steps]),
            pairs=known.positions,
            similar=known.similar,
            gamma=settings.gamma,
            confined=settings.confined,
            targets=settings.targets,
            tether=settings.tether,
            validated=validation is not None,
        )
        return self

    def transform(self, bags: BagsLike, *, step: int = -1) -> Floats:
        """Turn bags into vectors.

        Parameters
        ----------
        bags : Bags or sequence of arrays of shape (instances, features)
        step : int, default -1
            The step of the optimisation whose prototypes are used. 0 is the start.

        Returns
        -------
        array of shape (bags, m)

        Examples
        --------
        >>> encoder = PrototypeEncoder(2, init=[[0.0], [5.0]], max_iter=0).fit([[[0.0]], [[5.0]]])
        >>> encoder.transform([[[0.0], [5.0]]]).round(2)
        array([[0.71, 0.71]])
        """
        check_is_fitted(self, "trajectory_")
        bags = as_bags(bags)
        if hasattr(self, "feature_names_in_"):
            check_feature_names(bags.feature_names, self.feature_names_in_)
        prototypes = self.scaling_.to_standard(self.trajectory_[step])
        return encode(self.scaling_.apply(bags), prototypes, self.gamma_, normalize=self.normalize)

    def save(self, path: str | os.PathLike[str] | BinaryIO) -> None:
        """Write one .npz file, atomically and without pickle, for ``PrototypeEncoder.load``.

        Parameters
        ----------
        path : path or binary file
        """
        check_is_fitted(self, "trajectory_")
        given = self.get_params()
        if isinstance(self.random_state, np.random.RandomState):
            given["random_state"] = None  # The fit has moved it on, so it would repeat nothing.
        parameters = json.dumps(given, default=lambda value: np.array(value).tolist())
        fitted = {name: getattr(self, f"{name}_") for name in _FITTED}
        fitted["feature_names"] = getattr(self, "feature_names_in_", None)
        arrays = {"parameters": parameters, **vars(self.scaling_), **fitted}
        write_arrays(path, FORMAT_KIND, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The fitted encoder that ``save`` wrote.

        Parameters
        ----------
        path : path

        Returns
        -------
        PrototypeEncoder

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     PrototypeEncoder(1, max_iter=0).fit([[[0.0]], [[4.0]]]).save(f"{folder}/e.npz")
        ...     PrototypeEncoder.load(f"{folder}/e.npz").prototypes_
        array([[2.]])
        """
        arrays = read_arrays(path, FORMAT_KIND, FORMAT_VERSION)
        try:
            encoder = cls(**json.loads(str(arrays.pop("parameters"))))
            check_parameters(encoder.get_params())
            encoder._keep(**{"tether": np.zeros(()), **arrays})  # Older files have none.
            numbers = np.hstack([encoder.gamma_, arrays["scale"]])
            if not (
                (numbers > 0).all() and np.isfinite(encoder.trajectory_ - arrays["mean"]).all()
            ):
                raise ValueError("it holds numbers that no fit gives.")
        except (LookupError, TypeError, ValueError) as error:
            raise DataError(f"{Path(path).name} is not a whole encoder: {error}") from None
        return encoder

    def _keep(self, *, mean: Floats, scale: Floats, **fitted: Any) -> None:
        for name, convert in _FITTED.items():
            setattr(self, f"{name}_", convert(fitted[name]))
        _, _, self.n_features_in_ = self.trajectory_.shape
        # Older files have no medians, and no range of the training bags.
        older = {"medians": mean, "low": mean - np.inf, "high": mean + np.inf}
        parts = {"mean": mean, "scale": scale} | {k: fitted.get(k, v) for k, v in older.items()}
        self.scaling_ = BoundedScaling(
            **{k: v.reshape(self.n_features_in_) for k, v in parts.items()}
        )
        self.prototypes_: Floats = self.trajectory_[-1]
        if are_named(names := fitted.get("feature_names", np.empty(0))):
            self.feature_names_in_ = names.reshape(self.n_features_in_)

    def _pairs(
        self,
        bags: Bags,
        y: ArrayLike | None,
        pairs: ArrayLike | None,
        similar: ArrayLike | None,
        random: np.random.Generator,
    ) -> Pairs:
        if (pairs is None) != (similar is None):
            raise DataError("Give pairs and similar together: one says which bags, one how.")
        if pairs is not None and similar is not None:
            return checked_pairs(bags, pairs, similar)
        if self.max_iter == 0:
            return Pairs.none()
        if y is None and bags.labels is None:
            raise DataError("These bags have no labels. Give labels, or pairs and similar.")
        return sample_pairs(classes_of(bags, y), self.pairs_per_bag, random)

    def _start(self, scaled: Bags, scaling: Scaling, random: np.random.Generator) -> Floats:
        if isinstance(self.init, str):
            if self.n_prototypes > scaled.n_instances:
                raise DataError(
                    f"n_prototypes is {self.n_prototypes}, but the training bags have only "
                    f"{scaled.n_instances} instances."
                )
            return STARTS[self.init](scaled.instances, self.n_prototypes, random)
        given = Bags([self.init], ids=["of starting positions"]).instances
        if given.shape != (self.n_prototypes, scaled.n_features):
            raise DataError(
                f"init has shape {given.shape}, but there are {self.n_prototypes} prototypes "
                f"and {scaled.n_features} features."
            )
        start = scaling.to_standard(given)
        if np.abs(start).max() > 1e6:
            raise DataError("init has a position over a million standard deviations from the data.")
        return start

    def _candidates(self, bags: Bags) -> list[Settings]:
        return candidate_settings(
            self.recipe,
            bags.n_instances,
            bags.n_features,
            gamma=self.gamma,
            steps=self.max_iter,
            confined=self.confine,
            targets=None if self.targets is None else tuple(self.targets),
        )
