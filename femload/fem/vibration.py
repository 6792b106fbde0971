"""A frame's stiffness and mass on its unknowns, and their eigenvectors."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from femload.errors import ModelError, Problem
from femload.fem.arrays import Floats
from femload.fem.frame import Frame
from femload.fem.mass import mass_matrix
from femload.fem.repeated import repeated_solver, symmetric_lu

_DENSE_UP_TO = 500  # unknowns
_FEW = 10  # modes, whose solves are too few to repay a search for the quickest factors
_MASSLESS = 1e-14  # of the first mode's 1/ω²: below it there is only round-off
_RESIDUAL_BLOCKS = 3


class Vibration:
    """Vectors here have an entry for each of `frame.free`. Modes are (ω in rad/s, shapes of unit modal mass)."""

    def __init__(self, frame: Frame) -> None:
        self.frame, free = frame, frame.free
        self.whole_mass = mass_matrix(frame)
        self.stiffness, self.mass = frame.stiffness[free][:, free], self.whole_mass[free][:, free]
        self.massive = self.mass.diagonal() > 0
        if not self.massive.any():
            remedy = "no mass is free to move; give a density above zero, [masses], or more divisions"
            raise ModelError([Problem(("dynamics",), remedy)], str(frame.model.source or ""))

    def spread(self, vectors: Floats) -> Floats:
        """The same columns on all the frame's freedoms."""
        whole = np.zeros((self.frame.size, vectors.shape[1]))
        whole[self.frame.free] = vectors
        return whole

    def deflect(self, loads: Floats) -> Floats:
        """K⁻¹ times each column."""
        return self.frame.solve(self.spread(loads))[self.frame.free]

    def count_below(self, omega: float) -> int:
        """By Sylvester's law of inertia, K - ω²M has a negative pivot for each mode below ω."""
        return int(np.sum(symmetric_lu(self.stiffness - omega**2 * self.mass).U.diagonal() < 0))

    def lowest(self, count: int) -> tuple[Floats, Floats]:
        """The first modes: fewer than `count` if the mesh has no more."""
        size, massive = len(self.massive), np.flatnonzero(self.massive)
        if size <= _DENSE_UP_TO or 4 * count >= size:
            omega, shapes = _dense_modes(self.mass.toarray(), self.stiffness.toarray(), count)
        elif len(massive) <= max(8 * count, 100):
            # Few masses: Lanczos would run out of directions, and the masses' deflections span every mode.
            pushes = np.zeros((size, len(massive)))
            pushes[massive, np.arange(len(massive))] = 1.0
            omega, shapes = self._within(np.linalg.qr(self.deflect(pushes))[0])
        else:
            solve = symmetric_lu(self.stiffness).solve if count <= _FEW else repeated_solver(self.stiffness)
            inverse = LinearOperator((size, size), solve, dtype=float)
            start = np.random.default_rng(0).standard_normal(size)
            _, basis = eigsh(self.stiffness, count, self.mass, sigma=0.0, OPinv=inverse, v0=start)
            omega, shapes = self._within(basis)
        return omega[:count], shapes[:, :count]

    def residual_modes(self, omega: Floats, shapes: Floats, loads: Floats) -> tuple[Floats, Floats]:
        """A few Ritz vectors that stand in for all the modes left out, as far as these loads excite them.

        They restore the static response exactly, and its first changes with frequency.
        """
        basis, block = shapes * (1 / omega), loads
        for _ in range(_RESIDUAL_BLOCKS):
            block = self._new_directions(self.deflect(block), basis)
            basis, block = np.hstack([basis, block]), self.mass @ block
        added = basis[:, len(omega) :]
        if not added.size:
            return omega[:0], added
        residual_omega, residual_shapes = self._within(added)
        kept = (omega[0] / residual_omega) ** 2 > _MASSLESS
        return residual_omega[kept], residual_shapes[:, kept]

    def _new_directions(self, block: Floats, basis: Floats) -> Floats:
        """What `block` adds to a basis of unit strain energy, as more such vectors."""
        energy = np.einsum("ij,ij->j", block, self.stiffness @ block)
        block = block[:, energy > 0] / np.sqrt(energy[energy > 0])
        for _ in range(2):  # the second pass removes the round-off that the first magnifies
            block = block - basis @ (basis.T @ (self.stiffness @ block))
            values, vectors = np.linalg.eigh(block.T @ (self.stiffness @ block))
            new = values > 1e-14
            block = block @ (vectors[:, new] / np.sqrt(values[new]))
        return block

    def _within(self, basis: Floats) -> tuple[Floats, Floats]:
        omega, weights = _dense_modes(basis.T @ (self.mass @ basis), basis.T @ (self.stiffness @ basis))
        return omega, basis @ weights


def _dense_modes(mass: Floats, stiffness: Floats, count: int = 0) -> tuple[Floats, Floats]:
    """Solved for 1/ω², which makes the low modes the accurate ones and lets freedoms have no mass."""
    size = len(mass)
    some = (size - count, size - 1) if 0 < 8 * count < size else None  # otherwise all are found sooner
    flexibility, shapes = eigh(mass, stiffness, subset_by_index=some, overwrite_a=True, check_finite=False)
    kept = np.flatnonzero(flexibility > max(_MASSLESS * flexibility[-1], 0.0))[::-1]
    omega = 1 / np.sqrt(flexibility[kept])
    return omega, shapes[:, kept] * omega
