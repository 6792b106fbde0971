"""Surveys written in the plain form."""

import re
from pathlib import Path

from femload.io.files import PathLike
from femload.io.surveys.layout import SHEET
from femload.io.surveys.movements import label
from femload.io.tables import read_sheets, write_table
from femload.io.workbook.readings import reading_rows
from femload.model.survey import Survey


def write_survey(survey: Survey, path: PathLike) -> None:
    """Write one reading a row, in metric units: as CSV or, for a .xlsx name, a workbook."""
    header, *rows = reading_rows(survey, {})
    records = [dict(zip(header, row, strict=True)) for row in rows]
    for record, gauge in zip(records, survey.gauges, strict=True):
        if gauge.node is None and gauge.member is None:
            record["node"] = "benchmark"
        if (gauge.quantity, survey.positive) == ("uz", "down"):
            record["quantity"] = "up"  # read again with its model, "uz" would have its sign changed a second time
    dated = {"date": label(survey.date)} if survey.date else {}
    write_table(path, [[*header, *dated], *([*record.values(), *dated.values()] for record in records)], SHEET)


def holds_simulated(path: Path) -> bool:
    """Whether a file is as `femload survey` left it: its own names, and more digits than an instrument gives."""
    sheets = read_sheets(path)
    table = sheets[0].table(["point", "value"])
    point, value = table.index("point"), table.index("value")
    numbers = [row[value].number for row in table.rows]
    named = all(re.fullmatch(r"SIM\d+", row[point].text) for row in table.rows)
    # One number in a million is that round by chance.
    return len(sheets) == 1 and named and sum(number == round(number, 6) for number in numbers) < len(numbers) / 100
