"""The spectrum of a force and the noise of a channel, estimated from the record itself."""

import numpy as np
from scipy import fft

from femload.fem.arrays import Floats

_KNOTS_AN_OCTAVE = 4
_ROUGHNESS = 2.0  # the cost, as χ², of each e-fold rise or fall in a spectrum
_BANDS = 16


def fit_spectrum(power: Floats, blur: Floats, weights: Floats, start: Floats | None = None) -> tuple[Floats, float]:
    """The likeliest variance of a force in each bin, and the cost of its roughness.

    `power` is that of an unbiased estimate whose error has the variance `blur`. The logarithm is piecewise linear,
    and stays level where the estimate says nothing, so that no drift is invented below the lowest mode.
    """
    bins = np.arange(len(power))
    count = int(_KNOTS_AN_OCTAVE * np.log2(len(power))) + 2
    knots = np.unique(np.r_[0, np.geomspace(1, len(power) - 1, count).round().astype(int)])
    left = np.minimum(np.searchsorted(knots, bins, side="right") - 1, len(knots) - 2)
    share = (bins - knots[left]) / np.diff(knots)[left]

    def gather(values: Floats) -> np.ndarray:
        upper = values * share
        return np.bincount(left, values - upper, len(knots)) + np.bincount(left + 1, upper, len(knots))

    level = np.sum(power / blur) / np.sum(1 / blur) + 1e-300
    guess = np.minimum(gather(power) / gather(np.ones(len(power))), 1e4 * level) + 1e-6 * level
    logs = np.log(guess if start is None else np.maximum(start[knots], 1e-3 * np.minimum(guess, level)))
    steps = np.diff(np.eye(len(knots)), axis=0)
    for _ in range(30):  # Fisher scoring, with the roughness reweighted each time
        variance = np.exp(np.interp(bins, knots, logs))
        total = variance + blur
        trust = variance / total
        stiffness = steps.T @ (steps * (_ROUGHNESS / np.hypot(steps @ logs, 0.1))[:, None])
        slope = gather(weights * trust * (1 - power / total)) + stiffness @ logs
        curvature = gather(weights * trust * np.maximum(trust, np.abs(1 - power / total) * 0.5))
        step = np.clip(np.linalg.solve(np.diag(curvature + 1e-3) + stiffness, slope), -2, 2)
        logs -= step
        if np.abs(step).max() < 0.05:
            break
    return np.exp(np.interp(bins, knots, logs)), _ROUGHNESS * float(np.abs(steps @ logs).sum())


def white_floor(histories: Floats) -> Floats:
    """Each row's white noise, as a standard deviation: the level of its median band of frequencies."""
    power = windowed_power(histories)
    bands = np.array_split(power, min(_BANDS, power.shape[-1]), axis=-1)
    return np.sqrt(np.median([band.mean(axis=-1) for band in bands], axis=0))


def windowed_power(histories: Floats) -> Floats:
    """Each row's power in each bin, about its mean. White noise has its variance in each."""
    window = np.hanning(histories.shape[-1] + 2)[1:-1]
    centred = histories - (histories @ window / window.sum())[..., None]
    return np.abs(fft.rfft(centred * window)) ** 2 / (window @ window)


def misfit(residual: Floats, response: Floats) -> float:
    return float(np.sqrt(unexplained(residual, response).mean()))


def unexplained(residual: Floats, response: Floats) -> Floats:
    """For each row, the residual's power beyond white noise, as a share of the response's."""
    floor = white_floor(residual) ** 2 * (1 + 6 / np.sqrt(residual.shape[-1]))  # within its own sampling error
    return np.maximum(residual.var(axis=-1) - floor, 0) / np.maximum(response.var(axis=-1), 1e-300)
