"""Foundations that sink and tilt as one plane: many settlements, but one cause."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from femload.fem.arrays import Floats
from femload.model.actions import Action
from femload.model.structure import Model

MOST_SUPPORTS = 16  # more do not move as one
_FLAT = 0.01  # the width of the supports' plan, over its length, at which they are one row


def plane_movements(model: Model) -> list[tuple[Action, ...]]:
    """A sinking, then a tilt about each principal axis of the supports' plan, each with a largest settlement of one."""
    feet = _feet(model)
    if not 2 < len(feet) <= MOST_SUPPORTS:
        return []
    shapes, sizes, _ = np.linalg.svd(_plan(model, feet), full_matrices=False)
    weights = [np.ones(len(feet)), *(shape / np.abs(shape).max() for shape in shapes.T[sizes > _FLAT * sizes[0]])]
    return [
        tuple(Action("settlement", w, "z", name) for name, w in zip(feet, own.tolist(), strict=True)) for own in weights
    ]


def tilt_in_words(model: Model, settlements: Mapping[str | None, float]) -> str:
    feet = _feet(model)
    values = np.array([settlements.get(name, 0.0) for name in feet])
    slope = np.linalg.lstsq(_plan(model, feet), values, rcond=_FLAT)[0]
    if np.ptp(values) <= 0.1 * np.abs(values).max():
        return "The supports have moved together, with next to no tilt."
    run = float(f"{1 / math.hypot(*slope):.2g}")
    return f"The supports have moved as one plane, which tilts 1 in {run:,.0f}, down towards {feet[values.argmin()]}."


def _feet(model: Model) -> list[str]:
    return [name for name, support in model.supports.items() if support.resists(2)]


def _plan(model: Model, feet: Sequence[str]) -> Floats:
    plan = np.array([model.nodes[name][:2] for name in feet])
    return plan - plan.mean(axis=0)
