"""A small simply supported beam and its simulated records, for the tests of force recovery."""

from dataclasses import replace

import numpy as np
from scipy import signal

import femload
from femload.model.record import Record

DT = 5e-4


def document(sensors=(0.6, 1.5, 2.5), forces=(0.9,), exact=True, quantity="az", **dynamics):
    """Its first modes are at 13, 52 and 118 Hz."""
    settings = {"divisions": 5, "dt": DT, "damping": 0.02, "rayleigh_hz": [13, 200], **dynamics}
    return {
        "format": 1,
        "exact_model": exact,
        "units": {"length": "m", "force": "N"},
        "materials": {"steel": {"E": 2.1e11, "nu": 0.3, "density": 7800}},
        "sections": {"bar": {"A": 0.005, "Iy": 1.04e-6, "Iz": 4.17e-6, "J": 2.9e-6}},
        "nodes": {"A": [0, 0], "B": [3, 0]},
        "members": {"B1": {"nodes": ["A", "B"], "section": "bar", "material": "steel"}},
        "supports": {"A": "pinned", "B": "roller"},
        "sensors": {f"a{i}": {"member": "B1", "at": at, "quantity": quantity} for i, at in enumerate(sensors, 1)},
        "inputs": {f"F{i}": {"member": "B1", "at": at, "direction": "z"} for i, at in enumerate(forces, 1)},
        "dynamics": {key: value for key, value in settings.items() if value is not None},
        "training": {"sine_hz": [8, 60], "impact_s": [0.01, 0.04]},
    }


def beam(**changes):
    return femload.build_model(document(**changes))


def sine(samples=1000, hz=23.0, size=80.0):
    return size * np.sin(2 * np.pi * hz * DT * np.arange(samples))


def pulses(samples=1000, power=1.0, starts=(0.1, 0.3), seconds=0.025):
    shares = np.clip((DT * np.arange(samples) - np.array(starts)[:, None]) / seconds, 0, 1)
    return np.linspace(30, 50, len(starts)) @ np.abs(np.sin(np.pi * shares)) ** power


def forces_record(*forces, dt=DT):
    names = tuple(f"F{i}" for i in range(1, len(forces) + 1))
    return Record("forces", 0.0, dt, names, np.column_stack(forces), ("force",) * len(forces))


def response(model, *forces, noise_db=30, seed=0):
    record = femload.simulate(model, forces_record(*forces))
    spread = record.values.std(axis=0) * 10 ** (-noise_db / 20)
    noise = spread * np.random.default_rng(seed).standard_normal(record.values.shape)
    return replace(record, name="record", values=record.values + noise, notes=())


def real_response(force, dt=1e-3, at=0.9, heavier=1.0, sensors=(0.6, 1.5, 2.5)):
    """A record of 1.5 s, and its force, from the beam's closed-form modes. `force` is a function of time."""
    time, mass = np.arange(round(1.5 / dt) * 16) * dt / 16, 39 * heavier
    values = np.zeros((len(time), len(sensors)))
    for waves in np.pi / 3 * np.arange(1, 6):
        omega, low, high = waves**2 * np.sqrt(2.1e11 * 1.04e-6 / mass), 2 * np.pi * 13, 2 * np.pi * 200
        damping = 0.04 * (low * high + omega**2) / (low + high)
        modal = signal.lfilter(*signal.bilinear([1, 0, 0], [1, damping, omega**2], 16 / dt), force(time))
        values += np.outer(modal, np.sin(waves * np.array(sensors))) * np.sin(waves * at) / (1.5 * mass)
    values = values[::16]
    values += 0.02 * values.std(axis=0) * np.random.default_rng(0).standard_normal(values.shape)
    names = tuple(f"a{i}" for i in range(1, len(sensors) + 1))
    return Record("record", 0.0, dt, names, values, ("acceleration",) * len(names)), force(time[::16])


def with_force(record, force, name="F1"):
    values, dimensions = np.column_stack([record.values, force]), (*record.dimensions, "force")
    return replace(record, channels=(*record.channels, name), values=values, dimensions=dimensions)


def snr(true, recovery, force=0):
    return 10 * np.log10(np.sum(true**2) / np.sum((true - recovery.forces[force].values) ** 2))
