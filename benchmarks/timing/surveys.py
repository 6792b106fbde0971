"""Simulated surveys of a building's floors."""

import math

import numpy as np

import femload
from femload import Action, Gauge, Model, Survey

SIGMA = 2e-5  # a dial gauge


def floor_beams(model: Model) -> list[str]:
    return [name for name, m in model.members.items() if len({model.nodes[node][2] for node in m.nodes}) == 1]


def floor_trials(
    model: Model, readings: int, surveys: int, rng: np.random.Generator
) -> tuple[list[Gauge], list[list[Action]]]:
    """Levels on floor beams chosen at random, and for each survey two forces, or one, on such beams."""
    floor = floor_beams(model)
    read = rng.choice(floor, min(readings // 2, len(floor)), replace=False).tolist()
    loads = [
        [Action("force", -3e4, "z", member=str(name), at=rng.uniform(1, 4)) for name in rng.choice(read, 2 - i % 2)]
        for i in range(surveys)
    ]
    return [Gauge("uz", None, name, at) for name in read for at in (1.5, 3.5)], loads


def one_force(model: Model, readings: int, seed: int = 0) -> tuple[Action, Survey]:
    """The points are the same whatever the seed. Six are on the loaded beam, so that the force can be placed.

    With the first seed it acts at a point that is read, which the threshold method is trained for.
    """
    gauges, _ = floor_trials(model, readings - 4, 0, np.random.default_rng(0))
    member = str(gauges[0].member)
    gauges += [Gauge("uz", None, member, at) for at in (0.75, 2.0, 2.5, 3.0)]
    force = Action("force", -6e4, "z", member=member, at=2.5 + 0.5 * math.sin(seed))
    return force, femload.simulate_survey(model, [force], gauges, SIGMA, seed)
