"""How often the default method is right, and whether it knows: python benchmarks/identification.py [SURVEYS]

Each template is searched with no [search] table, as drawn and as built.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
from study import even_gauges, label, random_action, right_first, sure_and_wrong, survey_of, template

import femload

POINTS_PER_MEMBER = {
    "hinged-beam": 11,
    "composite-beam": 5,
    "portal": 4,
    "roof-truss": 0,
    "frame-2d": 3,
    "frame-3d": 2,
    "tower": 0,
}
KINDS = ("force", "force", "uniform", "patch", "settlement")
ACTIONS = (1, 1, 1, 1, 1, 1, 2, 2, 0, 1)  # in turn; the last has a blunder too


def mark(
    marks: dict[str, list[bool]], finding: femload.Finding, truth: list[femload.Action], blunder: str | None
) -> None:
    if not truth:
        marks["Noise called no-load"].append(finding.verdict == "no-load")
        return
    count = "one action" if len(truth) == 1 else "two actions"
    marks[f"Right first, {count}"].append(right_first(finding, truth))
    marks[f"Identified and wrong, {count}"].append(sure_and_wrong(finding, truth))
    marks["Blunder named" if blunder else "False blunder"].append(
        blunder in finding.outliers if blunder else bool(finding.outliers)
    )
    if len(truth) > 1:
        return
    (true,) = truth
    listed = [list(map(label, explanation.actions)) for explanation in finding.explanations[:5]]
    marks["Truth in the first five"].append([label(true)] in listed or right_first(finding, truth))
    marks["Called identified"].append(finding.verdict == "identified")
    marks["Called no-fit"].append(finding.verdict == "no-fit")
    if listed[0] == [label(true)]:
        (estimate,) = finding.best.estimates
        low, high = estimate.value_ci
        marks["Size interval holds"].append(low <= true.value <= high)
        marks["Size interval under half the load"].append(high - low < abs(true.value) / 2)
        if estimate.at_ci:
            marks["Position interval holds"].append(estimate.at_ci[0] <= true.at <= estimate.at_ci[1])


def run(exact: bool, count: int) -> dict[str, list[bool]]:
    marks: dict[str, list[bool]] = defaultdict(list)
    rng = np.random.default_rng(2027)
    for name, per_member in POINTS_PER_MEMBER.items():
        model, surveys, truths = template(name, exact), [], []
        gauges = even_gauges(model, per_member)
        for i in range(count):
            truth = [random_action(model, rng, KINDS) for _ in range(ACTIONS[i % len(ACTIONS)])]
            while len(truth) == 2 and truth[0].node and label(truth[0]) == label(truth[1]):
                truth[1] = random_action(model, rng, KINDS)  # two at one node would be one action
            survey, blunder = survey_of(model, truth, gauges, rng.choice([0.003, 0.02]), rng), None
            if i % len(ACTIONS) == len(ACTIONS) - 1:
                readings, k = list(survey.readings), rng.integers(len(gauges))
                error = rng.choice([-1, 1]) * rng.uniform(10, 30) * readings[k].sigma
                readings[k] = replace(readings[k], value=readings[k].value + error)
                survey, blunder = replace(survey, readings=tuple(readings)), readings[k].point
            surveys.append(survey)
            truths.append((truth, blunder))
        for finding, (truth, blunder) in zip(femload.identify_all(model, surveys), truths, strict=True):
            mark(marks, finding, truth, blunder)
    return marks


if __name__ == "__main__":
    columns = [run(exact, int(sys.argv[1]) if sys.argv[1:] else 100) for exact in (True, False)]
    print(f"{'':36}{'as drawn':>18}{'as built':>18}")
    for figure in sorted(columns[0]):
        cells = (f"{100 * np.mean(marks[figure]):.1f}% of {len(marks[figure])}" for marks in columns)
        print(f"{figure:36}" + "".join(f"{cell:>18}" for cell in cells))
