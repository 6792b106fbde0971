"""Every check of normal operation on one frame, a load case at a time."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from femload.assess.buckling import Buckling
from femload.assess.deflection import Deflections
from femload.assess.ratings import Rating
from femload.assess.results import Induced
from femload.assess.steel import Steel
from femload.assess.stress import Stresses
from femload.assess.structure import Structure
from femload.fem.arrays import Floats
from femload.fem.stability import Mode
from femload.fem.statics import Response
from femload.fem.stations import Stations

AMPLIFY_BELOW = 10.0
LINEAR_FROM = 3.0
LEAN = 1 / 200
_DRIVES_MODE = 0.1  # of the work that the busiest element does in a buckling mode
_TURNS = 4  # towards the worst way to lean


@dataclass(frozen=True)
class Outcome:
    """One load case. `yielding` is the largest stress over the yield strength, with no partial factor."""

    ratings: list[Rating]
    critical_factor: float
    yielding: float

    @cached_property
    def utilisation(self) -> float:
        frame = 1 / self.critical_factor if self.critical_factor else math.inf
        return max([frame, *(float(rating.known.max()) for rating in self.ratings)])


MECHANISM = Outcome([], 0.0, 0.0)


class Checker:
    """Case 0 of the response holds the known loads; each other case is something added to them."""

    def __init__(self, structure: Structure, response: Response) -> None:
        self.structure, self.response = structure, response
        self.checks, self.lines, self.stability = structure.checks, structure.lines, structure.stability
        self.stations = Stations(response.frame, response.loads.terms)
        self.steel = Steel(self.stations)
        self.buckling = Buckling(structure.bracings, self.steel)
        self.known = self.stations.states(response)
        self._modes: list[Mode] = []

    @cached_property
    def deflections(self) -> Deflections:
        return Deflections(self.buckling.course, self.structure.layout, self.steel, self.checks)

    def added(self, case: int) -> Floats:
        return self.stations.states(self.response, case)

    def buckle(self, axial: Floats) -> float:
        """Solve for the critical factor. The mode is kept, since it serves any similar forces."""
        self._modes.append(self.stability.buckle(self.stations, axial))
        return self._modes[-1].factor(self.stability.geometric(self.stations, axial))

    def weakest_bar(self, added: Floats) -> tuple[str, float] | None:
        """The truss bar that first reaches its Euler load between its own ends, and at what factor on the loads."""
        steel, mesh = self.steel, self.lines.mesh
        euler = np.pi**2 * steel.E * steel.softening * np.fmin(steel.Iy, steel.Iz) / self.lines.lengths**2
        compression = self.stations.largest(-self.known[..., 6] - added[..., 6])
        loaded = (
            steel.bar & steel.real & (compression > steel.least_force) & ~self.buckling.bracing.straight.any(axis=1)
        )
        share = np.nan_to_num(compression / euler) * loaded
        return (mesh.member_names[mesh.member[share.argmax()]], float(1 / share.max())) if share.any() else None

    def induced(self, case: int) -> Induced | None:
        """The largest bending moment of a case by itself; None if it bends nothing."""
        moments, mesh = np.linalg.norm(self.steel.forces(self.added(case))[..., 4:], axis=2), self.lines.mesh
        place = np.unravel_index(moments.argmax(), moments.shape)
        if moments[place] <= self.steel.least_moment[element := self.stations.element[place[0]]]:
            return None
        return Induced(float(moments[place]), mesh.member_names[mesh.member[element]], float(self.stations.at[place]))

    def critical(self, axial: Floats) -> tuple[float, Mode, Floats]:
        """The least factor among the modes solved so far, that mode, and the geometric stiffness."""
        geometric = self.stability.geometric(self.stations, axial)
        factors = [mode.factor(geometric) for mode in self._modes]
        return min(factors), self._modes[int(np.argmin(factors))], geometric

    def rate(self, case: int, added: Floats, size: float = 1.0) -> Outcome:
        """Under the known loads and `size` times a case, whose states are `added`."""
        checks, states = self.checks, self.known + size * added
        factor, mode, geometric = self.critical(states[..., 6])
        forces = self.steel.forces(states)
        if factor < AMPLIFY_BELOW:
            movements = self.response.movements[:, 0] + size * self.response.movements[:, case]
            swayed, leant = self.stability.sway(geometric, mode, movements, LEAN)
            states += self.stations.unloaded(swayed)
            forces = self._leaning(self.steel.forces(states), leant)
        stresses, (on_stress, on_buckling) = Stresses(self.stations, self.steel, forces), checks.partial_factors
        members = self.buckling.ratings(forces, stresses, in_mode(mode, geometric, factor), on_buckling)
        ratings = [
            stresses.rating(on_stress),
            self.deflections.spans(states, "deflection", checks.span_limit),
            self.deflections.sway(states),
            *members,
        ]
        if checks.added_limit and added.any():
            ratings.append(self.deflections.spans(size * added, "added deflection", checks.added_limit))
        return Outcome(ratings, factor, stresses.yielding)

    def _leaning(self, forces: Floats, leant: Floats) -> Floats:
        """With those of a lean, which for each element is the way that adds most to its strain energy."""
        stations = self.stations
        each = np.stack([self.steel.forces(stations.unloaded(movements)) for movements in leant.T], axis=2)
        strains = each * (stations.weights[..., None] * self.lines.mesh.compliance[stations.element, None])[:, :, None]
        with_forces = np.add.reduceat(np.einsum("psaj,psj->pa", strains, forces), stations.first[:-1])[..., None]
        alone = np.add.reduceat(np.einsum("psaj,psbj->pab", strains, each, optimize=True), stations.first[:-1])
        way = np.linalg.eigh(alone)[1][..., -1:]
        way *= np.where(way.mT @ with_forces < 0, -1, 1)
        for _ in range(_TURNS):
            way = with_forces + alone @ way
            way /= np.maximum(np.linalg.norm(way, axis=1, keepdims=True), 1e-300)
        return forces + np.einsum("psaj,pa->psj", each, way[stations.element, :, 0])


def in_mode(mode: Mode, geometric: Floats, factor: float) -> Floats:
    """(elements, along y and z): the critical factor for those that drive the mode, and infinity for the rest."""
    work = mode.work(geometric)
    return np.where(work > max(_DRIVES_MODE * work.max(), 0), factor, np.inf)
