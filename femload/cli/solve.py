"""femload solve."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from femload.cli.app import Json, ModelFile, app, show, table, tell

if TYPE_CHECKING:
    from femload.fem.statics import Solution


@app.command()
def solve(
    model_file: ModelFile,
    case: Annotated[str | None, typer.Option(help="A load case or combination, in place of the known loads.")] = None,
    as_json: Json = False,
    vtu: Annotated[Path | None, typer.Option(help="Also write the results as a .vtu file, for ParaView.")] = None,
) -> None:
    """Displacements, reactions and member forces under the known loads.

    Example: femload solve portal.toml --case ULS
    """
    import femload
    from femload.io.files import protect_inputs

    solution = femload.solve(femload.read_model(model_file), case)
    tell(*solution.notes)
    if vtu:
        protect_inputs([vtu], [model_file])
        femload.write_vtu(solution, vtu)
    if as_json:
        parts = {"displacements": solution.displacements, "reactions": solution.reactions}
        show(
            json.dumps({key: {name: (row + 0.0).tolist() for name, row in part.items()} for key, part in parts.items()})
        )
    else:
        show(_summary(solution))


def _summary(solution: "Solution") -> str:
    import numpy as np

    from femload.fem.statics import INTERNAL_FORCES
    from femload.io.display import Display
    from femload.model.parts import FREEDOMS, IN_PLANE, REACTIONS

    model, mesh = solution.model, solution.response.frame.mesh
    display = Display.of(model)

    def block(title: str, labels: list[str], names: tuple[str, ...], rows: object, dimensions: tuple[str, str]) -> str:
        each = np.repeat(dimensions, 3)
        values = np.array(rows) * [display.scale(dimension) for dimension in each]
        shown = [i for i in range(6) if not model.plane or i in IN_PLANE or np.abs(values[:, i]).max() > 5e-4]
        header = [title, *(f"{names[i]} [{display.unit(each[i])}]" for i in shown)]
        lines = zip(labels, (values[:, shown].round(3) + 0.0).tolist(), strict=True)
        layout = "%.3f " * len(shown)
        return table(header, ([label, *(layout % tuple(row)).split()] for label, row in lines))

    shares = (0.0, 0.5, 1.0)
    member = np.repeat(np.arange(len(mesh.member_names)), len(shares))
    forces = solution.response.forces_at(member, np.outer(mesh.member_lengths, shares).ravel())[:, :, 0]
    places = [f"{name} {place}" for name in mesh.member_names for place in ("start", "middle", "end")]
    moves, reactions, loads = solution.displacements, solution.reactions, ("force", "moment")
    return "\n\n".join(
        [
            block("Node", list(moves), FREEDOMS, list(moves.values()), ("displacement", "rotation")),
            block("Support", list(reactions), REACTIONS, list(reactions.values()), loads),
            block("Member", places, INTERNAL_FORCES, forces, loads),
        ]
    )
