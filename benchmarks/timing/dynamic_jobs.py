"""femload's library at work on dynamics: modes, histories, records, training and recovery."""

from pathlib import Path
from typing import Literal

import numpy as np

import femload
from timing import beam as paper
from timing import frames, samples
from timing.frames import Shape
from timing.jobs import OUT, Answer, Work

Method = Literal["auto", "network"]


def modes(shaken_frame: Path) -> Work:
    model = femload.read_model(shaken_frame)
    return lambda: Answer(femload.modes(model, samples.MODES).hz)


def step_frame(size: Shape, steps: int, mass: str) -> Work:
    model, simulate = femload.build_model(size.layout().shaken(mass)), femload.simulate
    forces = samples.force_record(samples.random_forces(steps), frames.STEP)
    return lambda: Answer(simulate(model, forces, "direct").values[2 : samples.FRAME_STEPS_COMPARED + 2])


def step_beam(size: int) -> Work:
    model, forces = paper.papers_beam(), samples.force_record(samples.random_forces(size), paper.DT)
    return lambda: Answer(femload.simulate(model, forces).values[1 : samples.BEAM_STEPS_COMPARED])


def batch_of_histories(size: int) -> Work:
    """The time of one history in a batch. No public function takes a batch."""
    from femload.fem.newmark import histories
    from femload.fem.systems import modal_system

    model, forces = paper.papers_beam(), samples.random_forces(samples.HISTORIES, size)
    return lambda: Answer(histories(modal_system(model), forces, paper.DT)[0, 1:], 1 / samples.HISTORIES)


def read_record(logged_run: Path) -> Work:
    return lambda: Answer(femload.read_record(logged_run).values[-100:].copy())


def write_record(response: Path) -> Work:
    record = paper.record_of(np.load(response))
    return lambda: femload.write_record(record, OUT / "record.csv")


def train(beam: Path, size: int) -> Work:
    model = femload.read_model(beam)
    return lambda: femload.train(model, "random", steps=size, device="cpu")


def recover_classically(beam: Path, response: Path, machine_force: Path) -> Work:
    return _recovery(femload.read_model(beam), "auto", response, machine_force)


def recover_by_network(network: Path, response: Path, machine_force: Path, method: Method = "network") -> Work:
    return _recovery(femload.read_network(network), method, response, machine_force)


def _recovery(source: "femload.Model | femload.Network", method: Method, response: Path, machine_force: Path) -> Work:
    from femload.dynamic.scores import score

    record = paper.record_of(np.load(response))

    def work() -> Answer:
        recovery = femload.recover(source, record, method=method)
        snr = score(np.load(machine_force), recovery.forces[0].values).snr_db
        if method == "auto" and recovery.verdict != "recovered":
            raise ValueError(f"the verdict is {recovery.verdict}, at {snr:.1f} dB")
        return Answer(note=f"{recovery.verdict}, at {snr:.1f} dB, by {recovery.method}")

    return work
