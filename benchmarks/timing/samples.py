"""The seeded choices that femload and its rivals must make alike."""

import numpy as np
from numpy.typing import NDArray

from femload import Record

MODES = 6
DAMPING = 0.02  # femload's default ratio
FRAME_STEPS_COMPARED, BEAM_STEPS_COMPARED = 100, 10_000
HISTORIES, FRAME_STEPS = 200, 1000
INFLUENCE_READINGS, POSITIONS = 50, 11
SHARES = (np.arange(POSITIONS) + 1) / (POSITIONS + 1)


def random_forces(*shape: int) -> NDArray[np.float64]:
    """Zero at first, because OpenSees ignores the force at time zero."""
    forces = 1e3 * np.random.default_rng(0).standard_normal((*shape, 1))
    forces[..., 0, :] = 0.0
    return forces


def force_record(forces: NDArray[np.float64], dt: float) -> Record:
    return Record("forces", 0.0, dt, ("F1",), forces, ("force",))


def nodes_read(nodes: int, bases: int) -> list[int]:
    return np.random.default_rng(0).choice(np.arange(bases, nodes) + 1, INFLUENCE_READINGS, replace=False).tolist()


def cases_compared(members: int) -> list[int]:
    return np.linspace(0, members * POSITIONS - 1, 100).astype(int).tolist()
