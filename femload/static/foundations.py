"""Foundations that sink and tilt as one plane: many settlements, but one cause."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from femload.fem.arrays import Floats
from femload.model.actions import Action
from femload.model.structure import Model
from femload.static.finding import Estimate

Settlements = Mapping[str | None, float]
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


class Plane:
    """Some of the `plane_movements`, at their fitted sizes.

    Where a sinking is not among them, since it could not show, settlements are told from the highest support.
    """

    def __init__(self, movements: Sequence[Sequence[Action]], sizes: Floats) -> None:
        self._feet, self._sizes = movements[0], sizes
        weights = np.array([[part.value for part in own] for own in movements]).T
        datum = weights[np.argmax(weights @ sizes)] * np.ptp(weights, axis=0).all()
        self._weights = weights - datum
        self.unseen_sinking = [replace(foot, value=-float(datum @ sizes)) for foot in self._feet]

    def estimates(self, gain: Floats, noise: float, group: int) -> Iterator[tuple[Estimate, Floats]]:
        """Each support's settlement, and its `gain` from each reading as a share of the largest settlement.

        Their extremes are planes too, and so strain the frame no more.
        """
        values, gain = self._weights @ self._sizes, self._weights @ gain
        shapes, spreads, _ = np.linalg.svd(gain, full_matrices=False)
        steps, shares = 1.96 * noise * (shapes * spreads)[:, : len(self._sizes)], gain / (np.abs(values).max() or 1.0)
        for i in np.flatnonzero(gain.any(axis=1)).tolist():
            foot, reach = replace(self._feet[i], value=float(values[i])), float(np.linalg.norm(steps[i]))
            extremes = tuple(replace(foot, value=foot.value + step) for step in np.append(steps[i], -steps[i]).tolist())
            yield Estimate(foot, (foot.value - reach, foot.value + reach), extremes=extremes, group=group), shares[i]


def warp(model: Model, settlements: Settlements) -> float:
    """How far the supports are from one plane, in all."""
    return float(np.abs(_fitted(model, settlements)[2]).sum())


def tilt_in_words(model: Model, settlements: Settlements) -> str:
    values, slope, _ = _fitted(model, settlements)
    if np.ptp(values) <= 0.1 * np.abs(values).max():
        return "The supports have moved together, with next to no tilt."
    run, lowest = float(f"{1 / math.hypot(*slope):.2g}"), _feet(model)[values.argmin()]
    return f"The supports have moved as one plane, which tilts 1 in {run:,.0f}, down towards {lowest}."


def _fitted(model: Model, settlements: Settlements) -> tuple[Floats, Floats, Floats]:
    """Every support's settlement, the slope of the plane through them, and their departures from it."""
    feet = _feet(model)
    values, plan = np.array([settlements.get(name, 0.0) for name in feet]), _plan(model, feet)
    slope = np.linalg.lstsq(plan, values, rcond=_FLAT)[0].astype(float)
    return values, slope, values - values.mean() - plan @ slope


def _feet(model: Model) -> list[str]:
    return [name for name, support in model.supports.items() if support.resists(2)]


def _plan(model: Model, feet: Sequence[str]) -> Floats:
    plan = np.array([model.nodes[name][:2] for name in feet])
    return plan - plan.mean(axis=0)
