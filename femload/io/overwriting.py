"""An import or a conversion may replace its own earlier model, but not once someone has worked on it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from femload.errors import InputError
from femload.io.excel import is_workbook, outline
from femload.io.tables import read_sheets
from femload.io.toml import is_sealed, toml_text, write_toml
from femload.io.workbook.readings import BANNER, Rows, own_rows, reading_rows


def write_derived(
    command: str, document: Mapping[str, Any], path: Path, overwrite: bool, rows: Rows, simulated: bool = False
) -> None:
    """Write a model that `command` made from another file, with any `rows` of readings."""
    workbook = is_workbook(path)
    if not (
        overwrite
        or not (path.is_file() and path.stat().st_size)
        or (_untouched_workbook(path, command, rows) if workbook else _untouched_text(path, command, document))
    ):
        raise InputError(
            f"{path}: this is not as {command} left it, and work would be lost; "
            "choose another name, or add --overwrite to replace it"
        )
    if workbook:
        from femload.io.workbook.writing import write_workbook

        write_workbook(document, path, rows or reading_rows(None, document), simulated, command)
    else:
        write_toml(document, path, [[BANNER]] * simulated + rows if rows else [], command)


def holds_other_readings(path: Path, rows: Rows) -> bool:
    with suppress(InputError):
        for sheet in read_sheets(path, "Readings"):
            if sheet.name.lower() == "readings" or not sheet.origin.sheet:
                return own_rows(sheet) not in ([], rows)
    return False


def _untouched_text(path: Path, command: str, document: Mapping[str, Any]) -> bool:
    text = path.read_text("utf-8", errors="replace")
    return is_sealed(text, command) or text == toml_text(document)


def _untouched_workbook(path: Path, command: str, rows: Rows) -> bool:
    """A program that saves a workbook changes the time of its last change, and gives its own version."""
    sheets, stated = outline(path)
    if not (stated and stated.app_version == "12.0000" and stated.created == stated.modified):
        return False
    if stated.category:
        return stated.category == command
    return {"Start", "Catalogue"} <= set(sheets) and not holds_other_readings(path, rows)  # from femload 0.1
