"""The search for prototypes: descend, and when stuck, try one prototype somewhere else."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from milviz.arrays import Floats
from milviz.retrieval.descent import Box, Point, conjugate_gradient
from milviz.retrieval.objective import Objective
from milviz.retrieval.recipes import Settings

# A descent is stuck when this many steps take less than this share off the cost.
_PATIENCE, _LEAST_GAIN = 5, 1e-3
_FAILED_RELOCATIONS, _LEAST_TETHERED_GAIN = 3, 0.02
_DESTINATIONS, _MOVERS, _STEPS_TO_PAY_OFF = 40, 3, 10
_UNBOUNDED = Box(np.array(-np.inf), np.array(np.inf))


class Step(NamedTuple):
    prototypes: Floats
    cost: float
    relocated: bool = False


def search_steps(
    objective: Objective, start: Floats, settings: Settings, seed: int
) -> Iterator[Step]:
    """The start, then at most ``settings.steps`` steps, each of a lower cost than the last.

    A descent is stuck when five steps take under 0.1% off the cost. The three least useful
    prototypes are then tried on 40 random instances, and the best move is made. It is undone unless
    the cost falls within ten steps, by 0.1% or with a tether by 2%. The third failure ends the run.
    """
    objective = replace(
        objective, gamma=settings.gamma, targets=settings.targets, tether=settings.tether
    )
    box = _range_of(objective, start) if settings.confined else _UNBOUNDED

    def descend(position: Floats) -> Iterator[Point]:
        return conjugate_gradient(objective, box.clip(position), box, settings.stride)

    steps: Iterator[Step]
    if settings.relocating:
        steps = _relocating(objective, start, descend, np.random.default_rng(seed))
    else:
        steps = (Step(p.position, p.cost) for p in descend(start))
    return islice(steps, settings.steps + 1)


def _relocating(
    objective: Objective,
    start: Floats,
    descend: Callable[[Floats], Iterator[Point]],
    random: np.random.Generator,
) -> Iterator[Step]:
    """A relocation is one step, taken once refining it has brought the cost below what it was."""
    point = yield from _until_stuck(descend(start), relocated=False)
    # A tethered prototype could gain a little by jumping to where it nearly is.
    failures, least_gain = 0, _LEAST_TETHERED_GAIN if objective.tether else _LEAST_GAIN
    while failures < _FAILED_RELOCATIONS and len(start) > 1:
        descent = descend(_relocate(objective, point.position, random))
        to_beat = point.cost * (1 - least_gain)
        better = next((p for p in islice(descent, _STEPS_TO_PAY_OFF) if p.cost < to_beat), None)
        if better is None:
            failures += 1
        else:
            point = yield from _until_stuck(chain([better], descent), relocated=True)


def _until_stuck(descent: Iterator[Point], *, relocated: bool) -> Generator[Step, None, Point]:
    recent: deque[float] = deque(maxlen=_PATIENCE)
    for point in descent:
        yield Step(point.position, point.cost, relocated and not recent)
        if len(recent) == _PATIENCE and point.cost > recent[0] * (1 - _LEAST_GAIN):
            break
        recent.append(point.cost)
    return point


def _range_of(objective: Objective, start: Floats) -> Box:
    """The instances' range, widened to hold a start that the user has put outside it."""
    instances = objective.nearest.instances
    # Pulled in by more than the instances' rounding, so that it lies within the exact range too.
    low, high = (
        (1 - 1e-6) * bound.astype(np.float64) for bound in (instances.min(0), instances.max(0))
    )
    return Box(np.minimum(low, start.min(axis=0)), np.maximum(high, start.max(axis=0)))


def _relocate(objective: Objective, prototypes: Floats, random: np.random.Generator) -> Floats:
    """Move one of the prototypes that would be missed least to the best of some instances."""
    instances = objective.nearest.instances
    destinations = instances[random.permutation(len(instances))[:_DESTINATIONS]]
    distances, _ = objective.nearest(prototypes)
    offers, _ = objective.nearest(destinations)

    def cost_without(mover: int) -> float:
        return objective.cost_at(np.delete(distances, mover, axis=1))

    def cost_after(move: tuple[int, int]) -> float:
        changed = distances.copy()
        changed[:, move[0]] = offers[:, move[1]]
        return objective.cost_at(changed)

    movers = sorted(range(len(prototypes)), key=cost_without)[:_MOVERS]
    moves = [(mover, place) for mover in movers for place in range(len(destinations))]
    mover, place = min(moves, key=cost_after)
    moved = prototypes.copy()
    moved[mover] = destinations[place]
    return moved
