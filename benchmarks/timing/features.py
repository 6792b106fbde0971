"""Every feature: its sizes, its command, its library call and its baseline."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from timing import baselines, dynamic_jobs, file_jobs, opensees_jobs, static_jobs
from timing.frames import Irregular
from timing.jobs import Call, Command, Fastest, Job, Process, Size
from timing.samples import FRAME_STEPS
from timing.static_jobs import FIRST_COLUMN

SIZE_NAMES = ("small", "usual", "large")


@dataclass(frozen=True)
class Sizes:
    """Small, usual and ten times that; or only one."""

    each: tuple[Size, ...]
    unit: str = ""


@dataclass(frozen=True)
class Baseline:
    name: str
    job: Job


@dataclass(frozen=True)
class Feature:
    name: str
    sizes: Sizes
    command: Command | None
    library: Job
    baseline: Baseline


def _frames(usual: int, small: int = 96) -> Sizes:
    return Sizes((Irregular(small), Irregular(usual), Irregular(10 * usual)), "unknowns")


def identify_campaign(campaign: Path, size: int) -> str:
    return f"identify {campaign}/model.toml {' '.join(f'{campaign}/{i}.csv' for i in range(size))} --json"


ONE, FRAMES = Sizes((Irregular(96),)), _frames(480)
SAMPLES = Sizes((5_000, 50_000, 500_000), "samples")
HELP, IMPORT_SCIPY = Command(lambda: "--help", 7), Process(lambda: "-c 'import scipy.sparse.linalg'", 7)
ONE_SOLVE = Baseline("one OpenSeesPy solve", Fastest(opensees_jobs.solve, opensees_jobs.frame_solvers))
ONE_FIGURE = Baseline("one matplotlib figure", Call(baselines.draw_frame))
BARE_CELLS = Baseline("tomllib and XlsxWriter", Call(baselines.write_cells))
TRANSFORM = Baseline("scipy's STFT and back", Call(baselines.short_time_transform))

FEATURES = (
    Feature(
        "--help",
        ONE,
        HELP,
        Process(lambda: "-c 'import femload'"),
        Baseline("importing scipy.sparse.linalg", IMPORT_SCIPY),
    ),
    Feature("demo", ONE, Command(lambda: "demo -o out/demo"), Call(file_jobs.demo), ONE_FIGURE),
    Feature(
        "new, a workbook",
        FRAMES,
        Command(
            lambda size: (
                f"new frame-3d -o out/new.xlsx --set bays_x=6,6,6 --set bays_y=6,6,6 "
                f"--set storeys={file_jobs.storeys(size)}"
            )
        ),
        Call(file_jobs.new),
        BARE_CELLS,
    ),
    Feature(
        "convert to a workbook",
        FRAMES,
        Command(lambda building: f"convert {building} -o out/model.xlsx"),
        Call(file_jobs.to_workbook),
        BARE_CELLS,
    ),
    Feature(
        "convert to TOML",
        FRAMES,
        Command(lambda workbook: f"convert {workbook} -o out/model.toml"),
        Call(file_jobs.to_toml),
        Baseline("openpyxl's read", Call(baselines.read_cells)),
    ),
    Feature(
        "read a model",
        _frames(3_000),
        None,
        Call(file_jobs.read_model),
        Baseline("tomllib", Call(baselines.parse_toml)),
    ),
    Feature(
        "import a drawing",
        _frames(3_000),
        Command(
            lambda drawing: (
                f"import {drawing} -o out/model.toml --length-unit mm --section COLUMNS=HEB300 --section BEAMS=IPE300 "
                "--material S355 --support fixed"
            )
        ),
        Call(file_jobs.import_drawing),
        Baseline("ezdxf's read", Call(baselines.read_drawing)),
    ),
    Feature(
        "check",
        FRAMES,
        Command(lambda building, levels: f"check {building} {levels} -o out/check.pdf"),
        Call(file_jobs.check),
        ONE_FIGURE,
    ),
    Feature(
        "solve",
        _frames(3_000),
        Command(lambda frame: f"solve {frame} --json"),
        Call(static_jobs.build_and_solve),
        ONE_SOLVE,
    ),
    Feature("plan", FRAMES, Command(lambda building: f"plan {building}"), Call(static_jobs.plan), ONE_SOLVE),
    Feature(
        "survey",
        FRAMES,
        Command(
            lambda building: (
                f"survey {building} -o out/levels.csv "
                f"--load 'kind=force member={FIRST_COLUMN} at=3 direction=x value=10kN'"
            )
        ),
        Call(static_jobs.survey),
        ONE_SOLVE,
    ),
    Feature(
        "influence",
        _frames(96, small=24),
        Command(lambda building, levels: f"influence {building} {levels} -o out/training.xlsx"),
        Call(static_jobs.training_set),
        ONE_SOLVE,
    ),
    Feature(
        "identify",
        FRAMES,
        Command(lambda building, levels: f"identify {building} {levels} --json"),
        Call(static_jobs.identify),
        ONE_SOLVE,
    ),
    Feature(
        "identify by threshold",
        FRAMES,
        Command(lambda building, levels: f"identify {building} {levels} --json --method threshold"),
        Call(partial(static_jobs.identify, method="threshold")),
        ONE_SOLVE,
    ),
    Feature(
        "identify many surveys",
        Sizes((2, 10, 100), "surveys"),
        Command(identify_campaign),
        Call(static_jobs.identify_many),
        Baseline("a call for each survey", Call(partial(static_jobs.identify_many, sample=5))),
    ),
    Feature("assess", FRAMES, Command(lambda building: f"assess {building}"), Call(static_jobs.assess), ONE_SOLVE),
    Feature(
        "assess a finding",
        FRAMES,
        Command(lambda building, levels: f"identify {building} {levels}"),
        Call(static_jobs.assess_finding),
        ONE_SOLVE,
    ),
    Feature(
        "assess a lost column",
        FRAMES,
        Command(lambda building: f"assess {building} --lose {FIRST_COLUMN}"),
        Call(partial(static_jobs.assess, lose=(FIRST_COLUMN,))),
        ONE_SOLVE,
    ),
    Feature(
        "rank columns",
        _frames(96, small=24),
        Command(lambda building: f"assess {building} --rank-columns"),
        Call(static_jobs.rank_columns),
        ONE_SOLVE,
    ),
    Feature(
        "reports, PDF and workbook",
        FRAMES,
        Command(
            lambda building, levels: f"identify {building} {levels} --report out/report.pdf --report out/report.xlsx"
        ),
        Call(file_jobs.reports),
        ONE_FIGURE,
    ),
    Feature(
        "modes",
        FRAMES,
        Command(lambda shaken_frame: f"modes {shaken_frame}"),
        Call(dynamic_jobs.modes),
        Baseline("OpenSeesPy", Fastest(opensees_jobs.modes, opensees_jobs.mode_solvers)),
    ),
    Feature(
        "simulate a beam",
        SAMPLES,
        Command(lambda beam, beam_forces: f"simulate {beam} {beam_forces} -o out/record.csv"),
        Call(dynamic_jobs.step_beam),
        Baseline("OpenSeesPy", Fastest(opensees_jobs.step_beam, opensees_jobs.beam_solvers)),
    ),
    Feature(
        f"simulate a frame, {FRAME_STEPS:,} steps",
        FRAMES,
        Command(
            lambda shaken_frame, frame_forces: (
                f"simulate {shaken_frame} {frame_forces} -o out/record.csv --method direct"
            )
        ),
        Call(partial(dynamic_jobs.step_frame, steps=FRAME_STEPS, mass="lumped")),
        Baseline(
            "OpenSeesPy",
            Fastest(partial(opensees_jobs.step_frame, steps=FRAME_STEPS, mass="lumped"), opensees_jobs.frame_solvers),
        ),
    ),
    Feature(
        "read a record",
        SAMPLES,
        Command(lambda beam, logged_run: f"simulate {beam} {logged_run} -o out/record.csv --duration 0.01"),
        Call(dynamic_jobs.read_record),
        Baseline("numpy's loadtxt", Call(baselines.load_text)),
    ),
    Feature(
        "write a record",
        SAMPLES,
        None,
        Call(dynamic_jobs.write_record),
        Baseline("numpy's savetxt", Call(baselines.save_text)),
    ),
    Feature(
        "train",
        Sizes((2, 10, 100), "steps"),
        Command(lambda beam, size: f"train {beam} --family random --steps {size} --device cpu -o out/net.safetensors"),
        Call(dynamic_jobs.train),
        Baseline("bare torch LSTM steps", Call(baselines.lstm_steps)),
    ),
    Feature(
        "recover classically",
        SAMPLES,
        Command(lambda beam, record: f"recover {beam} {record} -o out/forces"),
        Call(dynamic_jobs.recover_classically),
        TRANSFORM,
    ),
    Feature(
        "recover by network",
        SAMPLES,
        Command(lambda network, record: f"recover {network} {record} -o out/forces --method network"),
        Call(dynamic_jobs.recover_by_network),
        TRANSFORM,
    ),
)
