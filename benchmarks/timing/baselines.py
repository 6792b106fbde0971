"""The least that other libraries need for part of a job. Each is imported only in the process that times it."""

import json
import tomllib
from pathlib import Path

import numpy as np

import femload
from timing.jobs import OUT, Answer, Work

BATCH, INVERSES = 32, 3  # as in femload's training on a CPU
FFT_BLOCK = 8192  # samples
TORCH_STEPS = 10


def parse_toml(building: Path) -> Work:
    return lambda: tomllib.loads(building.read_text("utf-8"))


def write_cells(building: Path) -> Work:
    """The nodes, members and loads as bare rows."""
    from xlsxwriter import Workbook

    def work() -> None:
        model = tomllib.loads(building.read_text("utf-8"))
        tables = (
            [[name, *place] for name, place in model["nodes"].items()],
            [[name, *m["nodes"], m["section"], m["material"]] for name, m in model["members"].items()],
            [list(load.values()) for load in model["loads"]],
        )
        with Workbook(OUT / "cells.xlsx") as book:
            for rows in tables:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)

    return work


def read_cells(workbook: Path) -> Work:
    from openpyxl import load_workbook

    def work() -> None:
        book = load_workbook(workbook, read_only=True)
        for sheet in book:
            list(sheet.values)
        book.close()

    return work


def read_drawing(drawing: Path) -> Work:
    import ezdxf

    return lambda: Answer(len(ezdxf.readfile(drawing).modelspace()))


def draw_frame(plain_frame: Path) -> Work:
    """One figure of the members, as a PDF."""
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    frame = json.loads(plain_frame.read_bytes())
    seen = np.array(frame["nodes"]) @ [[0.8, 0.2], [-0.6, 0.3], [0.0, 0.9]]

    def work() -> None:
        figure = Figure()
        axes = figure.add_subplot()
        axes.add_collection(LineCollection([seen[[start - 1, end - 1]] for start, end, _ in frame["members"]]))
        axes.autoscale()
        figure.savefig(OUT / "frame.pdf")

    return work


def load_text(logged_run: Path) -> Work:
    return lambda: Answer(np.loadtxt(logged_run, delimiter=",", skiprows=1)[-100:, 1:].copy())


def save_text(response: Path) -> Work:
    values = np.load(response)
    table = np.column_stack([np.arange(len(values)), values])
    return lambda: np.savetxt(OUT / "record.csv", table, "%.7g", ",")


def short_time_transform(response: Path) -> Work:
    """Every channel to frequencies and back, in overlapping blocks: what one pass of any linear inverse needs."""
    from scipy.signal import istft, stft

    channels = np.load(response).T
    return lambda: istft(stft(channels, nperseg=min(FFT_BLOCK, channels.shape[1]))[2])


def lstm_steps(network: Path, size: int) -> Work:
    """Adam's steps on torch's own layers, of the network's shape, with one fixed batch."""
    import torch

    design = femload.read_network(network).design
    first = torch.nn.LSTM(INVERSES * design.frame, design.width, batch_first=True, bidirectional=True)
    second = torch.nn.LSTM(2 * design.width, design.width, batch_first=True)
    last = torch.nn.Linear(design.width, design.frame)
    features = torch.randn(BATCH, design.window // design.frame, INVERSES * design.frame)
    optimiser, taken = torch.optim.Adam(torch.nn.ModuleList([first, second, last]).parameters()), min(size, TORCH_STEPS)

    def work() -> Answer:
        for _ in range(taken):
            optimiser.zero_grad()
            last(second(first(features)[0])[0]).square().mean().backward()
            optimiser.step()
        return Answer(scale=size / taken, note=f"from {taken} steps" * (size > taken))

    return work
