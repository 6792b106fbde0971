"""The paper's beam: 5 m by 0.25 m by 0.05 m in ten elements, with a force on the third inner node and all nine read."""

from typing import Any

import femload

AREA, INERTIA, MODULUS, DENSITY = 0.25 * 0.05, 0.25 * 0.05**3 / 12, 210e9, 7800.0
DT, RAYLEIGH_HZ = 1e-4, (4.7, 117.6)
SENSORS = tuple(f"a{i}" for i in range(1, 10))
DOCUMENT: dict[str, Any] = {
    "units": {"length": "m", "force": "N"},
    "materials": {"steel": {"E": MODULUS, "nu": 0.31, "density": DENSITY}},
    "sections": {"bar": {"A": AREA, "Iy": INERTIA}},
    "nodes": {"A": [0, 0], "B": [5, 0]},
    "members": {"B1": {"nodes": ["A", "B"], "section": "bar", "material": "steel"}},
    "supports": {"A": "pinned", "B": "roller"},
    "sensors": {name: {"member": "B1", "at": i / 2, "quantity": "az"} for i, name in enumerate(SENSORS, 1)},
    "inputs": {"F1": {"member": "B1", "at": 1.5, "direction": "z"}},
    "dynamics": {"divisions": 10, "dt": DT, "rayleigh_hz": list(RAYLEIGH_HZ)},
}
TRAINABLE = {"exact_model": True, **DOCUMENT, "training": {"sine_hz": [5, 40], "impact_s": [0.008, 0.04]}}


def papers_beam() -> "femload.Model":
    return femload.build_model(DOCUMENT)


def record_of(accelerations: Any) -> "femload.Record":
    return femload.Record("simulated", 0.0, DT, SENSORS, accelerations, ("acceleration",) * len(SENSORS))
