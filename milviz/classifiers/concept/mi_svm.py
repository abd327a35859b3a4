"""MI-SVM, the witness method of Andrews, Tsochantaridis and Hofmann 2002."""

from collections.abc import Sequence

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.pooling import bag_argmax, bag_max, bag_mean
from milviz.bags.repeats import distinct_rows, project
from milviz.bags.splits import Split
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.concept.contrast import Contrast
from milviz.classifiers.concept.widths import choose_sigma
from milviz.classifiers.solvers.smo import DualSVM, KernelRows
from milviz.dissimilarity.points import DistancesTo, mean_squared_distance, rbf_expansion
from milviz.runtime.checks import check_choice, check_count, check_positive, check_seed


class MISVM(InstanceClassifier):
    """An SVM between all negative instances and one witness from each positive bag.

    The witnesses start as the bags' means. Then each bag's highest-scoring instance becomes its
    witness and the SVM is solved again, until nothing changes. A second run starts from each
    bag's most distinctive instance, and the lower objective wins.

    After Andrews, Tsochantaridis and Hofmann 2002, who have only the first run. Means crowd in the
    middle of the data, and an RBF kernel can learn just that. Both classes weigh the same.

    Parameters
    ----------
    kernel : {"rbf", "linear"}, default "rbf"
        exp(−‖x − z‖²/σ²), or x·z over the instances' total variance.
    C : float, default 10
        The cost of a witness on the wrong side of the margin.
    sigma : float, optional
        σ; by default the best of five in inner cross-validation.
    max_iter : int, default 20
        The most rounds of choosing witnesses.
    random_state : int or None, default 0
        Chooses the inner folds.

    Attributes
    ----------
    support_vectors_, dual_coef_, intercept_
        The SVM.
    sigma_ : float
        The σ that was used, with the RBF kernel.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> MISVM().fit(bags).score(new, new.labels) > 0.8
    True
    """

    one_sided = True

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        C: float = 10.0,
        sigma: float | None = None,
        max_iter: int = 20,
        random_state: int | None = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.sigma = sigma
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, bags: Bags, positive: Bools) -> None:
        check_choice("kernel", self.kernel, ("linear", "rbf"))
        check_positive("C", self.C)
        check_count("max_iter", self.max_iter)
        check_seed(self.random_state)
        problem = _WitnessProblem(bags, positive, self.C, self.max_iter)
        if self.kernel == "rbf":
            self.sigma_ = choose_sigma(
                self.sigma, bags, positive, problem.held_out_scores, self.random_state
            )
        rows = problem.rbf_rows(self.sigma_) if self.kernel == "rbf" else problem.linear_rows()
        svm = problem.solve(rows, np.arange(len(bags)))
        support = svm.weights != 0
        self.support_vectors_ = problem.points[svm.points[support]]
        self.dual_coef_ = svm.weights[support]
        self.intercept_ = svm.intercept
        if self.kernel == "linear":
            centred = self.support_vectors_ - problem.origin
            self.coef_: Floats = self.dual_coef_ @ centred / problem.variance
            self.intercept_ -= float(self.coef_ @ problem.origin)

    def _score_instances(self, bags: Bags) -> Floats:
        if self.kernel == "linear":
            return project(bags.instances, self.coef_) + self.intercept_
        return self.intercept_ + rbf_expansion(
            bags.instances, self.support_vectors_, self.dual_coef_, self.sigma_
        )

    def _score(self, bags: Bags) -> Floats:
        return bag_max(self._score_instances(bags), bags.offsets)


class _WitnessProblem:
    """The distinct instances and positive bags' means, whose kernel rows inner folds share."""

    def __init__(self, bags: Bags, positive: Bools, cost: float, max_iter: int) -> None:
        self._bags, self._positive, self._cost, self._max_iter = bags, positive, cost, max_iter
        means = bag_mean(bags.instances, bags.offsets)[positive]
        self.points, which = distinct_rows(np.vstack([bags.instances, means]))
        self._point_of_instance = which[: bags.n_instances]
        self._point_of_mean = np.zeros(len(bags), np.int64)
        self._point_of_mean[positive] = which[bags.n_instances :]
        self._contrast = Contrast(bags, positive)
        self.origin = bags.instances.mean(axis=0)
        self.variance = mean_squared_distance(bags.instances) / 2

    def linear_rows(self) -> KernelRows:
        scaled = (self.points - self.origin) / np.sqrt(self.variance)
        columns = np.ascontiguousarray(scaled.T)
        return KernelRows(len(scaled), lambda chosen: scaled[chosen] @ columns)

    def rbf_rows(self, sigma: float) -> KernelRows:
        scaled = (self.points - self.origin) / sigma
        to_points = DistancesTo(scaled)

        def compute(chosen: Ints) -> Floats:
            exponents = to_points(scaled[chosen])
            exponents *= -1
            # The floor keeps single precision clear of subnormal numbers, which are slow.
            return np.exp(np.clip(exponents, -60, 0, out=exponents), out=exponents)

        return KernelRows(len(scaled), compute)

    def held_out_scores(self, sigma: float, splits: Sequence[Split]) -> list[Floats]:
        rows = self.rbf_rows(sigma)
        outputs = [self.solve(rows, train).outputs[self._point_of_instance] for train, _ in splits]
        return [
            bag_max(output, self._bags.offsets)[test]
            for output, (_, test) in zip(outputs, splits, strict=True)
        ]

    def solve(self, rows: KernelRows, train: Ints) -> DualSVM:
        """The better of the solutions from two starts, on the bags ``train``."""
        positives, negatives = train[self._positive[train]], train[~self._positive[train]]
        in_negative_bag = np.isin(self._bags.bag_of_instance, negatives)
        points, copies = np.unique(self._point_of_instance[in_negative_bag], return_counts=True)
        labels = np.repeat([1.0, -1.0], [len(positives), len(points)])
        # A copy of an instance adds to its cost. Both classes of bags weigh the same.
        shares = np.append(np.ones(len(positives)), copies * len(positives) / len(negatives))
        # Means crowd in the middle of the data. From them alone, an RBF kernel learns just that,
        # and the witnesses end up as the most ordinary instances.
        contrast = np.zeros(self._bags.n_instances)
        contrast[self._positive[self._bags.bag_of_instance]] = self._contrast.among(train)
        solutions = [
            DualSVM(rows, np.append(start[positives], points), labels, self._cost * shares)
            for start in (self._point_of_mean, self._best_points(contrast))
        ]
        for svm in solutions:
            self._alternate(svm, positives)
        return min(solutions, key=lambda svm: svm.objective)

    def _alternate(self, svm: DualSVM, positives: Ints) -> None:
        svm.solve()
        for _ in range(self._max_iter):
            witnesses = self._best_points(svm.outputs[self._point_of_instance])[positives]
            changed = np.flatnonzero(witnesses != svm.points[: len(positives)])
            if not len(changed):
                break
            svm.move(changed, witnesses[changed])
            svm.solve()

    def _best_points(self, scores: Floats) -> Ints:
        return self._point_of_instance[bag_argmax(scores, self._bags.offsets)]
