"""The default method on one survey, from the search to the verdict."""

from collections import Counter

import numpy as np
from scipy.special import fdtrc

from femload.model.survey import Survey
from femload.phrases import listing
from femload.static import advice
from femload.static.accounts import Account, gather
from femload.static.allowances import FAR_OUT
from femload.static.coverage import coverage, evident_losses
from femload.static.evidence import Inquiry
from femload.static.exploration import Exploration
from femload.static.families import GROUND, Family
from femload.static.finding import Explanation, Finding, Verdict
from femload.static.fitting import TRUST
from femload.static.foundations import tilt_in_words
from femload.static.investigator import Investigator

SURE = 0.95
_FITS_ABOVE = 0.002  # the chance of a misfit this large, were the explanation true
_LEAST_SPARE = 2  # readings beyond the unknowns, without which a fit proves nothing
_TOO_FEW = "there are too few readings to show what the load is"
_NOT_AS_MODELLED = "the readings show that the supports or joints are not as modelled"
_MORE_ACTIONS = "the readings call for more actions at once than were searched"
_PLAINLY = 2.0  # in log evidence
_FAR_OUT_ABOVE = 0.9  # the probability at which the joints are said to be far from the model
_LISTED = 8
_READINGS_PER_BLUNDER = 7
_MOST_BLUNDERS = 4


def conclude(investigator: Investigator, survey: Survey) -> Finding:
    inquiry, positions = investigator.inquiry(survey), investigator.positions(survey)
    most_blunders = min(len(inquiry.data) // _READINGS_PER_BLUNDER, _MOST_BLUNDERS)
    search, accounts = _accounts(inquiry, most_blunders)
    if accounts[0].outliers and _verdict(accounts[0], survey) == "no-fit":
        # No reading can be called a blunder against an explanation that does not fit the rest.
        search, accounts = _accounts(inquiry, 0)
    first = accounts[0]
    verdict = _verdict(first, survey)
    if (further := _further_action(search, first)) and verdict == "identified":
        verdict = "ambiguous"
    unseen, could_hide = coverage(inquiry, first.outliers, explained=bool(first.slots))
    doubts = {_TOO_FEW: _too_few(first), _NOT_AS_MODELLED: _far_out(first), _MORE_ACTIONS: further}
    return Finding(
        investigator.model,
        survey,
        verdict,
        tuple(account.explanation(positions) for account in accounts),
        sensitivities=advice.sensitivities(first, investigator.imperfections(survey)),
        next_reading=advice.next_reading(accounts, survey) if verdict == "ambiguous" and accounts[1:] else None,
        whereabouts=advice.whereabouts(accounts),
        unseen=unseen,
        could_hide=() if verdict == "no-fit" else could_hide,
        upward=_upward(first) and verdict != "no-fit",
        doubt=next((doubt for doubt, holds in doubts.items() if holds), ""),
        with_outliers=_with_outliers(first, positions),
        notes=(*investigator.frame.mesh.notes, *_notes(first, survey, verdict, unseen, further)),
    )


def _accounts(inquiry: Inquiry, most_blunders: int) -> tuple[Exploration, list[Account]]:
    search = inquiry.explore(inquiry.design.lines.scope.max_actions, most_blunders)
    starts = [(h, search.found[h].size, search.found[h].shape) for h in inquiry.shortlist(search)]
    weighed = inquiry.weigh(starts, _LISTED)
    best = max(weighed, key=lambda part: part.log_evidence)
    if len(best.hypothesis) > 1 and inquiry.design.lost[list(best.hypothesis)].any():
        # What the other actions do through a lost member was worked out from their first, rough estimates.
        refined = {part.hypothesis: (part.hypothesis, part.size, part.shape) for part in reversed(weighed)}
        weighed = inquiry.weigh([refined.get(start[0], start) for start in starts], _LISTED)
    return search, gather(inquiry, weighed)[:_LISTED]


def _further_action(search: Exploration, first: Account) -> Family | None:
    """An action past the number allowed that the readings plainly call for, if there is one."""
    inquiry, best, design = first.inquiry, first.best, first.inquiry.design
    if design.count(best.hypothesis)[0] < search.most_actions or not (more := search.beyond(best.hypothesis)):
        return None
    starts = [(h, search.found[h].size, search.found[h].shape) for h in more]
    leader = max(inquiry.weigh(starts), key=lambda part: part.log_evidence)
    if leader.log_evidence < best.log_evidence + _PLAINLY:
        return None
    (added, *_) = Counter(leader.hypothesis) - Counter(best.hypothesis)
    return design.lines.families[added]


def _clustered(account: Account, survey: Survey) -> bool:
    """Whether several blunders share a member or a node, which a load outside the search would also cause."""
    places = [survey.readings[i].gauge.member or survey.readings[i].gauge.node for i in account.outliers]
    return len(set(places)) < len(places)


def _spare(account: Account) -> int:
    """How many more independent readings there are than numbers fitted."""
    forms = account.inquiry.design.form[list(account.best.hypothesis)]
    return len(account.inquiry.data) - int(np.array([1, 2, 3, 1])[forms].sum())


def _too_few(account: Account) -> bool:
    """To show that there is no load takes as many readings as to find a force."""
    return _spare(account) < _LEAST_SPARE + 2 * (not account.slots)


def _far_out(account: Account) -> bool:
    far = [part.belief is not None and part.belief.name == FAR_OUT for part in account.parts]
    return bool(account.chances[far].sum() > _FAR_OUT_ABOVE)


def _upward(account: Account) -> bool:
    """Whether the action that moves the readings most is one that lifts the frame."""
    best = account.best
    main = max(account.slots, key=lambda slot: np.abs(best.size[slot] * best.tangents[slot]).sum(), default=None)
    return main is not None and bool(
        account.inquiry.design.downward[best.hypothesis[main]] > 0.5 and best.size[main] > 0
    )


def fits(chi2: float, spare: int) -> bool:
    return bool(fdtrc(max(spare, 1), TRUST, chi2 / max(spare, 1)) > _FITS_ABOVE)


def _verdict(first: Account, survey: Survey) -> Verdict:
    if not fits(first.best.chi2, _spare(first)):
        return "no-fit"
    if _clustered(first, survey):
        return "ambiguous"
    if not first.slots:
        return "no-load" if first.probability >= 0.5 else "ambiguous"
    return "identified" if first.probability >= SURE and not _too_few(first) else "ambiguous"


def _with_outliers(first: Account, positions: np.ndarray) -> Explanation | None:
    if not first.outliers or not first.slots:
        return None
    best, count = first.best, len(first.slots)
    weighed = first.inquiry.weigh([(best.hypothesis[:count], best.size, best.shape)])
    return gather(first.inquiry, weighed)[0].explanation(positions, weighed_against_rivals=False)


def _notes(
    first: Account, survey: Survey, verdict: Verdict, unseen: tuple[str, ...], further: Family | None
) -> list[str]:
    notes, spare, best = [], _spare(first), first.best
    if _too_few(first):
        notes.append(
            f"Too few readings: {len(first.inquiry.data)} independent ones cannot fix the load and test it. "
            f"Take at least {max(_LEAST_SPARE + 2 - spare, 1)} more."
        )
    if verdict == "no-fit":
        notes.append(
            f"The best fit misses the readings by {np.sqrt(best.chi2 / max(spare, 1)):.1f} times their accuracy. "
            "Check the supports, the sections, the readings' signs and their accuracy; "
            "or widen [search], or allow more actions at once."
        )
    if _clustered(first, survey):
        notes.append(
            "Several readings close together were left out. Read them again: a load there might look the same."
        )
    if further:
        what = (
            "a tilt of the foundations"
            if further.cause == GROUND
            else f"{further.kind} at {further.place or 'all members'}"
        )
        allowed = first.inquiry.design.lines.scope.max_actions
        notes.append(
            f"One more action would fit much better, such as {what}. Search again with max_actions = {allowed + 1}."
        )
    if _upward(first) and verdict != "no-fit":
        notes.append(
            "The answer is upward: check the readings' sign, as a sag is negative. The checks take it both ways."
        )
    if verdict != "no-fit":
        notes += _on_settlement(first)
    if not first.slots:
        notes += first.inquiry.design.lines.cases.on_unnoticed(evident_losses(first.inquiry))
    if _far_out(first):
        notes.append(
            "The readings fit only if supports or joints are much stiffer or looser than modelled. "
            "Inspect them and correct the model before relying on the load's size and position."
        )
    if unseen:
        names = listing(unseen)
        notes.append(f"This survey cannot see {names}: a load there could reach yield without showing in the readings.")
    return notes


def _on_settlement(first: Account) -> list[str]:
    design, notes = first.inquiry.design, []
    lines = design.lines
    if first.ground:
        plane = {e.action.node: e.action.value for e in first.estimates if e.group == first.ground[0]}
        notes.append(tilt_in_words(lines.frame.model, plane))
    if any((e.action.kind, e.action.direction) == ("settlement", "z") for e in first.estimates):
        sinking = np.array([i for i in lines.settlements if lines.families[i].direction == "z"])
        each = design.columns(sinking, np.ones((len(sinking), 2)))
        if np.linalg.norm(each.sum(axis=0)) < 1e-6 * np.abs(each).max():
            notes.append("No height is tied to a benchmark, so only the differences between the supports are known.")
    return notes
