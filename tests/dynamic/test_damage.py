"""Damaged records, networks and tables give a result or an InputError: no other error, no warning and no NaN."""

import json
import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from record_files import WAVE, lvm_file, uff_set
from safetensors import safe_open
from safetensors.numpy import save_file
from shaken_beam import DT, beam, document, forces_record, pulses, response

import femload
from femload import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)
WORDS = b'nan|inf|-|1e400|1e-400|1e308|0|-1|99999999999|\n|\r|,|;|\t|"|[|]|\x00|\xff|12:00:61|a1|time|e|.|  '.split(
    b"|"
)
NETWORK = Path(__file__).with_name("format-1.safetensors")


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, kind = rng.randrange(min(len(data), rng.choice([120, 600, 10**6])) + 1), rng.randrange(8)
        span = slice(at, at + rng.choice([0, 1, 1, 3, 8, 40]))
        if kind == 0:
            del data[at:]
        elif kind == 1:
            data[span] = data[span] * rng.choice([0, 2])
        elif kind < 5:
            data[span] = rng.randbytes(len(data[span]))
        else:
            word = rng.choice(WORDS)
            data[slice(at, at + len(word)) if kind == 5 else span] = word
    return bytes(data)


def sample(folder, kind):
    path = folder / f"run.{kind.split()[0]}"
    if kind in ("csv", "xlsx"):
        femload.write_record(forces_record(WAVE[:12], -WAVE[:12]), path)
    elif kind == "csv with a preamble":
        rows = "".join(f"{i + 1};{value:.3f};{-value:.3f}\r\n" for i, value in enumerate(WAVE[:12])).replace(".", ",")
        path.write_bytes(f"Logger\r\nSample rate;2 kHz\r\nSample;a1;a2\r\n;g;m/s²\r\n{rows}".encode("cp1252"))
    elif kind == "csv with a clock":
        rows = "".join(f"2026-03-01 12:00:00.{i:03},{value}\n" for i, value in enumerate(WAVE[:12]))
        path.write_bytes(f"Time,a1 [g]\n{rows}".encode())
    elif kind == "lvm":
        path.write_bytes(lvm_file().encode())
    elif kind.startswith("uff"):
        path.write_bytes(uff_set(1, binary="binary" in kind) + uff_set(2, binary="binary" in kind))
    else:
        from nptdms import ChannelObject, TdmsWriter

        with TdmsWriter(path) as writer:
            about = {"wf_increment": 1e-3, "wf_start_offset": 0.0, "unit_string": "g"}
            writer.write_segment([ChannelObject("run", name, WAVE[:12], about) for name in ("a1", "a2")])
    return path


def read_soundly(path):
    with suppress(InputError):
        record = femload.read_record(path)
        assert np.isfinite(record.values).all() and np.isfinite(record.time).all() and len(record.values) > 1
        assert record.clock(record.start)


KINDS = ["csv", "csv with a preamble", "csv with a clock", "xlsx", "lvm", "uff", "uff binary", "tdms"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_record(tmp_path, kind):
    path, rng = sample(tmp_path, kind), random.Random(0)
    whole = path.read_bytes()
    assert len(femload.read_record(path).values) >= 12
    for _ in range(30):
        path.write_bytes(mutated(whole, rng))
        read_soundly(path)


def stored():
    with safe_open(NETWORK, "numpy") as file:
        about = json.loads(file.metadata()["femload"])
        about.pop("sha256", None)
        return about, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def edited(rng):
    """The stored network with one entry or array spoilt, and no digest to give that away."""
    about, arrays = stored()
    if rng.random() < 0.4:
        name = rng.choice(sorted(arrays))
        own = arrays.pop(name)
        spoilt = [own * np.nan, own[:-1], own[None], 0 * own, -own, own + 7, own.astype(int), own.astype(float) * 1e300]
        return about, arrays | ({name: np.ascontiguousarray(rng.choice(spoilt))} if rng.random() < 0.9 else {})
    table, key = about, rng.choice(sorted(set(about) - {"model"}))
    while table[key] and isinstance(table[key], dict | list) and rng.random() < 0.8:
        table = table[key]
        key = rng.choice(list(table) if isinstance(table, dict) else range(len(table)))
    table[key] = rng.choice([None, "x", 0, -1, 1, 2.5, 1e300, float("nan"), [], {}, True, {"x": [1, 2]}])
    return about, arrays


def recover_soundly(source, record, **options):
    with suppress(InputError):
        found = femload.recover(source, record, **options)
        for force in found.forces:
            figures = [force.peak, force.impulse, force.impulse_band, *force.frequencies, *force.amplitude_bands]
            assert np.isfinite(force.values).all() and np.isfinite(force.band).all() and np.isfinite(figures).all()
        assert np.isfinite(found.misfit)


def use_network(path):
    with suppress(InputError):
        network = femload.read_network(path)
        values = np.random.default_rng(0).standard_normal((100, len(network.sensors)))
        dimensions = tuple(network.sensors.values())
        recover_soundly(
            network, femload.Record("run", 0, DT, tuple(network.sensors), values, dimensions), method="network"
        )


def test_a_damaged_network(tmp_path):
    path, rng = tmp_path / "net.safetensors", random.Random(0)
    for _ in range(20):
        path.write_bytes(mutated(NETWORK.read_bytes(), rng))
        use_network(path)
        about, arrays = edited(rng)
        save_file(arrays, path, {"femload": json.dumps(about)})
        use_network(path)


EXTREMES = [0, -1, 1e-300, 1e-9, 1e-3, 0.999, 1e3, 1e9, 1e300]
SETTINGS = ["dt", "max_hz", "damping", "damping_uncertainty", "mass", "per_length", "density", "rayleigh_hz", "at"]


def extreme(key, value):
    tables = document(exact=False)
    if key in ("mass", "per_length"):
        tables["masses"] = {"m": {"member": "B1", key: value} | ({"at": 1} if key == "mass" else {})}
    elif key == "density":
        tables["materials"]["steel"][key] = value
    elif key == "at":
        tables["inputs"]["F1"][key] = value
    else:
        tables["dynamics"][key] = [value, 2 * value] if key == "rayleigh_hz" else value
    return tables


def use_model(tables, recovering=True):
    with suppress(InputError):
        model = femload.build_model(tables)
        found = femload.modes(model, 3)
        assert np.isfinite([*found.hz, *found.damping, *found.mass_shares.ravel()]).all()
        record = femload.simulate(model, forces_record(pulses(100, starts=(0.01,))))
        assert np.isfinite(record.values).all()
        if recovering:
            recover_soundly(model, replace(record, values=record.values[:100]), method="linear")


@seeded
@given(st.sampled_from(SETTINGS), st.sampled_from(EXTREMES))
def test_extreme_tables(key, value):
    use_model(extreme(key, value), recovering=False)


def with_stub(length, stiffer=1.0, origin=0.0):
    """The beam, ending in a second member of the same section."""
    tables = document()
    tables["nodes"] = {name: [origin + x, origin] for name, x in (("A", 0), ("C", 3 - length), ("B", 3))}
    tables["materials"]["stiff"] = tables["materials"]["steel"] | {"E": 2.1e11 * stiffer}
    tables["members"]["B1"]["nodes"] = ["A", "C"]
    tables["members"]["B2"] = {"nodes": ["C", "B"], "section": "bar", "material": "stiff"}
    tables["dynamics"]["divisions"] = 8
    return tables


@pytest.mark.parametrize(("length", "stiffer", "origin"), [(3e-3, 1, 0), (3e-3, 1e3, 0), (0.1, 1e3, 5e6)])
def test_a_short_stiff_member_far_from_the_origin(length, stiffer, origin):
    model, force = femload.build_model(with_stub(length, stiffer, origin)), pulses(400, starts=(0.05,))
    first = np.pi / 18 * np.sqrt(2.1e11 * 1.04e-6 / 39)
    assert femload.modes(model, 1).hz[0] == pytest.approx(first, rel=1e-3)
    assert femload.recover(model, response(model, force)).forces[0].peak == pytest.approx(30, rel=0.02)


def odd_records():
    rng, sound = np.random.default_rng(0), response(beam(), pulses(128, starts=(0.01,))).values
    spike, ramp = np.zeros((128, 3)), np.outer(np.arange(128), [1, 2, 3.0])
    spike[-1] = 1
    return {
        "zero": 0 * sound,
        "constant": 0 * sound + 9.81,
        "one sample": sound[:1],
        "huge": 1e200 * sound,
        "large": 1e11 * sound,
        "tiny": 1e-200 * sound,
        "small": 1e-12 * sound,
        "last sample only": spike,
        "first sample only": spike[::-1],
        "ramp": ramp,
        "alternating": (-1.0) ** ramp[:, :1] * [1, 2, 3],
        "identical channels": np.tile(sound[:, :1], 3),
        "huge offset": 1e12 + rng.standard_normal((128, 3)),
        "uneven sizes": sound * [1e-10, 1, 1e10],
    }


@pytest.mark.parametrize("name", odd_records())
def test_an_odd_record(name):
    record = femload.Record("run", 0, DT, ("a1", "a2", "a3"), odd_records()[name], ("acceleration",) * 3)
    recover_soundly(beam(), record)
