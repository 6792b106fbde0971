"""femload's library at work on files and reports."""

from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import femload
from timing.baselines import read_drawing
from timing.bench import agreement
from timing.child import timed
from timing.frames import Shape
from timing.jobs import OUT, Answer, Work
from timing.surveys import floor_beams

REPORTS = OUT / "report.pdf", OUT / "report.xlsx"


def demo() -> Work:
    folder = mkdtemp(dir=OUT)
    return lambda: femload.demo(folder)


def storeys(size: Shape) -> int:
    """Of a frame of three bays each way with that many unknowns."""
    return int(size) // 96


def new(size: Shape) -> Work:
    bays = [6.0] * 3
    return lambda: femload.new_model(
        "frame-3d", OUT / "new.xlsx", overwrite=True, bays_x=bays, bays_y=bays, storeys=storeys(size)
    )


def to_workbook(building: Path) -> Work:
    (OUT / "model.xlsx").unlink(missing_ok=True)
    return lambda: femload.convert_model(building, OUT / "model.xlsx")


def to_toml(workbook: Path) -> Work:
    (OUT / "model.toml").unlink(missing_ok=True)
    return lambda: femload.convert_model(workbook, OUT / "model.toml")


def read_model(building: Path) -> Work:
    return lambda: femload.read_model(building)


def import_drawing(drawing: Path, suffix: str = ".toml") -> Work:
    sections = {"COLUMNS": "HEB300", "BEAMS": "IPE300"}
    choices: dict[str, Any] = {"sections": sections, "materials": {"*": "S355"}, "base": "fixed"}
    output = OUT / f"imported{suffix}"
    output.unlink(missing_ok=True)
    return lambda: Answer(len(femload.import_model(drawing, output, length_unit="mm", **choices).document["members"]))


def import_beside_read(drawing: Path, suffix: str) -> Work:
    """By turns, so that a change in the machine's pace affects both."""
    setups = partial(import_drawing, drawing, suffix), partial(read_drawing, drawing)

    def work() -> Answer:
        turns = [[timed(setup) for setup in setups] for _ in range(5)]
        ours, theirs = (min(seconds for seconds, _ in own) for own in zip(*turns, strict=True))
        said = agreement(*(answer.values for _, answer in turns[0]))
        return Answer(figures={"import": ours, "read": theirs}, note=said)

    return work


def check(building: Path, levels: Path) -> Work:
    return lambda: femload.check(building, OUT / "check.pdf", [levels])


def reports(building: Path, levels: Path) -> Work:
    assessment = _assessed(building, levels)
    return lambda: femload.write_report(assessment, *REPORTS)


def beam_reports() -> Work:
    assessment = _assessed_template("hinged-beam", 11)
    return lambda: femload.write_report(assessment, *REPORTS)


def frame_reports() -> Work:
    assessment = _assessed_template("frame-3d", 200, bays_x=(6.0,) * 8, bays_y=(5.0,) * 8, storeys=9, dead_load=1.0)
    return lambda: femload.write_report(assessment, *REPORTS)


@cache
def _assessed(building: Path, levels: Path) -> "femload.Assessment":
    model = femload.read_model(building)
    return femload.assess(femload.identify(model, femload.read_survey(levels, model)))


@cache
def _assessed_template(template: str, points: int, **parameters: object) -> "femload.Assessment":
    """A simulated survey of a point load on a beam, with the nearest points on that beam itself."""
    from femload.static.simulated import spread_gauges

    model = femload.new_model(template, None, overwrite=False, **parameters)
    beams = floor_beams(model)
    member = beams[len(beams) // 2]
    length = model.length(member)
    near = [femload.Gauge("uz", member=member, at=share * length) for share in (0.15, 0.35, 0.6, 0.85)]
    load = femload.Action("force", -40e3, "z", member=member, at=0.4 * length)
    gauges = [*near, *spread_gauges(model, points - len(near), ["uz"])]
    return femload.assess(femload.identify(model, femload.simulate_survey(model, [load], gauges, 0.05e-3)))
