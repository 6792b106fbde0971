"""Users' text in any script. No letter turns into a box or vanishes.

DejaVu Sans has Latin, Greek, Cyrillic, Hebrew and Arabic. Any other letter comes from a font on this computer; where
there is none, it is spelled out as its code point.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any
from weakref import WeakSet

import matplotlib
from matplotlib import font_manager
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
# The scripts of South and South-East Asia reorder and fuse their letters, which reportlab cannot do by itself.
_SHAPED = re.compile("[\u0700-\u074f\u0900-\u0dff\u0f00-\u109f\u1780-\u18af]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\u0750-\u07ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = "\u200e"
_PLACEHOLDERS = re.compile("last ?resort|blank", re.IGNORECASE)  # fonts that have a box for every letter
_spelled_in: WeakSet[Any] = WeakSet()  # documents


class _Font(TTFont):
    """reportlab measures and encodes every string through its font, so paragraphs, cells and figures all come here."""

    def __init__(self, name: str) -> None:
        super().__init__(name, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"))
        self._width = lru_cache(maxsize=8192)(self._unit_width)

    def stringWidth(self, text: Any, size: float, encoding: str = "utf8") -> float:
        return size * self._width(text)

    def splitString(self, text: Any, doc: Any, encoding: str = "utf-8") -> list[Any]:
        if "<U+" in settable(text):
            _spelled_in.add(doc)
        runs = self._runs(text)
        return [((font, subset), part) for font, run in runs for subset, part in TTFont.splitString(font, run, doc)]

    def getSubsetInternalName(self, subset: Any, doc: Any) -> str:
        font, number = subset if isinstance(subset, tuple) else (self, subset)
        return TTFont.getSubsetInternalName(font, number, doc)

    def _unit_width(self, text: str) -> float:
        return sum(TTFont.stringWidth(font, run, 1.0) for font, run in self._runs(text))

    def _runs(self, line: str) -> list[tuple[TTFont, str]]:
        if line.isascii() and line.isprintable():
            return [(self, line)]
        letters = settable(_as_seen(unicodedata.normalize("NFC", line)))
        runs = groupby(letters, lambda letter: self if _has(self, letter) else _source(letter))
        return [(font or self, "".join(run)) for font, run in runs]


@cache
def register_fonts() -> None:
    for name in (REGULAR, BOLD):
        pdfmetrics.registerFont(_Font(name))
    pdfmetrics.registerFontFamily(REGULAR, REGULAR, BOLD, REGULAR, BOLD)


def settable(text: str) -> str:
    """With any letter that no font has spelled out."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(letter if letter == "\n" or _source(letter) else f"<U+{ord(letter):04X}>" for letter in text)


def shortened(text: str, length: int) -> str:
    """Settable, on one line, and cut to this many letters."""
    text = settable(" ".join(text.split())[: length + 1])
    return text if len(text) <= length else f"{re.sub(r'<(U[+0-9A-F]*)?$', '', text[: length - 1])}…"


def spelled_out(page: Canvas) -> bool:
    """Whether this PDF has needed that so far."""
    return page._doc in _spelled_in  # type: ignore[attr-defined]


def families(text: str) -> list[str]:
    """The fonts that matplotlib needs for a settable text."""
    others = () if text.isascii() else filter(None, map(_source, text))
    return list(dict.fromkeys(["DejaVu Sans", *(font.fontName for font in others if font.fontName != REGULAR)]))


def _has(font: TTFont, letter: str) -> bool:
    return bool(font.face.charToGlyph.get(ord(letter)))


@cache
def _source(letter: str) -> TTFont | None:
    if _SHAPED.match(letter) or unicodedata.category(letter) in ("Cc", "Cs", "Co"):
        return None
    register_fonts()
    if isinstance(usual := pdfmetrics.getFont(REGULAR), TTFont) and _has(usual, letter):
        return usual
    fonts = (_embeddable(path, name) for path, name, letters in _installed() if ord(letter) in letters)
    return next((font for font in fonts if font and _has(font, letter)), None)


@cache
def _installed() -> list[tuple[str, str, frozenset[int]]]:
    """Each upright font's file, family and letters: the fullest first, so that a name is all in one style."""
    from matplotlib.ft2font import FT2Font

    found = []
    for path in sorted(font_manager.findSystemFonts()):
        try:
            face = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        if not _PLACEHOLDERS.search(face.family_name) and not re.search("Italic|Oblique|Bold", face.style_name):
            found.append((path, face.family_name, frozenset(face.get_charmap())))
    return sorted(found, key=lambda font: -len(font[2]))


@cache
def _embeddable(path: str, family: str) -> TTFont | None:
    """reportlab embeds TrueType outlines only, and only where the font's licence allows."""
    try:
        font = TTFont(family, path)
    except Exception:  # other people's fonts fail in every way
        return None
    font_manager.fontManager.addfont(path)  # it may be newer than matplotlib's list
    return font


def _as_seen(line: str) -> str:
    """From left to right, with Arabic letters joined. The sentences around users' text are English."""
    if not _RIGHT_TO_LEFT.search(line):
        return line
    from bidi import get_display

    # In 'on NAME, 3 m from A' the number is no part of the name, and must not change sides with it.
    marked = re.sub(r"(?=[,:;] \d| \(\d)", _LEFT_TO_RIGHT, _joiner()(line))
    return str(get_display(marked, base_dir="L")).replace(_LEFT_TO_RIGHT, "")


@cache
def _joiner() -> Callable[[str], str]:
    from arabic_reshaper import ArabicReshaper

    return ArabicReshaper({"delete_harakat": False}).reshape
