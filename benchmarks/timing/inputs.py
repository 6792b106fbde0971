"""The generated inputs. A job asks for one by naming a parameter after its maker, and gets the path of its file.

Makers ask for inputs in the same way. The parameter `size` is the size itself: a count, or a frame.
"""

import json
import pickle
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

import femload
from timing import beam as paper
from timing import frames, samples, surveys
from timing.frames import Irregular, Shape

Maker = TypeVar("Maker", bound=Callable[..., None])
MAKERS: dict[str, tuple[Callable[..., object], str]] = {}
READINGS, NOISE_DB, TRAINING_STEPS = 40, 20, 20
SURVEYED = Irregular(48)  # the frame of many surveys


def maker(suffix: str) -> Callable[[Maker], Maker]:
    def register(function: Maker) -> Maker:
        MAKERS[function.__name__] = function, suffix
        return function

    return register


@maker(".toml")
def frame(path: Path, /, size: Shape) -> None:
    femload.write_document(size.layout().document(), path)


@maker(".json")
def plain_frame(path: Path, /, size: Shape) -> None:
    path.write_text(json.dumps(size.layout().plain()), "utf-8")


@maker(".toml")
def shaken_frame(path: Path, /, size: Shape) -> None:
    femload.write_document(size.layout().shaken("lumped"), path)


@maker(".json")
def plain_shaken_frame(path: Path, /, size: Shape) -> None:
    path.write_text(json.dumps(size.layout().plain(shaken=True)), "utf-8")


@maker(".toml")
def building(path: Path, /, size: Shape) -> None:
    femload.write_document(size.layout().building(), path)


@maker(".xlsx")
def workbook(path: Path, /, building: Path) -> None:
    femload.convert_model(building, path)


@maker(".dxf")
def drawing(path: Path, /, size: Shape) -> None:
    """In millimetres, with ends that miss each other by up to half a millimetre."""
    import ezdxf

    layout, document, random = size.layout(), ezdxf.new(), np.random.default_rng(0)
    for start, end, kind in layout.members:
        ends = 1000 * np.array([layout.nodes[start], layout.nodes[end]]) + random.uniform(-0.25, 0.25, (2, 3))
        document.modelspace().add_line(
            ends[0], ends[1], dxfattribs={"layer": "COLUMNS" if kind == "column" else "BEAMS"}
        )
    document.saveas(path)


@maker(".csv")
def levels(path: Path, /, building: Path) -> None:
    femload.write_survey(surveys.one_force(femload.read_model(building), READINGS)[1], path)


@maker(".pickle")
def many_levels(path: Path, /, building: Path) -> None:
    """The true force, and 500 readings of it."""
    path.write_bytes(pickle.dumps(surveys.one_force(femload.read_model(building), 500)))


@maker(".pickle")
def as_built_levels(path: Path, /, size: Shape) -> None:
    """Eleven surveys of 200 readings, each of a frame that differs a little from its model."""
    from study import survey_of

    model, rng = replace(size.layout().model(), self_weight=True), np.random.default_rng(0)
    gauges, loads = surveys.floor_trials(model, 200, 11, rng)
    path.write_bytes(pickle.dumps([survey_of(model, actions, gauges, 0.01, rng) for actions in loads]))


@maker("")
def campaign(folder: Path, /, size: int) -> None:
    """A folder with a model, and that many surveys of it named 0.csv, 1.csv and so on."""
    folder.mkdir()
    building(folder / "model.toml", SURVEYED)
    model = femload.read_model(folder / "model.toml")
    for seed in range(size):
        femload.write_survey(surveys.one_force(model, READINGS, seed)[1], folder / f"{seed}.csv")


@maker(".toml")
def floor_beam(path: Path, /) -> None:
    """Its readings are beside it."""
    femload.new_model("hinged-beam", path)


@maker(".toml")
def beam(path: Path, /) -> None:
    femload.write_document(paper.TRAINABLE, path)


@maker(".safetensors")
def network(path: Path, /, beam: Path) -> None:
    trained = femload.train(femload.read_model(beam), "random", steps=TRAINING_STEPS, device="cpu")
    femload.write_network(trained, path)


@maker(".csv")
def beam_forces(path: Path, /, size: int) -> None:
    femload.write_record(samples.force_record(samples.random_forces(size), paper.DT), path)


@maker(".csv")
def frame_forces(path: Path, /) -> None:
    femload.write_record(samples.force_record(samples.random_forces(samples.FRAME_STEPS), frames.STEP), path)


@maker(".npy")
def machine_force(path: Path, /, size: int) -> None:
    """A machine that wanders in speed, over a random rumble: no few numbers describe it."""
    from scipy.signal import butter, sosfilt

    rumble = 50 * np.random.default_rng(0).standard_normal(size)
    force = sosfilt(butter(2, (8, 200), "band", fs=1 / paper.DT, output="sos"), rumble)
    hz = 25 + 2 * np.sin(np.arange(size) * paper.DT / 5)
    np.save(path, force + 85 * np.sin(2 * np.pi * paper.DT * np.cumsum(hz)))


@maker(".npy")
def response(path: Path, /, beam: Path, machine_force: Path) -> None:
    forces = samples.force_record(np.load(machine_force)[:, None], paper.DT)
    values, rng = femload.simulate(femload.read_model(beam), forces).values, np.random.default_rng(1)
    for channel in values.T:
        channel += channel.std() * 10 ** (-NOISE_DB / 20) * rng.standard_normal(len(channel))
    np.save(path, values)


@maker(".csv")
def record(path: Path, /, response: Path) -> None:
    femload.write_record(paper.record_of(np.load(response)), path)


@maker(".csv")
def logged_run(path: Path, /, response: Path, machine_force: Path) -> None:
    """Eight accelerations and the force, so that `femload simulate` can read it."""
    values = np.column_stack([np.load(response)[:, :8], np.load(machine_force)])
    names, dimensions = (*paper.SENSORS[:8], "F1"), (*["acceleration"] * 8, "force")
    femload.write_record(femload.Record("simulated", 0.0, paper.DT, names, values, dimensions), path)
