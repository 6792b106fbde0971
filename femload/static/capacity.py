"""Roughly what members can carry. It sets how large a load is thought likely; it is no safety check."""

import math

import numpy as np

from femload.fem.arrays import Floats, Ints
from femload.fem.frame import Frame
from femload.model.parts import Member
from femload.static.scope import is_column_or_brace

_YIELD_STRAIN = 1.5e-3  # where no yield strength is given


def yield_loads(frame: Frame) -> Floats:
    """(members, 4): the axial force, moment, force across it and total uniform load that would yield each."""
    members, lengths = frame.model.members.values(), frame.mesh.member_lengths
    axial, moment = np.array([_at_yield(member) for member in members]).T
    spans = _spans(frame)
    across = np.where(moment > 0, np.minimum(axial, 8 * moment * spans / lengths), axial)
    return np.column_stack([axial, moment, across, 2 * across * spans])


def _at_yield(member: Member) -> tuple[float, float]:
    section, material = member.section, member.material
    axial = section.A * (material.fy or _YIELD_STRAIN * material.E)
    if member.truss:
        return axial, 0.0
    return axial, 0.8 * axial * math.sqrt(max(section.Iy or 0.0, section.Iz or 0.0) / section.A)


def _spans(frame: Frame) -> Floats:
    """How many times each member's longest stretch between supports, columns and braces goes into its length."""
    mesh = frame.mesh
    within = np.diff(mesh.member) == 0
    if not within.any():
        return np.ones(len(mesh.member_names))
    props = np.array([is_column_or_brace(frame.model, name) for name in mesh.member_names])[mesh.member]
    meeting = np.bincount(mesh.nodes[props].ravel(), minlength=len(mesh.coordinates))
    joint = mesh.nodes[1:, 0]
    held = frame.supported_nodes[joint] | (meeting[joint] > 2 * props[1:])
    first: Ints = np.flatnonzero(np.append(True, ~within | held))
    longest = np.zeros(len(mesh.member_names))
    np.maximum.at(longest, mesh.member[first], np.add.reduceat(mesh.lengths, first))
    return mesh.member_lengths / longest
