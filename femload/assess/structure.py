"""What the checks need of a frame whatever its loads. It is worked out once for all the surveys of one model."""

from collections.abc import Sequence
from functools import cached_property

from femload.assess.bracing import Bracings
from femload.assess.lines import Lines
from femload.assess.spans import Layout, find_layout
from femload.fem.frame import Frame, frame_of
from femload.fem.stability import Stability
from femload.fem.statics import Solution
from femload.model.actions import Action
from femload.model.checks import Checks
from femload.model.structure import Model


class Structure:
    def __init__(self, frame: Frame, checks: Checks) -> None:
        self.frame, self.checks = frame, checks

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.frame)

    @cached_property
    def layout(self) -> Layout:
        return find_layout(self.lines)

    @cached_property
    def bracings(self) -> Bracings:
        return Bracings(self.lines, self.checks)

    @cached_property
    def stability(self) -> Stability:
        return Stability(self.frame, self.bracings.cautious.straight)


_latest: list[Structure] = []


def structure_of(model: Model) -> Structure:
    """The latest model's is kept, with its factorised stiffness."""
    for structure in _latest:
        if structure.frame.model is model:
            return structure
    _latest.clear()  # before the next is made, since either may be large
    _latest.append(structure := Structure(frame_of(model), model.checks))
    return structure


def solved(model: Model, actions: Sequence[Action]) -> Solution:
    """With the stiffness that is already factorised, unless a member is lost."""
    whole = all(action.kind != "lost-member" for action in actions)
    return Solution(model, actions, structure_of(model).frame if whole else None)
