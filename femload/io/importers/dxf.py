"""Centre lines in a DXF drawing."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from femload.errors import InputError
from femload.fem.arrays import Floats
from femload.io.importers.cleanup import distinct
from femload.io.importers.draft import Draft, Log, Options, matches, require_matches
from femload.io.importers.drawn import drawn_draft
from femload.model.validation import MAX_MEMBERS
from femload.phrases import counted, listing

_CURVES = {"ARC", "ELLIPSE", "SPLINE", "HELIX"}
_SURFACES = {"3DFACE", "MESH", "POLYLINE", "3DSOLID", "BODY", "REGION", "SURFACE", "PLANESURFACE", "EXTRUDEDSURFACE"}
_SURFACES |= {"LOFTEDSURFACE", "REVOLVEDSURFACE", "SWEPTSURFACE"}
_HEADER_UNITS = {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m"}
_DEEPEST = 20
_MOST_PARTS = 5 * MAX_MEMBERS
_SYMBOL_BELOW = 0.2  # of the typical member's length
_LINES = "lines"


@dataclass
class _Parts:
    """What a block or the model space holds, as segments by kind and layer. A circle's segment is a diameter."""

    segments: dict[tuple[str, str], list[Any]] = field(default_factory=lambda: defaultdict(list))
    inserts: list[Any] = field(default_factory=list)
    others: Counter[str] = field(default_factory=Counter)


def read_dxf(path: Path, options: Options) -> Draft:
    from ezdxf.lldxf.const import DXFError

    drawing, log = _open(path), Log()
    try:
        hidden = {layer.dxf.name.casefold() for layer in drawing.layers if layer.is_off() or layer.is_frozen()}
        loose = _sort(drawing.modelspace())
        found = {key: np.array(segments, float) for key, segments in loose.segments.items()}
        marks = _add_blocks(found, loose.inserts, _Blocks(drawing), hidden, options, log)
    except (DXFError, ArithmeticError, AttributeError, KeyError, TypeError) as error:  # ezdxf loads these unchecked
        raise InputError(
            "something in it lacks a name, a point or a plane; audit the drawing in its CAD program, and save it again"
        ) from error
    typical = _typical_line(found)
    require_matches("--skip", options.skip, {layer for _, layer in found} | {i.dxf.layer for i in loose.inserts})
    asked = [name for name in (*options.sections, *options.supports) if name != "*"]
    lines: dict[str, Floats] = {}
    for (kind, layer), segments in found.items():
        if matches(layer, options.skip) or (layer.casefold() in hidden and not matches(layer, asked)):
            why = "skipped" if matches(layer, options.skip) else "off or frozen (name it in --section to take it)"
            log.left_out.append(f"the {kind} on layer {layer}, which is {why}")
        elif kind == "points" or (kind == _LINES and matches(layer, options.supports)):
            marks[layer].append(segments.reshape(-1, 3))
        elif kind == _LINES:
            lines[layer] = segments
        elif matches(layer, options.supports) or (kind == "circles" and _typical([segments]) < _SYMBOL_BELOW * typical):
            if kind == "circles":
                marks[layer].append(segments.mean(axis=1))
            loose.others[kind.removesuffix("s")] += len(segments)
        else:
            for _ in segments:
                log.cannot("slabs" if kind == "surfaces" else "arcs", kind, f"on layer {layer}")
    if loose.others:
        log.left_out.append("annotation: " + listing(f"{count:,} {kind}" for kind, count in loose.others.items()))
    ends = np.vstack([np.zeros((0, 3)), *(segments.reshape(-1, 3) for segments in lines.values())])
    places = counted(len(distinct(ends)[0]), "distinct end point")
    log.read.append(f"{counted(len(ends) // 2, 'line')} with {places}, on layers {listing(lines, 20)}")
    groups = [layer for layer, segments in lines.items() for _ in range(len(segments))]
    marked = {name: np.vstack(places) for name, places in marks.items()}
    hint = _HEADER_UNITS.get(drawing.header.get("$INSUNITS", 0), "")
    points = np.vstack([ends, *marked.values()])
    draft = drawn_draft(points, np.arange(len(ends)).reshape(-1, 2), groups, options, log, hint)
    bounds = np.cumsum([len(ends), *map(len, marked.values())]).tolist()
    draft.marks = {name: list(range(*bound)) for name, bound in zip(marked, pairwise(bounds), strict=True)}
    return draft


def _open(path: Path) -> Any:
    from ezdxf.filemanagement import readfile

    logging.getLogger("ezdxf").addHandler(logging.NullHandler())
    try:
        return readfile(path)
    except Exception as error:  # a damaged drawing raises whatever the parser meets first
        raise InputError(
            "this is not a whole DXF drawing; check that it is the right file, and save it as DXF again"
        ) from error


def _sort(entities: Iterable[Any]) -> _Parts:
    parts = _Parts()
    for entity in entities:
        kind, dxf = entity.dxftype(), entity.dxf
        if kind == "LINE":
            parts.segments[_LINES, dxf.layer].append((dxf.start.xyz, dxf.end.xyz))
        elif kind == "LWPOLYLINE" or (kind == "POLYLINE" and (entity.is_2d_polyline or entity.is_3d_polyline)):
            for piece, segment in _polyline(entity):
                parts.segments[piece, dxf.layer].append(segment)
        elif kind == "POINT":
            parts.segments["points", dxf.layer].append((dxf.location.xyz,) * 2)
        elif kind == "CIRCLE":
            parts.segments["circles", dxf.layer].append([vertex.xyz for vertex in entity.vertices([0, 180])])
        elif kind in _CURVES or kind in _SURFACES:
            parts.segments["curves" if kind in _CURVES else "surfaces", dxf.layer].append(np.zeros((2, 3)))
        elif kind == "INSERT":
            parts.inserts.append(entity)
        else:
            parts.others[kind] += 1
    return parts


def _polyline(entity: Any) -> Iterable[tuple[str, Any]]:
    if entity.dxftype() == "LWPOLYLINE":
        places, curved = list(entity.vertices_in_wcs()), [bulge for (bulge,) in entity.get_points("b")]
    else:
        smoothed = entity.dxf.flags & (entity.CURVE_FIT_VERTICES_ADDED | entity.SPLINE_FIT_VERTICES_ADDED)
        places, curved = list(entity.points_in_wcs()), [smoothed or vertex.dxf.bulge for vertex in entity.vertices]
    for (start, end), bulge in zip(pairwise(places + places[: entity.is_closed]), curved, strict=False):
        yield "curves" if bulge else _LINES, (start.xyz, end.xyz)


Found = dict[tuple[str, str], Floats]


class _Blocks:
    """Expands each block once, however often it is inserted."""

    def __init__(self, drawing: Any) -> None:
        self.drawing, self.made = drawing, 0
        self.contents: dict[str, Found] = {}

    def placed(self, inserts: Iterable[Any], depth: int = 0) -> Found:
        copies = []
        for insert in inserts:
            contents = self._contents(insert.dxf.name, depth)
            self.made += insert.mcount * (1 + sum(map(len, contents.values())))
            if self.made > _MOST_PARTS:
                raise InputError(f"its blocks expand to over {_MOST_PARTS:,} parts; save the frame's lines alone")
            for copy in insert.multi_insert() if insert.mcount > 1 else [insert]:
                matrix = np.array(list(copy.matrix44().rows()))
                for (kind, layer), segments in contents.items():
                    own = insert.dxf.layer if layer == "0" else layer
                    copies.append({(kind, own): segments @ matrix[:3, :3] + matrix[3, :3]})
        return _combined(copies)

    def _contents(self, name: str, depth: int) -> Found:
        if depth > _DEEPEST:
            raise InputError(f"block {name} holds itself, or is nested over {_DEEPEST} deep; explode it")
        if name not in self.contents:
            block = self.drawing.blocks.get(name)
            if block is None or block.block.is_xref:
                raise InputError(f"block {name} is not defined in this file; bind it or detach it, and save again")
            parts = _sort(block)
            own = {key: np.array(segments, float) for key, segments in parts.segments.items()}
            self.contents[name] = _combined([own, self.placed(parts.inserts, depth + 1)])
        return self.contents[name]


def _add_blocks(
    found: Found, inserts: list[Any], blocks: _Blocks, hidden: set[str], options: Options, log: Log
) -> dict[str, list[Floats]]:
    """Adds the blocks that hold members, and gives the places where the others are inserted."""
    by_name = defaultdict(list)
    for insert in inserts:
        if not matches(insert.dxf.layer, options.skip) and insert.dxf.layer.casefold() not in hidden:
            by_name[insert.dxf.name].append(insert)
    require_matches("--block", options.blocks, by_name)
    typical, has_lines, marks = _typical_line(found), any(kind == _LINES for kind, _ in found), defaultdict(list)
    taken, symbols = {}, []
    for name, own in by_name.items():
        contents = blocks.placed(own)
        lines = [
            part for (kind, layer), part in contents.items() if kind == _LINES and not matches(layer, options.skip)
        ]
        supporting = matches(name, options.supports)
        if matches(name, options.blocks) or not (supporting or has_lines):
            taken[name] = contents
        elif supporting or not lines or _typical(lines) < _SYMBOL_BELOW * typical:
            for insert in own:
                for group in (name, *[insert.dxf.layer] * bool(matches(insert.dxf.layer, options.supports))):
                    marks[group].append(np.array([insert.ocs().to_wcs(insert.dxf.insert).xyz]))
            symbols += [name] * len(own)
        else:
            log.cannot("blocks", "blocks with lines as long as members", name)
    if taken:
        found |= _combined([found, *taken.values()])
        log.read.append(f"the lines in blocks {listing(taken)}")
    if symbols:
        log.left_out.append(
            f"{counted(len(symbols), 'symbol')} (--block NAME takes one as members): {listing(symbols)}"
        )
    return marks


def _combined(parts: Iterable[Found]) -> Found:
    pieces = defaultdict(list)
    for part in parts:
        for key, segments in part.items():
            pieces[key].append(segments)
    return {key: np.vstack(segments) for key, segments in pieces.items()}


def _typical_line(found: Found) -> float:
    lines = [segments for (kind, _), segments in found.items() if kind == _LINES]
    return _typical(lines) if lines else 0.0


def _typical(parts: list[Floats]) -> float:
    return float(np.median(np.linalg.norm(np.diff(np.vstack(parts), axis=1), axis=2)))
