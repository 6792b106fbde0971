"""Readings that a survey holds more than once."""

from femload.io.surveys.movements import Visit, grouped
from femload.phrases import listing

_AT_ODDS = 10  # standard deviations


def settle_repeats(visit: Visit) -> None:
    """Real repeats each count. Copies do not, as they would narrow every interval; nor may several surveys pass as one."""
    groups = grouped(visit.movements, lambda item: (item.point, item.place, item.kind.quantity, item.setup)).values()
    if len(groups) == len(visit.movements):
        return
    copied, at_odds = [], []
    for group in groups:
        values = [item.value for item in group]
        if max(values) - min(values) > _AT_ODDS * max(item.sigma for item in group):
            at_odds.append(group)
        elif len(group) > 1 and len({(item.value, item.sigma) for item in group}) == 1:
            copied += group[1:]
    if 2 * len(at_odds) > len(groups):
        first, *_, last = at_odds[0]
        visit.faults = [
            f"{last.row.where}: point '{last.point}' is also on row {first.row.number}, and most points are read again "
            "with quite other values; if these are several surveys, give each its own 'date' or 'epoch'"
        ]
    elif copied:
        dropped = set(map(id, copied))
        visit.movements = [item for item in visit.movements if id(item) not in dropped]
        visit.notes.append(f"Repeated exactly, and counted once: {listing(item.point for item in copied)}.")
