"""Records written as tables, in SI."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from femload.dynamic.result import band_name
from femload.errors import InputError
from femload.io.excel import outline
from femload.io.files import PathLike, replacing
from femload.io.records.reading import READERS
from femload.io.records.source import Floats
from femload.io.tables import csv_line, write_table
from femload.io.units import SI
from femload.model.record import Record

MAX_WORKBOOK_VALUES = 1_000_000
_BLOCK_ROWS = 10_000
_LONGEST_HEADER = 100_000
_TIME, _MARKED, _SHEETS = "time [s]", "%.14e", {False: "Record", True: "Simulated record"}


def write_record(record: Record, path: PathLike) -> None:
    """Write `time [s]` and each channel with its unit, to nine digits: as CSV or, for a .xlsx name, a workbook.

    A simulated record is marked as one: its sheet is named so, or its first time is written with an exponent.
    """
    suffix = writable_suffix(path)
    channels = zip(record.channels, record.dimensions, strict=True)
    header = [_TIME, *(f"{name} [{SI[dimension]}]" if dimension else name for name, dimension in channels)]
    if suffix == ".xlsx":
        if record.values.size > MAX_WORKBOOK_VALUES:
            raise InputError(f"{path}: a workbook takes {MAX_WORKBOOK_VALUES:,} values at most; end the name in .csv")
        write_table(path, chain([header], *(block.tolist() for block in _blocks(record))), _SHEETS[record.simulated])
        return
    title, line = csv_line(header), "%.15g" + ",%.9g" * len(record.channels) + "\n"
    encoding = "utf-8" if title.isascii() else "utf-8-sig"
    with replacing(path) as scratch, scratch.open("w", encoding=encoding, newline="\n") as file:
        file.write(title)
        for number, block in enumerate(_blocks(record)):
            first = line.replace("%.15g", _MARKED) if record.simulated and not number else line
            file.write((first + line * (len(block) - 1)) % tuple(block.ravel().tolist()))


def writable_suffix(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) in READERS:
        raise InputError(f"{path}: femload does not write {suffix} files; end the name in .csv or .xlsx")
    return suffix


def holds_simulation(path: Path) -> bool:
    """Whether `write_record` wrote a simulated record here. A measured one may well have the same header."""
    if path.suffix.lower() == ".xlsx":
        return outline(path)[0] == [_SHEETS[True]]
    header, first = _first_rows(path)
    marked = [i for i, cell in enumerate(first) if re.fullmatch(r"-?\d\.\d{14}e[-+]\d+", cell)]
    return header[:1] == [_TIME] and marked == [0]


def holds_forces(path: Path) -> bool:
    """Whether a file is headed as recovered forces are: the time, each force, then each force's band."""
    row = _first_rows(path)[0]
    names = [cell.removesuffix(f" [{SI['force']}]") for cell in row[1:]]
    forces = names[: len(names) // 2]
    return bool(forces) and row[0] == _TIME and names == [*forces, *map(band_name, forces)]


def _first_rows(path: Path) -> list[list[str]]:
    """The first two of a text file."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = [file.readline(_LONGEST_HEADER).partition("\0")[0] for _ in range(2)]
    return [next(csv.reader([line.strip()]), []) for line in lines]


def _blocks(record: Record) -> Iterator[Floats]:
    time = record.time
    for first in range(0, len(time), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        yield np.column_stack([time[rows], record.values[rows]])
