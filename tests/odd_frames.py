"""Random frames for the safety checks, and other ways of describing a frame."""

import math
from dataclasses import replace

import numpy as np
from checked_frames import force, frame, uniform

SECTIONS = ("IPE240", "HEA200", "UPN200", "L100x100x10", "RHS200x100x6", "CHS168.3x6")


def random_frame(seed, backward=False):
    """Two storeys and a cantilever, in a plane or in space, with every kind of section and joint."""
    rng, plane = np.random.default_rng(seed), seed % 2
    corners = [(0, 0), (6, 0)] + [(6, 5), (0, 5)] * (not plane)
    nodes = {f"{i}{k}": [x, y, 3.5 * k] for i, (x, y) in enumerate(corners) for k in range(3)} | {"tip": [8, 0, 3.5]}
    rows = {f"C{i}": {"nodes": [f"{i}0", f"{i}1", f"{i}2"], "section": "HEB200"} for i in range(len(corners))}
    loads = [force("02", rng.normal(0, 10), "x"), force("12", -rng.uniform(0, 200))]
    for i in range(1 if plane else 4):
        for k in (1, 2):
            row = {"nodes": [f"{i}{k}", f"{(i + 1) % len(corners)}{k}"], "section": rng.choice(SECTIONS)}
            joint = [{}, {"release": ["ry"]}, {"spring": {"ry": 3e3}}, {"offset": [0.15 * (i == 0), 0, 0]}][
                rng.integers(4)
            ]
            rows[f"B{i}{k}"] = row | {f"{key}_{'end' if backward else 'start'}": value for key, value in joint.items()}
            loads.append(uniform(f"B{i}{k}", -rng.uniform(0, 6)))
    rows |= {"arm": {"nodes": ["11", "tip"]}, "brace": {"nodes": ["00", "11"], "type": "truss", "section": "CHS76.1x4"}}
    for row in rows.values():
        row["nodes"] = row["nodes"][:: -1 if backward else 1]
        if backward and row.get("section") in ("UPN200", "L100x100x10"):
            row["nodes"] = row["nodes"][::-1]  # these would face the other way
            row |= {key.replace("end", "start"): row.pop(key) for key in list(row) if key.endswith("_end")}
        if plane:
            row |= {key: value[::2] for key, value in row.items() if key.startswith("offset")}
    nodes = {name: place[:: 2 if plane else 1] for name, place in nodes.items()}
    supports = {f"{i}0": "fixed" for i in range(len(corners))}
    code = {"code": "AISC 360"} if seed % 3 == 0 else {}
    return frame(nodes, rows, supports, [*loads, force("tip", -5)], self_weight=True, checks=code)


def moved(model):
    """To site coordinates."""
    by = np.array([4_512_345.678, 5_412_345.678 * (not model.plane), 1_234.5])
    return replace(model, nodes={name: tuple((by + place).tolist()) for name, place in model.nodes.items()})


def renumbered(model, rng):
    def shuffled(table):
        return {name: table[name] for name in rng.permutation(list(table)).tolist()}

    return replace(model, nodes=shuffled(model.nodes), members=shuffled(model.members), loads=model.loads[::-1])


def turned(model, angle):
    """About Z, with its loads. Its supports must be the same every way."""
    cos, sin = math.cos(angle), math.sin(angle)

    def turn(vector):
        x, y, z = vector
        return cos * x - sin * y, sin * x + cos * y, z

    def member(own):
        run = np.subtract(model.nodes[own.nodes[-1]], model.nodes[own.nodes[0]])
        ends = {key: replace(end, offset=turn(end.offset)) for key, end in (("start", own.start), ("end", own.end))}
        return replace(own, roll=own.roll + (0 if run[:2].any() else angle * np.sign(run[2])), **ends)

    loads = [load for load in model.loads if load.direction == "z"]
    for load in (load for load in model.loads if load.direction == "x"):
        loads += [load.scaled(cos), replace(load.scaled(sin), direction="y")]
    nodes = {name: turn(place) for name, place in model.nodes.items()}
    return replace(model, nodes=nodes, members={n: member(m) for n, m in model.members.items()}, loads=tuple(loads))


def tangle(seed):
    """Members strung at random between a few points, with any joints, supports, restraints and loads."""
    rng = np.random.default_rng(seed)

    def any_of(*options):
        return options[rng.integers(len(options))]

    plane, count = any_of(True, False), rng.integers(2, 7)
    cells = rng.choice(9 if plane else 27, count, replace=False).tolist()
    places = [[3.0 * (c % 3), *[2.5 * (c // 9)] * (not plane), 2.0 * (c // 3 % 3)] for c in cells]
    nodes = dict(zip("ABCDEF", places, strict=False))
    names = list(nodes)
    pairs = {any_of(*names[:i]) + name for i, name in enumerate(names) if i for _ in range(2)}
    joints = [{}] * 5 + [{"type": "truss"}, {"release_start": ["ry"]}, {"spring_end": {"ry": 500.0}}, {"roll": 90}]
    members = {pair: {"nodes": pair, "section": any_of(*SECTIONS)} | any_of(*joints) for pair in sorted(pairs)}
    holds = ["fixed", "pinned", "roller", {"uz": 10.0}, {"ux": 1e5}, {"ry": "fixed"}]
    supports = {"A": "fixed"} | {name: any_of(*holds) for name in names[1:] if rng.random() < 0.4}
    size = 10 ** rng.uniform(-2, 2.5)
    loads = [force(any_of(*names), -10 * size, any_of("x", "z")), uniform(any_of(*members), -size)]
    loads.append({"kind": "settlement", "node": "A", "direction": "z", "value": -0.01})
    held = any_of({}, {"lateral": "ends"}, {"lateral": "joints"}, {"spacing": 1.0}, {"length_z": 2.0}, {"span": 5.0})
    tables = {"restraints": {any_of(*members): held}, "checks": any_of({}, {"code": "AISC 360"}, {"added_limit": 360})}
    return frame(nodes, members, supports, loads[: rng.integers(1, 4)], self_weight=any_of(True, False), **tables)
