"""Read a lesson's figures as a student would, and hold its conclusion to what they show.

Each reader gets the setting and the figures on the screen. It returns all the numbers that the
conclusion must quote, in order, and for each verdict whether the conclusion must give it.
"""

import base64
import json
import re
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import milviz
from milviz.datasets.survival import make_survival
from milviz.datasets.synthetic import CLASS_CENTRES, make_sites
from milviz.dissimilarity import MEASURES
from milviz.lessons import lesson

_NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"


def assert_agrees(name, setting, conclusion, figures):
    """``figures`` are Plotly's JSON texts."""
    drawn = [json.loads(each, object_hook=_decoded) for each in figures]
    numbers, verdicts = globals()[f"_{name}"](*drawn, **setting)
    text = conclusion.replace("**", "")
    assert re.findall(_NUMBER, text) == re.findall(_NUMBER, numbers), (setting, text)
    assert {words: words in text for words in verdicts} == verdicts, (setting, text)


def _decoded(part):
    if "bdata" not in part:
        return SimpleNamespace(**part)
    values = np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"])
    return values.reshape(json.loads(f"[{part.get('shape', -1)}]"))


def _traces(figure, name):
    return [each for each in figure.data if getattr(each, "name", None) == name]


def _points(figure, name):
    """Without the gaps between lines."""
    xy = [np.array([each.x, each.y], float).T for each in _traces(figure, name)]
    points = np.vstack([np.empty((0, 2)), *xy])
    return points[~np.isnan(points).any(axis=1)]


def _marked(curve):
    """Where a sweep's marker stands."""
    [at] = np.flatnonzero(curve.marker.size)
    return curve.x[at], curve.y[at]


def _bars(figure):
    """Each bar's AUC, and whether its interval is above the line of chance."""
    [bars], [chance] = figure.data, figure.layout.shapes
    aucs = np.array(bars.y, float)
    assert list(bars.text) == ["" if np.isnan(auc) else f"<b>{auc:.2f}</b>" for auc in aucs]
    return aucs, aucs - np.array(bars.error_y.arrayminus, float) > chance.y0


def _bags(shelf, labels):
    stars = _points(shelf, "Positive instance")
    if labels == "hidden":
        assert not len(stars)
        return "1", {"all that a learner sees": True}
    others = (_points(shelf, "Negative instance")[:, 1] > 1).sum()
    is_one_a_bag = stars.astype(int).tolist() == [[box, 1] for box in range(5)]
    return f"{others} {others + len(stars)}", {"One instance makes a bag positive": is_one_a_bag}


def _operators(board, working, step, reduction):
    a, b = (
        [(each.x, each.y) for each in board.layout.annotations if bag in each.text] for bag in "AB"
    )
    matrix = cdist(a, b, "sqeuclidean")
    grids = [each.z for each in working.data if each.type == "heatmap"]
    assert grids[0] == pytest.approx(matrix)
    if step == 0:
        return str(matrix.size), {"squared distances": True}
    texts = [re.sub("<.*?>", " ", each).split() for each in working.data[-1].text]
    operators = [words[1] for words in texts if words[0].startswith("O")]
    assert len(operators) == step
    o1, o2, o3, o4, o5 = (getattr(np, each) for each in [*operators, *["min"] * (5 - step)])
    of_b, of_a = o1(matrix, axis=0), o2(matrix, axis=1)
    by_hand = [of_b, of_a, o3(of_b), o4(of_a), o5([o3(of_b), o4(of_a)])][step - 1]
    word = {"min": "smallest", "max": "largest"}.get(operators[-1], operators[-1])
    part = ["each column", "each row", "B's numbers", "A's numbers", "the two"][step - 1]
    verdicts = {f"O{step} takes the {word} of {part}": True, MEASURES[reduction].title: step == 5}
    if step < 3:
        assert grids[step].ravel() == pytest.approx(by_hand)
        return "", verdicts
    [*_, written] = (words[0] for words in texts if words[0][0].isdigit())
    assert float(written) == pytest.approx(by_hand, rel=1e-3)
    return written, verdicts


def _outlier(pair, sweep, distance):
    a, b = _points(pair, "A"), _points(pair, "B")
    links = np.r_[cdist(a, b).min(axis=1), cdist(a, b).min(axis=0)]
    red = _points(pair, "Deciding")
    assert np.linalg.norm(red[0] - red[1]) == pytest.approx(links.max())
    numbers, stays = [], []
    for curve, value in zip(sweep.data, (links.max(), links.mean()), strict=True):
        assert _marked(curve) == pytest.approx((distance, value))
        stays.append(f"{curve.y[0]:.2f}" == f"{value:.2f}")
        numbers += dict.fromkeys([f"{curve.y[0]:.2f}", f"{value:.2f}"])
    if distance == 0:
        return " ".join(numbers), {"nothing moved": True}
    is_seen = links.argmax() == 0
    return f"{len(links)} {distance:g} {' '.join(numbers)}", {
        "Hausdorff stays": stays[0],
        "minima stays": stays[1],
        "Hausdorff misses": not is_seen,
        "is now the longest": is_seen,
    }


def _concept(_, sweep, informative):
    (share, concept), (_, distribution) = map(_marked, sweep.data)
    assert share == informative
    high, low = max(concept, distribution), min(concept, distribution)
    return f"{share:.0%} {high:.2f} {low:.2f}", {
        "by one instance": concept > distribution,
        "by the whole distribution": distribution > concept,
        "only just": high - low <= 0.06,
    }


def _earth(flows, matches, extra):
    emd, assignment = (each.layout.title.text.split()[-1] for each in (flows, matches))
    starts, ends = _points(matches, "Match").reshape(-1, 2, 2).swapaxes(0, 1)
    assert ((starts - ends) ** 2).sum() == float(assignment)
    assert len(_points(flows, "B")) - len(_points(flows, "A")) == extra
    # The pairs are the same at every size, so their mean is the cost at equal sizes.
    assert ends.tolist() == _points(matches, "B")[: len(starts)].tolist()
    mean = f"{float(assignment) / len(starts):g}"
    numbers = f"{extra} {emd} {mean} {assignment}" if extra else f"{assignment} {emd}"
    return numbers, {"they agree": emd == mean, "must also reach": float(emd) > float(mean)}


def _space(heatmap, _, bars, features):
    matrix = heatmap.data[0].z + np.diag(np.full(len(heatmap.data[0].z), np.inf))
    tight = len(matrix) // 2
    misled = (matrix[tight:].argmin(axis=1) < tight).mean()
    (voting, as_features), (is_above, _) = _bars(bars)
    return f"{misled:.0%} {voting:.2f} {as_features:.2f}", {
        "the columns help": as_features > voting + 0.1,
        "no clear gain": as_features <= voting + 0.1,
        "the vote misses": not is_above,
    }


def _on_handbag(figure):
    """Each pooling's weight on the product that is called the handbag."""
    return [np.array(each.z)[np.array(each.text) == "handbag"].item() for each in figure.data[:3]]


@cache
def _handbags_found():
    figures = [lesson("attention").run(picture=each).figures[0] for each in range(1, 9)]
    return (np.array([_on_handbag(each) for each in figures]) > 0.5).sum(axis=0)


def _attention(figure, picture):
    weights, found = _on_handbag(figure), _handbags_found()
    assert [each.text for each in figure.layout.annotations] == [
        f"<b>{name}</b>: {weight:.0%} on the handbag"
        for name, weight in zip(("Mean", "Maximum", "Attention"), weights, strict=True)
    ]
    # The figure has no AUC, only the order of the poolings.
    facts = lesson("attention").run(picture=picture).facts
    aucs = " ".join(f"{facts[pooling]:.2f}" for pooling in ("mean", "max", "attention"))
    verdicts = {}
    for name, weight in zip(("maximum", "attention"), weights[1:], strict=True):
        verdicts |= {f"{name} finds": weight > 0.5, f"{name} misses": weight <= 0.5}
    return f"{weights[1]:.0%} {found[1]} 8 {weights[2]:.0%} {found[2]} 8 {aucs}", verdicts


def _prototypes(figure, recipe, seed):
    ends, [score] = _points(figure, "Prototype"), _traces(figure, "Held-out MAP")
    data = milviz.make_three_class(random_state=seed).instances
    outside = (np.abs(ends - ends.clip(data.min(0), data.max(0))) > 1e-5).any(axis=1).sum()
    gaps, jumps = cdist(CLASS_CENTRES, ends), len(_points(figure, "Relocation"))
    has_own = not outside and len(set(gaps.argmin(axis=1))) == 3
    ending = f"3 3 {np.ceil(100 * gaps.min(axis=1).max()) / 100:.2f}" if has_own else f"{outside} 3"
    return f"{jumps or ''} {ending} {score.y[0]:.2f} {score.y[-1]:.2f}", {
        "gradient steps alone": not jumps,
        "outside the data": outside > 0,
        "a prototype of their own": has_own,
    }


def _leakage(figure, prototypes):
    scores = dict(zip(figure.data[0].y, figure.data[0].x, strict=True))
    seen, unseen = (scores[f"Optimised {word}<br>the queries"] for word in ("with", "without"))
    return f"{seen:.2f} {unseen:.2f}", {"Only the second holds": seen > unseen}


def _share(squares, groups):
    """One minus the spread within groups, as a share of the whole spread."""
    within = sum(squares[np.ix_(*[groups == g] * 2)].sum() / sum(groups == g) for g in {*groups})
    share = 1 - within / (squares.sum() / len(squares))
    return f"{100 * share:.0f}" if share >= 0.0995 else f"{round(100 * share, 1):g}"


def _site(_, __, bars, imbalance, trace):
    # The maps are a flat view of this matrix.
    bags = make_sites(imbalance=imbalance, trace=trace, random_state=0)
    squares = milviz.pairwise(milviz.standardize(bags))
    shares = [_share(squares, each) for each in (bags.metadata["site"], bags.labels)]
    (mixed, apart), (passes_folds, carries_over) = _bars(bars)
    is_flattered = mixed > apart + 0.1
    assert trace or not carries_over
    return f"{' '.join(shares)} {mixed:.2f} {apart:.2f}", {
        "it learned the site": passes_folds and is_flattered and not carries_over,
        "it learned little": not (passes_folds and is_flattered) and not carries_over,
        "part of it was the site": carries_over and is_flattered,
        "carries over": carries_over and not is_flattered,
        "misses the disease": trace > 0 and not carries_over,
    }


def _diagnosis(strips, bars, marker, imbalance):
    (together, within), (works_together, works_within) = _bars(bars)
    control, disease = (set(each.x) - {"All"} for each in strips.data)
    is_mixed = bool(control & disease)
    # By the data's making, the disease shows in the texture alone.
    assert works_within == (marker == "texture" and is_mixed)
    return f"{together:.2f} {within:.2f}", {
        "no method can tell": not is_mixed,
        "marks the disease": works_within,
        "the site passed for the diagnosis": is_mixed and works_together and not works_within,
        "no sign": is_mixed and not works_together and not works_within,
    }


def _censoring(_, curves, handling, follow_up):
    truth, estimate = (each.x[each.y <= 0.5][:1] for each in curves.data)
    # Only 15 of these patients are drawn.
    censored = np.mean(~make_survival(600, random_state=0, follow_up=follow_up).events)
    if not len(estimate):
        return f"{censored:.0%} {truth[0]:.1f}", {"no median": True}
    error = estimate[0] / truth[0] - 1
    miss = f"{abs(error):.0%}" if abs(error) > 0.1 else ""
    return f"{censored:.0%} {estimate[0]:.1f} {miss} {truth[0]:.1f}", {
        "no median": False,
        "too short": error < -0.1,
        "too long": error > 0.1,
        "close": not miss,
    }
