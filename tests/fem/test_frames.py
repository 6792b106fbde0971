"""Several members: hinges, trusses, joints and mechanisms, and the frames that have tripped other solvers."""

from dataclasses import replace

import numpy as np
import pytest
from solver_frames import (
    CANTILEVER,
    CLAMPED,
    EA,
    EI,
    GJ,
    HINGE,
    MY,
    RY,
    SECTION,
    SIMPLE,
    STEEL,
    UX,
    UZ,
    VZ,
    L,
    N,
    P,
    W,
    beam,
    close,
    force,
    frame,
    member,
    moment,
    sloping,
    support,
    uniform,
)

import femload
from femload import Action, End, Gauge, InputError, MechanismError, Section
from femload.model.parts import FIXED, PINNED, RIGID, ROLLER

LINE = {"A": (0, 0), "C": (5, 0), "B": (10, 0)}
BALL = End.released("rx", "ry", "rz")


def bars(*names, **options):
    return {name: member(name, truss=True, **options) for name in names}


@pytest.mark.parametrize(("left", "right"), [(HINGE, End()), (End(), HINGE), (HINGE, HINGE)])
def test_a_hinge_between_two_clamped_spans(left, right):
    section = replace(SECTION, Iy=8e6 / STEEL.E)
    members = {"L": member("AC", section, end=left), "R": member("CB", section, start=right)}
    solution = femload.solve(frame(LINE, members, CLAMPED, uniform(-9e3, on="L"), uniform(-9e3, on="R")))
    close(solution.reactions["A"], [0, 0, 45e3, 0, -112.5e3, 0])
    close(solution.displacements["C"][UZ], -9e3 * 5**4 / (8 * 8e6))
    turns = solution.displacement("L", 5.0)[RY], solution.displacement("R", 0.0)[RY]
    close(turns, np.array([1, -1]) * 9e3 * 5**3 / (6 * 8e6))


def test_a_moment_at_midspan():
    solution = femload.solve(beam(SIMPLE, moment(10e3, 2.5), tip=(5.0, 0.0)))
    close([solution.reactions[node][UZ] for node in "AB"], [-2e3, 2e3])


def test_the_end_rotation_under_a_central_force():
    solution = femload.solve(beam(SIMPLE, force(-P, L / 2)))
    close([solution.displacements[node][RY] for node in "AB"], np.array([1, -1]) * P * L**2 / (16 * EI))


def test_a_spring_reacts_with_minus_k_u():
    springs = {"A": support(ux=1e6, uz=2e6, ry=3e6), "B": support(uz=5e5)}
    solution = femload.solve(beam(springs, force(-P, 2.0), force(P, "B", "x"), force(-P, "B")))
    for node, spring in springs.items():
        close(solution.reactions[node], -np.multiply(spring.stiffness, solution.displacements[node]))
    close(sum(solution.reactions.values())[:3], [-P, 0, 2 * P])


def test_reactions_balance_axial_and_global_loads_on_a_rafter_with_an_inclined_roller():
    supports = {"A": PINNED, "B": replace(ROLLER, axes=sloping(-0.4))}
    loads = uniform(W, "x", local=True), uniform(-2 * W), uniform(W, "x")
    reactions = femload.solve(beam(supports, *loads, tip=(4.0, 3.0))).reactions
    total = 5 * W * np.array([0.8 + 1, 0, 0.6 - 2])
    close(reactions["A"][:3] + reactions["B"][:3], -total)
    close(np.cross([4, 0, 3], reactions["B"][:3]), -np.cross([2, 0, 1.5], total))


@pytest.mark.parametrize("drawn", [("AC", "CD", "DE", "EB"), ("CA", "CD", "ED", "EB"), ("AC", "DC", "DE", "BE")])
def test_a_symmetric_zigzag_sags_symmetrically_however_it_is_drawn(drawn):
    nodes = {"A": (0, 0), "C": (2, 3), "D": (4, 1), "E": (6, 3), "B": (8, 0)}
    solution = femload.solve(frame(nodes, {name: name for name in drawn}, CLAMPED, self_weight=True))
    mirror = np.array([-1, 1, 1, 1, -1, 1])
    close(solution.displacements["C"], mirror * solution.displacements["E"])
    close(solution.reactions["A"], mirror * solution.reactions["B"])


def test_two_loads_on_one_node_both_act():
    solution = femload.solve(beam(CANTILEVER, force(-P, "B"), force(-2 * P, "B")))
    close(solution.displacements["B"][UZ], -P * L**3 / EI)


@pytest.mark.parametrize("supported", "CD")
@pytest.mark.parametrize("gap", [0.0, 5e-4])
def test_coincident_nodes_merge_and_keep_their_support(supported, gap):
    nodes, supports = LINE | {"D": (5, gap)}, SIMPLE | {supported: ROLLER}
    solution = femload.solve(frame(nodes, {"L": "AC", "R": "DB"}, supports, uniform(-W, on="L"), uniform(-W, on="R")))
    close(solution.reactions[supported][UZ], 1.25 * W * 5)
    assert solution.notes == ("Nodes C and D coincide and are one joint.",)


def test_two_supports_at_one_place_add_up_and_react_once():
    nodes, supports = {"A": (0, 0), "D": (0, 0), "B": (L, 0)}, {"A": PINNED, "D": support(ry=RIGID)}
    reactions = femload.solve(frame(nodes, {"M": "AB"}, supports, force(-P, "B"))).reactions
    close(reactions["A"] + reactions["D"], [0, 0, P, 0, -P * L, 0])


@pytest.mark.parametrize("listed", ["ACB", "AB", "BCA"])
def test_a_member_through_a_supported_node_is_continuous(listed):
    solution = femload.solve(frame(LINE, {"M": listed}, SIMPLE | {"C": ROLLER}, uniform(-W)))
    close([solution.reactions[node][UZ] for node in "ACB"], np.array([3, 10, 3]) * W * 5 / 8)
    close(solution.forces("M", [1.875, 5.0, 8.125])[:, MY], np.array([-9 / 128, 1 / 8, -9 / 128]) * W * 25)
    close([solution.forces("M", 5.0, before)[VZ] for before in (True, False)], np.array([1, -1]) * 25 * W / 8)
    assert solution.notes == (() if "C" in listed else ("Node C lies on member M and is connected to it.",))


def test_releases_belong_to_the_ends_of_a_member_through_several_nodes():
    members = {"M": member("ACB", start=HINGE, end=HINGE)}
    solution = femload.solve(frame(LINE, members, CLAMPED, force(-P, 5.0)))
    close(solution.displacements["C"][UZ], -P * 10**3 / (48 * EI))


def test_a_column_that_ends_inside_a_beam_props_it_and_a_near_miss_is_pointed_out():
    def propped(gap):
        nodes, members = LINE | {"C": (5, -gap), "D": (5, -3)}, {"M": "AB", "K": "DC"}
        return femload.solve(frame(nodes, members, SIMPLE | {"D": FIXED}, force(-P, 5.0)))

    close(propped(0.0).reactions["D"][UZ], P / (1 + 48 * EI / 10**3 * 3 / EA))
    assert propped(0.01).reactions["D"][UZ] == 0
    assert propped(0.01).notes == ("Node C misses member M by 10 mm and is not connected.",)


def test_members_that_cross_with_no_node_pass_each_other():
    nodes = {"A": (0, 0), "B": (4, 0), "C": (4, 3), "D": (0, 3)}
    model = frame(nodes, bars("AC", "BD", "AD", "BC"), {"A": PINNED, "B": PINNED}, force(P, "C", "x"))
    solution = femload.solve(model)
    close([solution.forces(name, 1.0)[N] for name in model.members], [1.25 * P, 0, 0, -0.75 * P])


@pytest.mark.parametrize(
    ("nodes", "drawn", "message"),
    [
        (LINE | {"C": (5, 1)}, "ACB", "C is not on the straight line"),
        (LINE | {"C": (5, 1)}, "AB", "C: this node is on no"),
    ],
)
def test_a_node_off_its_member_is_refused(nodes, drawn, message):
    with pytest.raises(InputError, match=message):
        femload.solve(frame(nodes, {"M": drawn}, SIMPLE))


def test_a_portal_sways_as_slope_deflection_says():
    stout, h = replace(SECTION, A=1e4), 4.0
    nodes = {"A": (0, 0), "C": (0, h), "D": (L, h), "B": (L, 0)}
    model = frame(nodes, {name: member(name, stout) for name in ("AC", "CD", "BD")}, CLAMPED, force(P, "C", "x"))
    k = h / L
    close(femload.solve(model).displacements["C"][UX], P * h**3 / (12 * EI) * (3 * k + 2) / (6 * k + 1), 1e-6)


def test_a_bent_cantilever_twists():
    nodes = {"A": (0, 0, 0), "C": (3, 0, 0), "B": (3, 2, 0)}
    solution = femload.solve(frame(nodes, {"M": "AC", "K": "CB"}, CANTILEVER, force(-P, "B")))
    close(solution.displacements["B"][UZ], -P * ((3**3 + 2**3) / (3 * EI) + 2**2 * 3 / GJ))


@pytest.mark.parametrize("ends", [{"truss": True}, {"start": BALL, "end": BALL}])
@pytest.mark.parametrize("origin", [(0, 0, 0), (512_345.678, 6_123_456.789, 321.123)])
def test_a_tripod_whose_members_are_all_released(ends, origin):
    feet = {
        name: (3 * np.cos(turn), 3 * np.sin(turn), 0)
        for name, turn in zip("ABC", np.radians([10, 130, 250]), strict=True)
    }
    nodes = {name: np.add(place, origin) for name, place in (feet | {"D": (0, 0, 4)}).items()}
    members = {name: member(name + "D", **ends) for name in feet}
    solution = femload.solve(frame(nodes, members, dict.fromkeys(feet, PINNED), force(-P, "D")))
    close(solution.forces("A", 1.0), [-P / 3 / 0.8, 0, 0, 0, 0, 0], 1e-8)
    close(solution.displacements["D"], [0, 0, -P * 5 / (3 * 0.8**2 * EA), 0, 0, 0], 1e-8)


@pytest.mark.parametrize("origin", [0.0, 5_123_456.789])
@pytest.mark.parametrize("lift", [0.0, 4e-4])
def test_a_truss_chord_may_run_through_its_joints(origin, lift):
    """Coordinates typed to the millimetre leave the joint a little off its sloping chord."""
    places = {"A": (0, 0), "C": (3, 0.3 + lift), "B": (6, 0.6), "D": (3, 2.3)}
    nodes = {name: (x + origin, z) for name, (x, z) in places.items()}
    solution = femload.solve(frame(nodes, bars("ACB", "AD", "DB", "CD"), SIMPLE, force(-P, "C")))
    close(solution.forces("CD", 1.0)[N], P, 1e-3)
    close(solution.forces("ACB", [1.0, 5.0])[:, N], 0.75 * P * np.hypot(1, 0.1), 1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_truss_in_site_coordinates_is_no_mechanism(seed):
    places = np.random.default_rng(seed).uniform(-0.02, 0.02, (3, 2)) + np.array([(0, 0), (0.2, 0), (0.1, 0.1)])
    near, far = (
        femload.solve(
            frame(dict(zip("ABC", places + origin, strict=True)), bars("AB", "BC", "CA"), SIMPLE, force(-P, "C"))
        )
        for origin in (0.0, 6_123_456.789)
    )
    close(far.displacements["C"], near.displacements["C"], 1e-6)


def test_a_joint_a_little_off_a_chord_does_not_hold_up_a_mechanism():
    nodes = {"A": (0, 0), "C": (3, 0.3004), "B": (6, 0.6), "D": (3, 2.3)}
    with pytest.raises(MechanismError, match="node B moves freely along z"):
        femload.solve(frame(nodes, bars("ACB", "AD", "DB", "CD"), {"A": PINNED}))


@pytest.mark.parametrize("section", [SECTION, Section("bar", SECTION.A)])
def test_a_bar_passes_a_load_across_it_to_its_nodes(section):
    solution = femload.solve(beam(CLAMPED, force(-P, 2.0), truss=True, section=section))
    close(solution.reactions["A"], [0, 0, 2 * P / 3, 0, 0, 0])
    sag = P * 2**2 * 4**2 / (3 * L * EI) if section.Iy else 0.0
    assert solution.displacement("M", 2.0)[UZ] == pytest.approx(-sag, abs=1e-12)


@pytest.mark.parametrize("inset", [0.4, -0.4])
def test_a_bar_stretches_only_between_its_offsets(inset):
    supports = {"A": FIXED, "B": support(uz=RIGID, ry=RIGID)}
    solution = femload.solve(beam(supports, force(P, "B", "x"), truss=True, start=End(offset=(inset, 0, 0))))
    close(solution.displacements["B"][UX], P * (L - inset) / EA)


def test_the_turning_of_a_truss_joint_cannot_be_loaded_or_read():
    model = frame(LINE | {"C": (5, 2)}, bars("AC", "CB", "AB"), SIMPLE)
    with pytest.raises(MechanismError, match=r"node C turns freely about y \(ry\); nothing resists the moment"):
        femload.solve(replace(model, loads=(moment(P, "C"),)))
    with pytest.raises(InputError, match="ry at node C has no single value"):
        femload.solve(model).read([Gauge("ry", "C")])


@pytest.mark.parametrize("direction", [(1.0, 0.0, 0.0), (2 / 7, 3 / 7, 6 / 7)])
def test_a_line_that_can_only_spin_is_solved_unless_it_is_twisted(direction):
    nodes = {name: share * L * np.array(direction) for name, share in zip("ACB", (0, 0.5, 1), strict=True)}
    model = frame(nodes, {"M": "AC", "R": "CB"}, {"A": PINNED, "B": PINNED}, force(P, L / 2, local=True))
    close(np.linalg.norm(femload.solve(model).displacements["C"][:3]), P * L**3 / (48 * EI))
    with pytest.raises(MechanismError, match="turns freely about"):
        femload.solve(replace(model, loads=(moment(P, 1.0, "x", local=True),)))
    with pytest.raises(InputError, match="rx at node C has no single value"):
        femload.solve(model).read([Gauge("rx", "C")])


@pytest.mark.parametrize("legs", [{}, {"start": End.released("ry", "rz"), "end": End.released("ry", "rz")}])
def test_a_tower_with_continuous_legs_is_as_if_their_feet_were_held_from_spinning(legs):
    tower = femload.new_model("tower", panels=3, height=9)
    members = {
        name: replace(m, truss=False, **legs) if name.startswith("leg") else m for name, m in tower.members.items()
    }
    tower = replace(tower, nodes={name: np.round(place, 3) for name, place in tower.nodes.items()})
    loose = replace(tower, members=members, loads=(force(P, "T1", "y"),))
    held = replace(loose, supports=dict.fromkeys(tower.supports, femload.Support.holding("ux", "uy", "uz", "rz")))
    same = replace(tower, loads=loose.loads) if legs else held
    close(*(np.array(list(femload.solve(model).displacements.values()))[:, :3] for model in (loose, same)), 1e-4)
    assert np.abs(list(femload.solve(loose).displacements.values()))[:, 3:].max() < 0.01


def test_a_leg_does_not_spin_when_its_hinged_braces_are_divided():
    tower, hinge = femload.new_model("tower", panels=3, height=9), End.released("ry", "rz")
    braces = {"start": End.released("rx", "ry", "rz"), "end": hinge}
    members = {n: replace(m, truss=False, **({} if "leg" in n else braces)) for n, m in tower.members.items()}
    loose = replace(tower, members=members, nodes={name: np.round(place, 3) for name, place in tower.nodes.items()})
    held = replace(loose, supports=dict.fromkeys(tower.supports, femload.Support.holding("ux", "uy", "uz", "rz")))
    close(femload.assess(loose).critical_factor, femload.assess(held).critical_factor, 1e-2)


def test_a_skew_hinge_in_space_passes_torque():
    nodes, pin = {"A": (0, 0, 0), "C": (1, 2, 2), "B": (2, 4, 4)}, End.released("ry", "rz")
    members = {"M": member("AC", end=pin), "R": member("CB", start=pin)}
    solution = femload.solve(frame(nodes, members, CLAMPED, moment(P, 3.0, "x", local=True), force(P, 3.0, local=True)))
    close(solution.forces("R", 0.0), [0, 0, -P / 2, -P / 2, 0, 0])
    close(solution.displacements["C"][3:], P * 3 / (2 * GJ) * np.array([1, 2, 2]) / 3)


def test_a_lost_member_takes_its_loads_with_it():
    nodes, members = LINE | {"D": (5, -3)}, {"M": "ACB", "K": "DC"}
    loads = force(-P, 5.0), uniform(W, "x", on="K"), Action("lost-member", member="K")
    solution = femload.solve(frame(nodes, members, SIMPLE | {"D": FIXED}, *loads))
    close(solution.displacements["C"], [0, 0, -P * 10**3 / (48 * EI), 0, 0, 0])


SQUARE = {"A": (0, 0), "B": (4, 0), "C": (4, 3), "D": (0, 3)}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (frame(LINE, {"L": member("AC", end=HINGE), "R": "CB"}, SIMPLE), r"node C moves freely along z \(uz\)"),
        (beam({"A": ROLLER, "B": ROLLER}), "node [AB] moves freely along x"),
        (beam({"A": PINNED}), "node B moves freely along z"),
        (beam({}), "node [AB] moves freely"),
        (beam({"A": PINNED, "B": replace(ROLLER, axes=sloping(np.pi / 2))}), "node B moves freely along z"),
        (beam(CLAMPED, start=End.released("ux"), end=End.released("ux")), "member M moves freely in its ux"),
        (beam(CLAMPED, start=End.released("uz", "ry"), end=HINGE), "member M moves freely"),
        (frame(SQUARE, bars("AB", "BC", "CD", "DA"), SIMPLE), "node [CD] moves freely along x"),
        (frame(LINE, bars("ACB"), CLAMPED), "node C moves freely along z"),
        (frame({"A": (0, 0), "C": (3, 0.7), "B": (9, 2.1)}, bars("AC", "CB"), CLAMPED), "node C moves freely along z"),
        (frame(SQUARE, {"M": "AB", "K": "CD"}, SIMPLE), "node [CD] moves freely"),
    ],
)
def test_a_mechanism_is_refused_with_what_moves(model, message):
    with pytest.raises(MechanismError, match=message):
        femload.solve(model)


def test_round_off_in_a_very_short_bar_does_not_hide_a_mechanism():
    deep = replace(SECTION, Avy=1e-3, Avz=1e-3)
    nodes = {"A": (0, 0, 0), "B": (3, 0, 4), "M": (3.0012, 0, 3.9984), "C": (6, 0, 0)}
    bars = {name: member(list(name), deep, truss=True) for name in ("AB", "BC")}
    with pytest.raises(MechanismError) as refusal:
        femload.solve(femload.Model(nodes, bars, {"A": PINNED, "C": PINNED}, plane=True, self_weight=False))
    assert refusal.value.node == "M"
