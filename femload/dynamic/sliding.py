"""Forces that may be a little way from their stated places."""

import numpy as np

from femload.dynamic.adjustable import Adjustable
from femload.dynamic.classical import Estimate, concluded
from femload.dynamic.spectrum import misfit
from femload.dynamic.transfer import to_histories
from femload.dynamic.tuning import Tuned, moved_to, scanned, tune

_MASKED = 0.1  # of the noise's power: a misfit as small as this goes unseen
_MOST_RISK = 0.1  # beyond it, a place that fits no better has only wandered


def placed(held: Estimate, structure: Adjustable) -> tuple[Estimate, float]:
    """`held` has the forces at their stated places, and `structure` lets them slide. Gives the estimate to believe,
    and the relative error in the forces' size that believing it risks.

    A place shows only faintly in a record, so an error in the model can pass for a shift. The forces are moved only
    if that halves the misfit. Otherwise they might be where they fit best, or a standard deviation away.
    """
    observer, slides = held.posterior.observer, len(structure.slides)
    stated = best = Tuned(held.posterior, np.r_[held.tuned.adjustments, np.zeros(slides)])
    for index in range(slides):
        best = scanned(structure, best, -1 - index, every=1.5)
    best = tune(structure, best)
    left, response = Estimate(structure, best).residual, to_histories(observer.spectra, held.posterior.samples)
    noise = np.mean(left.var(axis=1) / response.var(axis=1).clip(1e-300))
    halved = misfit(held.residual, response) ** 2 > 4 * (misfit(left, response) ** 2 + _MASKED * noise)
    if halved or not observer.sensors_to_spare:
        return concluded(structure, best), 0.0
    aside = moved_to(structure, stated, np.r_[held.tuned.adjustments, np.ones(slides)])
    heard = np.einsum("kpp->pk", observer.gain).real
    size, *others = (np.sqrt(np.sum(heard * np.abs(own.posterior.forces) ** 2)) for own in (stated, best, aside))
    return held, min(float(np.abs(others / size - 1).max()), _MOST_RISK)
