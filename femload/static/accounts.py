"""From weighed hypotheses to distinct explanations, with intervals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from femload.fem.arrays import Floats, Ints
from femload.model.actions import Action
from femload.static.evidence import Inquiry, Weighed
from femload.static.families import GROUND, Family, Form
from femload.static.finding import Estimate, Explanation, Interval
from femload.static.fitting import noise_factor
from femload.static.foundations import plane_movements
from femload.static.sampling import interval

_SAME_PLACE = 0.05  # of a member's length: a force this close to a joint is no rival to one just across it


@dataclass(frozen=True)
class Account:
    """Hypotheses with the same kinds, directions and members.

    They differ in the extent of a uniform load, in their blunders, or in their belief about the joints.
    `chances` are each part's probability; `probability` also holds what lies just across a joint.
    """

    inquiry: Inquiry
    parts: tuple[Weighed, ...]
    chances: Floats
    probability: float

    @cached_property
    def best(self) -> Weighed:
        """The likeliest part of the likeliest hypothesis."""
        total: dict[tuple[int, ...], float] = defaultdict(float)
        for part, chance in zip(self.parts, self.chances, strict=True):
            total[part.hypothesis] += chance
        return max(self.parts, key=lambda part: (total[part.hypothesis], part.log_evidence))

    @property
    def slots(self) -> list[int]:
        """The slots of the best hypothesis that hold its actions."""
        return [slot for _, slot in _slots(self.inquiry, self.best)]

    @property
    def outliers(self) -> tuple[int, ...]:
        actions = self.inquiry.design.actions
        return tuple(family - actions for family in self.best.hypothesis if family >= actions)

    @cached_property
    def estimates(self) -> tuple[Estimate, ...]:
        return tuple(estimate for estimate, _ in self._estimated)

    @property
    def shares(self) -> Floats:
        """(estimates, errors): how each size moves with each whitened reading, as a share of that size."""
        return np.array([share for _, share in self._estimated])

    @property
    def ground(self) -> list[int]:
        """The slots that move the foundations as one plane."""
        return [slot for family, slot in _slots(self.inquiry, self.best) if family.cause == GROUND]

    def draws(self, count: int) -> list[list[Action]]:
        """Evenly spaced draws of the actions from the likeliest part."""
        part = self.best
        chosen = np.searchsorted(np.cumsum(part.weights), (np.arange(count) + 0.5) / count)
        return [self.inquiry.actions(part.hypothesis, part.sizes[i], part.shapes[i]) for i in chosen]

    def explanation(self, positions: Ints, weighed_against_rivals: bool = True) -> Explanation:
        inquiry, best, design = self.inquiry, self.best, self.inquiry.design
        family = np.array(best.hypothesis, np.intp)
        size, shape, blunder = best.size[: len(family)], best.shape[: len(family)], family >= design.actions
        residuals = inquiry.sigmas**2 * (design.blunders.T @ best.metric.whiten(best.residual)) / inquiry.scale
        residuals[list(self.outliers)] += size[blunder]
        own = size[~blunder] @ (design.lines.factors(family[~blunder], shape[~blunder]) @ design.lines.influence.basis)
        if self.ground:
            sinking = [replace(part, value=-self._datum @ size[self.ground]) for part in self._plane_parts[0]]
            own += design.lines.influence.of([sinking])[0]
        fitted = inquiry.values - residuals
        probability = self.probability if weighed_against_rivals else None
        return Explanation(self.estimates, probability, best.chi2, fitted, fitted - own[positions], self.outliers)

    @cached_property
    def _gain(self) -> Floats:
        """(slots, errors): how each size moves with each whitened reading."""
        tangents = self.best.tangents
        norms = np.linalg.norm(tangents, axis=1)
        norms[norms == 0] = 1.0
        # A shape number cannot move by more than its member's length, however little the readings hold it.
        limit = np.where(np.arange(len(norms)) < len(self.best.size), 1e-12, 12 / norms**2)
        unit = tangents / norms[:, None]
        return np.linalg.solve(unit @ unit.T + np.diag(limit), unit) / norms[:, None]

    @cached_property
    def _estimated(self) -> list[tuple[Estimate, Floats]]:
        found = []
        for rank, (family, slot) in enumerate(_slots(self.inquiry, self.best)):
            if family.cause == GROUND:
                continue
            whole, share = self._estimate(rank, family, slot), self._gain[slot] / (self.best.size[slot] or np.inf)
            for part in family.parts:
                extremes = tuple(part.scaled(extreme.value) for extreme in whole.extremes)
                found.append(
                    (replace(whole, action=part.scaled(whole.action.value), extremes=extremes, group=slot), share)
                )
            found += [(whole, share)] * (not family.parts)
        return [*found, *self._settlements()]

    @property
    def _plane_parts(self) -> list[tuple[Action, ...]]:
        return [self.inquiry.design.lines.families[self.best.hypothesis[slot]].parts for slot in self.ground]

    @property
    def _plane(self) -> Floats:
        """(supports, slots of the ground)."""
        return np.array([[part.value for part in own] for own in self._plane_parts]).T

    @property
    def _datum(self) -> Floats:
        """Where no sinking of them all could show, settlements are told from the highest support, and none rises."""
        plane = self._plane
        return plane[np.argmax(plane @ self.best.size[self.ground])] * np.ptp(plane, axis=0).all()

    def _settlements(self) -> Iterator[tuple[Estimate, Floats]]:
        """A plane's movement as a settlement of each support. Its extremes are planes too, and so strain no more."""
        if not (slots := self.ground):
            return
        best, parts = self.best, self._plane_parts
        weights = self._plane - self._datum
        values, gain = weights @ best.size[slots], weights @ self._gain[slots]
        shapes, sizes, _ = np.linalg.svd(gain, full_matrices=False)
        steps = (
            (shapes * sizes)[:, : len(slots)]
            * 1.96
            * np.sqrt(max(noise_factor(np.array(best.chi2), gain.shape[1]), 1.0))
        )
        for part, value, own, share in zip(
            parts[0], values.tolist(), steps, gain / (np.abs(values).max() or 1.0), strict=True
        ):
            extremes = tuple(replace(part, value=value + step) for step in [*own.tolist(), *(-own).tolist()])
            if not share.any():
                continue  # the support that the others are told from
            reach = float(np.linalg.norm(own))
            yield (
                Estimate(replace(part, value=value), (value - reach, value + reach), extremes=extremes, group=slots[0]),
                share,
            )

    def _estimate(self, rank: int, family: Family, slot: int) -> Estimate:
        frame = self.inquiry.design.lines.frame
        action = family.action(frame, self.best.size[slot], self.best.shape[slot])
        if family.kind == "lost-member":
            return Estimate(action)
        own = [(part, *_slots(self.inquiry, part)[rank]) for part in self.parts]
        weights = np.concatenate([chance * part.weights for part, chance in zip(self.parts, self.chances, strict=True)])
        size = np.concatenate([part.sizes[:, i] for part, _, i in own])
        spread = np.concatenate([part.spreads[:, i] for part, _, i in own])
        shape = np.vstack([np.where(f.form == Form.WHOLE, (0.5, 1.0), part.shapes[:, i]) for part, f, i in own])
        length = frame.mesh.member_lengths[family.member]
        per = shape[:, 1] * length if family.form >= Form.PATCH else np.ones(len(size))
        value_ci = _holding(interval(size / per, weights, spread / per), action.value)
        if family.form == Form.FIXED:
            return Estimate(action, value_ci, extremes=tuple(replace(action, value=value) for value in value_ci))
        centre, half = shape[:, 0] * length, shape[:, 1] * length / 2
        extremes = _extremes(
            family if family.form == Form.POINT else family._replace(form=Form.PATCH), size, spread, shape, weights
        )
        edges = tuple(kind.action(frame, value, form) for kind, value, form in extremes)
        if family.form == Form.POINT:
            return Estimate(action, value_ci, _holding(interval(centre, weights), action.at), extremes=edges)
        start_ci = _holding(interval(np.maximum(centre - half, 0), weights), action.start or 0.0)
        end_ci = _holding(interval(np.minimum(centre + half, length), weights), action.end or length)
        if family.form == Form.WHOLE and np.ptp(start_ci) + np.ptp(end_ci) < 1e-3 * length:
            return Estimate(action, value_ci, extremes=edges)
        return Estimate(action, value_ci, None, start_ci, end_ci, edges)


def gather(inquiry: Inquiry, weighed: list[Weighed]) -> list[Account]:
    """The distinct explanations, likeliest first."""
    chances = softmax([part.log_evidence for part in weighed])
    groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for i, part in enumerate(weighed):
        groups[tuple(family.identity for family, _ in _slots(inquiry, part))].append(i)
    accounts = []
    for rows in groups.values():
        parts = tuple(weighed[i] for i in rows)
        within = softmax([part.log_evidence for part in parts])
        accounts.append(Account(inquiry, parts, within, float(chances[rows].sum())))
    # Probabilities can underflow, so the order is by evidence.
    accounts.sort(key=lambda account: -np.logaddexp.reduce([part.log_evidence for part in account.parts]))
    distinct: dict[tuple[object, ...], Account] = {}
    for account in accounts:
        again = account is not accounts[0] and (
            _across_a_joint(accounts[0], account) or _one_plane(accounts[0], account)
        )
        same = accounts[0] if again else account
        kept = distinct.get(label := _label(same), replace(account, probability=0.0))
        distinct[label] = replace(kept, probability=min(kept.probability + account.probability, 1.0))
    return sorted(distinct.values(), key=lambda account: -account.probability)


def _label(account: Account) -> tuple[object, ...]:
    """Two forces at a beam's third points are two forces on that beam."""
    actions = account.inquiry.actions(account.best.hypothesis, account.best.size, account.best.shape)
    return tuple(sorted((a.kind, a.direction or "", a.member or "", a.node or "", a.name or "") for a in actions))


def _slots(inquiry: Inquiry, part: Weighed) -> list[tuple[Family, int]]:
    """A hypothesis' actions with their slots, in an order that all hypotheses of one account share."""
    families = inquiry.design.lines.families
    slots = [(families[family], i) for i, family in enumerate(part.hypothesis) if family < len(families)]
    return sorted(
        slots, key=lambda slot: (slot[0].identity, 0.5 if slot[0].form == Form.WHOLE else part.shape[slot[1], 0])
    )


def _holding(bounds: Interval, value: float | None) -> Interval:
    return bounds if value is None else (min(bounds[0], value), max(bounds[1], value))


def _extremes(
    family: Family, size: Floats, spread: Floats, shape: Floats, weights: Floats
) -> list[tuple[Family, float, Floats]]:
    """The draws at the middle and the ends of each shape number's interval, each at the ends of its own size's."""
    likely = np.flatnonzero(weights > 1e-4 * weights.max())
    chosen = set()
    for number in shape[likely].T[: 1 + (family.form == Form.PATCH)]:
        order = likely[np.argsort(number)]
        cumulative = np.cumsum(weights[order])
        chosen.update(order[np.searchsorted(cumulative, np.array([0.025, 0.5, 0.975]) * cumulative[-1])].tolist())
    edges = {(round(size[i] + side * 1.96 * spread[i], 9), *shape[i]) for i in chosen for side in (-1, 1)}
    return [(family, value, np.array(form)) for value, *form in sorted(edges)]


def _one_plane(leader: Account, rival: Account) -> bool:
    """Whether one moves the foundations as a plane, and the other is a few settlements that lie in a plane."""
    plane, single = (leader, rival) if leader.ground else (rival, leader)
    if not plane.ground or single.ground or len(plane.ground) < len(plane.slots):
        return False
    every = plane_movements(plane.inquiry.design.lines.frame.model)
    settled = {e.action.node: e for e in single.estimates if (e.action.kind, e.action.direction) == ("settlement", "z")}
    if not 0 < len(settled) == len(single.estimates):
        return False
    values = np.array([settled[part.node].action.value if part.node in settled else 0.0 for part in every[0]])
    basis = np.linalg.qr(np.array([[part.value for part in own] for own in every]).T)[0]
    doubt = min(np.ptp(estimate.value_ci or 0.0) for estimate in settled.values()) / 2
    return bool(np.abs(values - basis @ (basis.T @ values)).sum() <= doubt)


def _across_a_joint(leader: Account, rival: Account) -> bool:
    """Whether a rival is the leader again, but for point loads that lie on the other side of a joint."""
    inquiry = leader.inquiry
    model = inquiry.design.lines.frame.model
    ours, theirs = ([family for family, _ in _slots(inquiry, account.best)] for account in (leader, rival))
    if [f.identity[:2] for f in ours] != [f.identity[:2] for f in theirs] or any(f.parts for f in (*ours, *theirs)):
        return False
    if any(a.identity != b.identity and a.kind not in ("force", "moment") for a, b in zip(ours, theirs, strict=True)):
        return False
    for first, second in zip(leader.estimates, rival.estimates, strict=True):
        a, b = first.action, second.action
        if (a.member, a.node) == (b.member, b.node):
            continue
        lengths = [model.length(name) for name in (a.member, b.member) if name]
        here, there = (
            np.array(
                [model.position(str(e.action.member), at) for at in e.at_ci]
                if e.at_ci
                else [model.nodes[str(e.action.node)]]
            )
            for e in (first, second)
        )
        reach = np.linalg.norm(here[:, None] - there, axis=2).min(axis=0).max()
        if not lengths or reach > _SAME_PLACE * min(lengths) or abs(b.value / a.value - 1) > 2 * _SAME_PLACE:
            return False
    return True
