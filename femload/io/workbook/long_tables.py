"""The rows of long tables, added to a finished workbook as XML: XlsxWriter takes several times as long."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter.utility import xl_col_to_name

_SPECIAL = re.compile(r"[&<>\r]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;", "_": "_x005F_"}
_STYLED = re.compile(r'<col min="(\d+)" max="(\d+)"[^>]* style="(\d+)"')
Columns = Mapping[int, Sequence[object]]  # by position from 0: texts, numbers and blanks


def with_rows(workbook: BytesIO, tables: Mapping[int, Columns], first_row: int) -> bytes:
    """The workbook with each table below what its sheet already holds. Sheets are numbered from 1."""
    parts = {f"xl/worksheets/sheet{number}.xml": columns for number, columns in tables.items() if columns}
    result = BytesIO()
    with ZipFile(workbook) as source, ZipFile(result, "w", ZIP_DEFLATED, compresslevel=2) as target:
        for name in source.namelist():
            target.writestr(
                name, _extended(source.read(name), parts[name], first_row) if name in parts else source.read(name)
            )
    return result.getvalue()


def _extended(sheet: bytes, columns: Columns, first_row: int) -> str:
    """Each cell takes the format of its column."""
    above, below = sheet.decode("utf-8").split("</sheetData>")
    styles = {i: style for first, last, style in _STYLED.findall(above) for i in range(int(first) - 1, int(last))}
    numbers = [*map(str, range(first_row, first_row + max(map(len, columns.values()))))]
    cells = zip(*(_cells(i, styles[i], contents, numbers) for i, contents in columns.items()), strict=True)
    rows = "".join(f'<row r="{number}">{"".join(row)}</row>' for number, row in zip(numbers, cells, strict=True))
    above = re.sub(r'(<dimension ref="\w+:[A-Z]+)\d+', rf"\g<1>{numbers[-1]}", above, count=1)
    return f"{above}{rows}</sheetData>{below}"


def _cells(position: int, style: str, contents: Sequence[object], numbers: Sequence[str]) -> Iterator[str]:
    @cache
    def rest(content: object) -> str:
        if not isinstance(content, str):
            return f'" s="{style}"><v>{content}</v></c>'
        text = _SPECIAL.sub(lambda match: _ESCAPES[match[0]], content.replace("\r\n", "\n"))
        spaced = ' xml:space="preserve"' * (text != text.strip() or "\n" in text)
        return f'" s="{style}" t="inlineStr"><is><t{spaced}>{text}</t></is></c>'

    letter = xl_col_to_name(position)
    for number, content in zip(numbers, contents, strict=True):
        yield "" if content is None or content == "" else f'<c r="{letter}{number}{rest(content)}'
