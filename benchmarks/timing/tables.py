"""Measuring and printing the two tables. Each returns whether all went well."""

from collections.abc import Sequence

from timing.bench import Bench, Measure, agreement
from timing.features import SIZE_NAMES, Feature
from timing.jobs import Job, Process, Size
from timing.markdown import duration, figure, header, row
from timing.processes import Failed
from timing.targets import Target

Sides = dict[str, Measure]


def feature_table(bench: Bench, features: Sequence[Feature], size_names: Sequence[str]) -> bool:
    header("Features", "feature", "size", "command", "library", "baseline", "its cost", "ratio", "growth", "answers")
    well = True
    for feature in features:
        usual: Sides = {}
        for name, size in zip(SIZE_NAMES, feature.sizes.each, strict=False):
            if name in size_names or len(feature.sizes.each) == 1:
                sides, failures = _measured(bench, feature, size)
                _feature_row(feature, size, sides, usual, failures)
                usual, well = sides if name == "usual" else {}, well and not failures
    return well


def target_table(bench: Bench, targets: Sequence[Target]) -> bool:
    header("Targets", "target", "measured", "limit", "result", "from")
    well = True
    for target in targets:
        limit = f"{target.bound} {target.limit:g}"
        try:
            value, basis = target.value(bench)
        except (Failed, KeyError, ValueError) as failure:  # the last two from a command's JSON
            row(target.name, "", limit, "**failed**", str(failure))
            well = False
            continue
        held = value >= target.limit if target.bound == "at least" else value <= target.limit
        row(target.name, f"{figure(value)} {target.unit}", limit, "held" if held else "**missed**", basis)
        well &= held
    return well


def _measured(bench: Bench, feature: Feature, size: Size) -> tuple[Sides, list[str]]:
    sides, failures = {}, []
    for side, job in {"command": feature.command, "library": feature.library, "baseline": feature.baseline.job}.items():
        try:
            if job:
                sides[side] = bench.measure(job, size, warm_up=feature.sizes.each[0])
        except Failed as failure:
            failures.append(f"**{side} failed**: {failure}")
    try:
        _answers(sides)
    except Failed as failure:
        failures.append(f"**failed**: {failure}")
    return sides, failures


def _feature_row(feature: Feature, size: Size, sides: Sides, usual: Sides, failures: list[str]) -> None:
    baseline = sides.get("baseline")
    row(
        feature.name,
        f"{int(size):,} {feature.sizes.unit}" if feature.sizes.unit else "",
        _cost(sides.get("command")),
        _cost(sides.get("library")),
        feature.baseline.name + (f", {baseline.solver}" if baseline and baseline.solver else ""),
        _cost(baseline),
        _ratio(feature.baseline.job, sides),
        _growth(usual, sides),
        "; ".join(failures or _answers(sides)),
    )


def _cost(measure: Measure | None) -> str:
    return f"{duration(measure.seconds)}, {measure.usage.peak / 1e6:,.0f} MB" if measure else ""


def _ratio(baseline: Job, sides: Sides) -> str:
    """Like with like: a process beside a process, and a call beside a call."""
    ours, theirs = sides.get("command" if isinstance(baseline, Process) else "library"), sides.get("baseline")
    return figure(ours.seconds / theirs.seconds) if ours and theirs else ""


def _growth(usual: Sides, large: Sides) -> str:
    grown = [side for side in large if side in usual]
    return ", ".join(f"{side} {large[side].seconds / usual[side].seconds:.1f}" for side in grown)


def _answers(sides: Sides) -> list[str]:
    values = [measure.answer.values for measure in sides.values() if measure.answer.values is not None]
    notes = [measure.answer.note for measure in sides.values() if measure.answer.note]
    return [agreement(*values), *notes] if len(values) == 2 else notes
