"""The members that could be carrying weight which a survey does not show."""

from collections.abc import Iterator

from femload.assess.structure import structure_of
from femload.static.finding import Finding

_STEEPEST_BEAM = 0.7  # rise over length: just under 45°


def unseen_beams(finding: Finding) -> Iterator[str]:
    """Of the unseen members, the beams with no reading between their supports.

    Weight does not rest on a column or a brace, and a chord that is read at its joints shows any great load.
    """
    if not finding.unseen:
        return
    model, gauges = finding.model, finding.survey.gauges
    structure = structure_of(model)
    mesh = structure.frame.mesh
    standing = {*mesh.nodes[structure.layout.columns].ravel().tolist(), *map(mesh.node_index.get, model.supports)}
    nodes = {mesh.node_index[gauge.node] for gauge in gauges if gauge.node in mesh.node_index} - standing
    members = {gauge.member for gauge in gauges}
    for name in finding.unseen:
        index = mesh.member_index[name]
        own = slice(*mesh.first_element[index : index + 2])
        read = name in members or not nodes.isdisjoint(mesh.nodes[own].ravel().tolist())
        if not (read or model.members[name].truss) and abs(mesh.axes[own.start, 0, 2]) < _STEEPEST_BEAM:
            yield name
