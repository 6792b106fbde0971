"""The values in an Excel workbook, read within limits on its size."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from femload.errors import InputError
from femload.io.cells import Unreadable
from femload.io.files import readable
from femload.io.headers import fold

if TYPE_CHECKING:
    from python_calamine import WorkbookProperties

MAX_CELLS = 12_000_000
MAX_UNPACKED_BYTES = 500_000_000
_MAX_PACKING = 200  # real workbooks unpack to some 20 times their size
_LAST_ROW = 1_048_576
_UNCALCULATED = Unreadable("this formula has no saved result; open the workbook in a spreadsheet program and save it")
_COLUMN, _ROW = re.compile(rb'<c r="([A-Z]+)'), re.compile(rb'<c r="[A-Z]+(\d+)')
_NOT_PLAIN = (
    re.compile(rb'<c(?! r="[A-Z]{1,3}[1-9]\d{0,6}")[\s/>]'),
    re.compile(rb":(?:c|sheetData)[\s/>]"),
    re.compile(rb' t="s"><v>(?!\d{1,9}<)'),  # damaged: calamine would give the workbook's first text
    re.compile(rb"<f(?=[\s/>])(?![^>]*(?:/>|>[^<]*</f>)<v>[^<])"),
)
Contents = dict[str, list[tuple[int, list[object]]]]  # by sheet: each row's number and values


def is_workbook(path: Path) -> bool:
    if path.suffix.lower() in (".xls", ".ods", ".xlsb", ".numbers"):
        raise InputError(f"{path}: femload does not read {path.suffix} files; save it as .xlsx or .csv")
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_contents(path: Path, only: str | None = None) -> Contents:
    """Every sheet, or `only` the one of that name if there is one. Formulas give their saved results.

    calamine is ten times quicker than openpyxl, but holds each sheet as a full rectangle, and shows a formula that
    has no saved result as a blank. It gets the workbooks where neither matters, which is nearly all.
    """
    with _refusing_damage(path):
        if _is_plain(readable(path), zlib.crc32(path.read_bytes())):
            return _load_plain(path, only)
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists that openpyxl drops
            contents, formulas = _load(path, only, results=False, formulas=set())
            return _load(path, only, results=True, formulas=formulas)[0] if formulas else contents


def outline(path: Path) -> tuple[list[str], "WorkbookProperties | None"]:
    """The names of a workbook's sheets, and its properties. What cannot be opened as a workbook has neither."""
    from python_calamine import CalamineWorkbook

    with suppress(InputError), _refusing_damage(path), path.open("rb") as file:
        with zipfile.ZipFile(file) as archive:
            _check_size(path, archive)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            return book.sheet_names, book.workbook_properties
    return [], None


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a damaged workbook raises whatever its zip or XML parser does, or a Rust panic
        raise InputError(
            f"{path}: this is not a whole .xlsx workbook; check that it is the right file and has no password, "
            "and save it again"
        ) from error


@lru_cache(maxsize=8)
def _is_plain(path: Path, _checksum: int) -> bool:
    """Whether each cell states its place, each formula its result, and the sheets' rectangles are small enough."""
    with zipfile.ZipFile(path) as archive:
        _check_size(path, archive)
        cells = 0
        for part in archive.infolist():
            xml = archive.read(part)
            if part.filename.lower().endswith(".xml") and b"\0" in xml[:8]:  # in UTF-16, which no search here sees
                return False
            if b"sheetData" in xml:
                if any(pattern.search(xml) for pattern in _NOT_PLAIN):
                    return False
                last = max(set(_COLUMN.findall(xml)), key=lambda letters: (len(letters), letters), default=b"")
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
                cells += width * max(map(int, set(_ROW.findall(xml))), default=0)
    return cells <= MAX_CELLS


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    size = sum(part.file_size for part in archive.infolist())
    limit = min(MAX_UNPACKED_BYTES, 10_000_000 + _MAX_PACKING * path.stat().st_size)
    if size > limit:
        raise InputError(
            f"{path}: it unpacks to {size / 1e6:,.0f} MB, past the limit of {limit / 1e6:,.0f} MB; "
            "copy the table into a new workbook, or save it as CSV"
        )


def _chosen(names: list[str], only: str | None) -> list[str]:
    return [name for name in names if only and fold(name) == fold(only)] or names


def _error(shown: object) -> Unreadable:
    return Unreadable(f"this cell shows {shown}; mend its formula")


def _load_plain(path: Path, only: str | None) -> Contents:
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

    tidied: dict[type, Callable[[Any], object]] = {
        float: lambda number: int(number) if number.is_integer() and abs(number) < 1e16 else number,
        datetime.date: lambda day: datetime.datetime.combine(day, datetime.time()),
        CellError: lambda error: _error(error.value),
    }
    contents: Contents = {}
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for name in _chosen([each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet], only):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = contents[name] = []
            for number, row in enumerate(sheet.to_python(False, preserve_errors=True, empty_as_none=True), 1):
                if (filled := len(row) - row.count(None)) > 0:
                    values = row[:filled] if None not in row[:filled] else row
                    rows.append((number, [tidied[type(v)](v) if type(v) in tidied else v for v in values]))
    return contents


def _load(path: Path, only: str | None, results: bool, formulas: set[Any]) -> tuple[Contents, set[Any]]:
    from openpyxl import load_workbook

    contents: Contents = {}
    cells = 0
    with path.open("rb") as file:
        book: Any = load_workbook(file, read_only=True, data_only=results, keep_links=False)
        for name in _chosen([sheet.title for sheet in book.worksheets], only):
            book[name].reset_dimensions()  # the stored size is often stale
            rows = contents[name] = []
            for number, row in enumerate(book[name].iter_rows(), 1):
                cells += len(row)
                if cells > MAX_CELLS or number > _LAST_ROW:
                    raise InputError(f"{path}: this is past the limit of {MAX_CELLS:,} cells; delete unused ones")
                values: list[object] = [cell.value for cell in row]
                for column, cell in enumerate(row):
                    if cell.data_type == "f":
                        formulas.add((name, number, column))
                    elif cell.data_type == "e":
                        values[column] = _error(cell.value)
                    elif cell.value is None and cell.data_type == "n" and (name, number, column) in formulas:
                        values[column] = _UNCALCULATED
                if values:
                    rows.append((number, values))
    return contents, formulas
