"""An import may replace an earlier import's model, but not once someone has worked on it."""

import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from femload.errors import InputError
from femload.io.excel import is_workbook
from femload.io.files import replacing
from femload.io.models import write_document
from femload.io.schema.document import Document
from femload.io.toml import toml_text

_LONGEST = 100_000  # bytes of a workbook's properties


def write_imported(document: Document, path: Path, overwrite: bool) -> None:
    if not overwrite and path.is_file() and path.stat().st_size and not _untouched(path, document.get("title")):
        raise InputError(
            f"{path}: this is not as an import left it, and work would be lost; "
            "choose another name, or add --overwrite to replace it"
        )
    if is_workbook(path):
        write_document(document, path)
        return
    text = toml_text(document).encode()
    with replacing(path) as scratch:
        scratch.write_bytes(text + _seal(text))


def _seal(text: bytes) -> bytes:
    return b"\n# Imported (%08x). Until this file is changed, femload import may replace it.\n" % zlib.crc32(text)


def _untouched(path: Path, title: object) -> bool:
    if not is_workbook(path):
        text = path.read_bytes()
        body = text[: -len(_seal(b""))]
        return text == body + _seal(body)
    try:
        with ZipFile(path) as archive, archive.open("docProps/core.xml") as core:
            stated = {item.tag.rpartition("}")[2]: item.text for item in fromstring(core.read(_LONGEST))}
            ours = b">12.0000<" in archive.read("docProps/app.xml")
    except (BadZipFile, KeyError, ParseError, zlib.error):
        return False
    # A program that saves a workbook changes the time of its last change, and names itself and its version.
    never_saved = ours and stated.get("created") == stated.get("modified")
    return never_saved and (stated.get("title"), stated.get("category")) == (title, "femload model")
