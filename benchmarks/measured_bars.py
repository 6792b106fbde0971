"""Identification on four real bars under known weights, read by dial gauge.

Usage: python benchmarks/measured_bars.py DIR

DIR has the four CSV files of experiment V103 in NicoJG/Anfaengerpraktikum, commit 15fa6faaa7 (students at TU Dortmund).
"""

import sys
from pathlib import Path

import femload

ROUND, SQUARE = {"shape": "round", "d": 10}, {"shape": "rectangle", "h": 10, "b": 10}
CLAMPED, PINNED = {"A": "fixed"}, {"A": "pinned", "B": "roller"}
# The length in mm, the section, a handbook's modulus in GPa, the supports and the true load.
BARS = {
    "einseitig_rund": (550, ROUND, 69, CLAMPED, "7.33 N at 450 mm"),
    "einseitig_eckig": (600, SQUARE, 100, CLAMPED, "11.85 N at 446 mm"),
    "zweiseitig_rund": (555, ROUND, 100, PINNED, "46.3 N at 278 mm"),
    "zweiseitig_eckig": (555, SQUARE, 100, PINNED, "46.3 N at 278 mm"),
}
SURVEY = {
    "zero": "earlier-survey",
    "sigma": "0.02 mm",
    "member": "bar",
    "positive": "up",
    "before": "D0",
    "after": "DM",
}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for name, (length, section, modulus, supports, true) in BARS.items():
        model = femload.build_model(
            {
                "units": {"length": "mm", "force": "N"},
                "self_weight": False,
                "materials": {"metal": {"E": f"{modulus} GPa", "nu": 0.33}},
                "sections": {"bar": section},
                "nodes": {"A": [0, 0], "B": [length, 0]},
                "members": {"bar": {"nodes": ["A", "B"], "section": "bar", "material": "metal"}},
                "supports": supports,
                "search": {"kinds": ["force"], "directions": ["z"], "max_actions": 1},
                "survey": SURVEY,
            }
        )
        finding = femload.identify(model, femload.read_survey(Path(sys.argv[1], f"{name}.csv"), model))
        found = finding.explanations[0].estimates[0]
        sizes = [round(-value, 1) for value in (found.action.value, *reversed(found.value_ci or ()))]
        places = [round(1e3 * at) for at in (found.action.at or 0, *(found.at_ci or ()))]
        print(f"{name}: true {true}; {finding.verdict}, {sizes[0]} N {sizes[1:]} at {places[0]} mm {places[1:]}")
