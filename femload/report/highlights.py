"""What an engineer is asked besides the verdict, in sentences that the terminal and the reports share."""

from collections.abc import Iterator

from femload.assess.assessment import Assessment
from femload.assess.tally import UNSTATED
from femload.assess.wording import percent
from femload.io.display import Display
from femload.model.survey import Gauge
from femload.phrases import counted
from femload.report.wording import place_accuracy


def highlights(display: Display, assessment: Assessment) -> Iterator[str]:
    if (strut := assessment.first_strut) and strut.utilisation:
        reading = ", on the cautious reading of what holds it" * (strut.reason == UNSTATED)
        share = percent(strut.utilisation)
        yield f"The strut nearest to buckling is {strut.member}, at {share} of its resistance{reading}."
    if induced := assessment.induced:
        model, member = assessment.model, induced.member
        ends = zip((0.0, model.length(member)), (model.members[member].nodes[i] for i in (0, -1)), strict=True)
        along = display.place(model, Gauge("ry", member=member, at=induced.at), place_accuracy(display))
        place = next((f"in {member} at {node}" for at, node in ends if abs(at - induced.at) < 1e-3), along)
        moment = display.quantity(induced.moment, "moment", induced.moment / 10)
        yield f"The largest moment that the cause induces is {moment}, {place}."
    if columns := assessment.columns:
        failing, first = sum(loss.status == "fail" for loss in columns), columns[0]
        detailed = sum(loss.emergency is not None for loss in columns)
        yield (
            f"Of {counted(len(columns), 'column')}, {first.member} is the most harmful to lose. "
            f"The supposed loss fails a check for {failing} of the {detailed} that were taken to collapse."
        )
    elif columns is not None:
        yield "The frame has no columns to rank: no upright member stands on a support."
