"""The classical recovery, on records from Newmark's recurrence."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal
from shaken_beam import DT, beam, document, forces_record, pulses, response, sine, snr

import femload
from femload import InputError, recover
from femload.dynamic import recovery as recovering

MODEL = beam()


def rumble(samples, seed=0):
    white = np.random.default_rng(seed).standard_normal(samples)
    return signal.sosfilt(signal.butter(3, (15, 150), "band", fs=1 / DT, output="sos"), 100 * white)


def test_a_sine_with_its_figures():
    force = sine()
    found = recover(MODEL, response(MODEL, force, noise_db=20), true=forces_record(force))
    history = found.forces[0]
    assert (found.verdict, found.method) == ("recovered", "fit of 1 sine")
    assert history.score.snr_db == pytest.approx(snr(force, found)) and history.score.snr_db > 40
    assert history.frequencies == pytest.approx((23,), rel=1e-3)
    assert abs(history.peak) == pytest.approx(80, rel=0.01)
    assert abs(history.amplitudes[0] - 80) < history.amplitude_bands[0] < 1
    assert found.valid_hz[0] < 23 < found.valid_hz[1] <= 0.5 / DT


@pytest.mark.parametrize(("power", "shape", "mean"), [(1, "half-sine", 2 / np.pi), (2, "haversine", 0.5)])
def test_pulses_with_their_shape_peak_and_impulse(power, shape, mean):
    found = recover(MODEL, response(MODEL, pulses(power=power)))
    history = found.forces[0]
    assert found.method == f"fit of 2 {shape} pulses"
    assert (history.peak, history.peak_time) == pytest.approx((50, 0.3125), rel=0.005)
    assert history.impulse == pytest.approx(80 * 0.025 * mean, rel=0.005)


def test_a_pulse_of_no_named_shape():
    force = pulses(power=4) + 0.5 * pulses(starts=(0.11, 0.31), seconds=0.02)
    assert snr(force, recover(MODEL, response(MODEL, force))) > 33


@pytest.mark.parametrize("seed", range(3))
def test_the_band_holds_a_random_force_95_times_in_100(seed):
    force = rumble(2000, seed)
    found = recover(MODEL, response(MODEL, force, noise_db=20, seed=seed))
    assert found.method == "regularised linear inverse" and snr(force, found) > 20
    assert 0.88 < np.mean(np.abs(found.forces[0].values - force) < found.forces[0].band) < 0.995
    assert found.resimulated.values - found.measured.values == pytest.approx(0, abs=0.5 * found.measured.values.std())


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_answer_does_not_depend_on_scale(scale):
    record = response(MODEL, rumble(600))
    expected = recover(MODEL, record).forces[0].values
    found = recover(MODEL, replace(record, values=record.values * scale)).forces[0].values
    assert found / scale == pytest.approx(expected, abs=1e-3 * expected.std())


def test_motion_and_offsets_are_allowed_for_only_when_present():
    force = pulses(1500, starts=(0.1, 0.4, 0.6))
    record = response(MODEL, force)
    assert not recover(MODEL, record).notes
    found = recover(MODEL, replace(record, values=record.values[500:] + np.array([9.81, -0.3, 0.02])))
    assert snr(force[500:], found) > 35
    assert "starts in motion" in found.notes[0] and "offsets" in found.notes[1]


def test_two_forces_and_mixed_quantities():
    tables = document(forces=(0.9, 2.2))
    tables["sensors"]["a2"]["quantity"] = "uz"
    model, forces = femload.build_model(tables), (sine(), pulses())
    found = recover(model, response(model, *forces))
    assert min(snr(force, found, i) for i, force in enumerate(forces)) > 35


def test_a_beam_unlike_its_drawing_is_tuned():
    built = document(damping=0.03)
    built["materials"]["steel"]["E"] *= 0.92
    built["supports"]["A"] = {"ux": "fixed", "uz": "fixed", "ry": 1.5e4}
    force = pulses()
    record = response(femload.build_model(built), force)
    found = recover(beam(exact=False), record)
    assert snr(force, found) > 35 and "tuned" in found.notes[0]
    untuned = recover(MODEL, record)
    assert untuned.misfit > 0.03 and np.mean(np.abs(untuned.forces[0].values - force) < untuned.forces[0].band) > 0.9


def test_a_long_record_has_no_seams(monkeypatch):
    monkeypatch.setattr(recovering, "_BLOCK", (1024, 1024))
    force, shares = rumble(5000), []
    found = recover(MODEL, response(MODEL, force, noise_db=40), progress=shares.append)
    errors = (found.forces[0].values - force).reshape(-1, 50).std(axis=1)
    assert len(shares) == 6 and errors[:-1].max() < 0.02 * force.std()


def test_a_change_in_a_long_steady_record_is_followed(monkeypatch):
    monkeypatch.setattr(recovering, "_BLOCK", (1024, 1024))
    force = rumble(8000) * np.linspace(1.2, 1, 8000)
    force[6000:] += sine(2000, hz=400, size=10)
    found = recover(MODEL, response(MODEL, force, noise_db=40))
    assert (found.forces[0].values - force).reshape(-1, 100).std(axis=1)[:-1].max() < 0.03 * force.std()


def test_a_record_slower_than_the_first_mode_shows_the_static_force():
    time = 0.1 * np.arange(300)
    force = 1000 * np.sin(time) + 300 * np.sin(0.37 * time)
    at = np.array([0.6, 1.5, 2.5])
    near, far = np.minimum(at, 0.9), 3 - np.maximum(at, 0.9)
    sags = np.outer(force, near * far * (9 - near**2 - far**2) / (18 * 2.1e11 * 1.04e-6))
    sags += 1e-6 * np.random.default_rng(0).standard_normal(sags.shape)
    record = femload.Record("slow", 0, 0.1, ("a1", "a2", "a3"), sags, ("displacement",) * 3)
    found = recover(beam(quantity="uz", dt=None), record)
    assert found.forces[0].amplitudes == pytest.approx((1000, 300), rel=0.01) and found.valid_hz[0] == 0


@pytest.mark.parametrize(("up", "down"), [(64, 25), (1, 2)])
def test_a_record_at_another_rate(up, down):
    force = sine(1400)[400:]
    record = response(MODEL, sine(1400), noise_db=50)
    values = signal.resample_poly(record.values, up, down, window=("kaiser", 9))[400 * up // down : 1300 * up // down]
    found = recover(MODEL, replace(record, dt=DT * down / up, values=values))
    assert len(found.time) == len(values)
    assert snr(np.interp(found.time, DT * np.arange(1000), force), found) > 35


def test_channels_are_matched_by_name():
    record = response(MODEL, sine())
    shuffled = replace(record, channels=("A3", "a1", "a2"), values=record.values[:, [2, 0, 1]])
    assert recover(MODEL, shuffled).forces[0].values == pytest.approx(recover(MODEL, record).forces[0].values)


def test_noise_and_ringing_are_no_force():
    record = response(MODEL, pulses(1500, starts=(0.1,)))
    noise = np.random.default_rng(0).standard_normal((800, 3))
    for values in (noise, record.values[600:]):
        assert recover(MODEL, replace(record, values=values)).verdict == "no-force"


def test_a_force_elsewhere_or_a_reversed_sensor_is_no_fit():
    elsewhere = recover(MODEL, response(beam(forces=(2.3,)), pulses()))
    assert elsewhere.verdict == "no-fit" and "do not rely" in elsewhere.notes[0]
    record = response(MODEL, rumble(1000))
    assert recover(MODEL, replace(record, values=record.values * [1, -1, 1])).verdict == "no-fit"


def test_an_unknown_place_is_found():
    force = pulses(800)
    found = recover(replace(MODEL, dynamics=replace(MODEL.dynamics, inputs={})), response(beam(forces=(2.13,)), force))
    best = found.places[0]
    assert (best.place.member, best.place.direction) == ("B1", "z") and best.probability > 0.9
    assert best.place.at == pytest.approx(2.13, abs=0.02) and snr(force, found) > 25


def damaged(change):
    record = response(MODEL, sine())
    values = record.values.copy()
    values[:, 1] = change(values[:, 1])
    return replace(record, values=values)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (lambda: damaged(lambda row: np.minimum(row, 0.9 * row.max())), "'a2' is clipped"),
        (lambda: damaged(lambda row: np.maximum(row, 0.5 * row.min()).round(2)), "'a2' is clipped"),
        (lambda: damaged(lambda row: np.where(np.arange(1000) == 200, np.nan, row)), "'a2' has a gap at 0.1 s"),
        (lambda: damaged(np.zeros_like), "'a2' never changes"),
        (lambda: response(MODEL, sine()).select(["a1", "a2"]), "no channel 'a3'"),
        (lambda: replace(response(MODEL, sine()), dimensions=("voltage",) * 3), "volts"),
        (lambda: replace(response(MODEL, sine()), dimensions=(None,) * 3), "has no unit"),
        (lambda: response(MODEL, sine(20)), "too few"),
    ],
)
def test_an_unsound_record_is_refused(record, message):
    with pytest.raises(InputError, match=message):
        recover(MODEL, record())


def test_coarse_rounding_is_not_clipping():
    record = response(MODEL, sine(4000, hz=4), noise_db=200)
    step = np.abs(record.values[3000:]).max() / 40
    assert recover(MODEL, replace(record, values=(record.values[3000:] / step).round() * step)).verdict == "recovered"


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"sensors": (1.0,), "forces": (0.9, 2.0)}, "more than 1 working"),
        ({"sensors": (1.0, 1.0), "forces": (0.9, 2.0)}, "cannot separate"),
        ({"forces": (0.9, 0.9)}, "cannot separate"),
    ],
)
def test_forces_that_the_sensors_cannot_separate_are_refused(layout, message):
    model = beam(**layout)
    with pytest.raises(InputError, match=message):
        recover(model, response(model, sine(), pulses()))
