"""The manual is true: its commands and Python run, its quoted output is real, and its names and links exist."""

import inspect
import re
import shutil

import pytest
from doc_pages import PAGES, ROOT, anchors, arguments, blocks, command_lines, commands, follow, misquoted, prose, run

import femload

COMMANDS = commands()
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
MANUAL = [page for page in PAGES if page.name != "CHANGELOG.md"]  # which may speak of what is gone
each_manual_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())
API = prose(ROOT / "docs" / "api.md")


def first_cells(rows):
    return " ".join(re.findall(r"^\|[^|]*", rows, re.M))


def parse(line):
    name, *rest = arguments(line)
    if not name.startswith("-") and "--help" not in rest:
        COMMANDS[name].make_context(name, rest)


@each_manual_page
def test_a_page_can_be_followed(page, tmp_path, monkeypatch):
    if any("femload train" in block.text or "femload.train" in block.text for block in blocks(page)):
        pytest.importorskip("torch")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    follow(page)


@each_manual_page
def test_a_page_names_only_commands_options_and_functions_that_exist(page):
    for block in blocks(page):
        if not block.file and block.language != "text":
            for line in command_lines(block.text):
                parse(line)
        if block.language.startswith("python"):
            compile(block.text, page.name, "exec")
    for name, rest in re.findall(r"`femload ([a-z]+)([^`]*)`", prose(page)):
        options = {"--help", *(option for parameter in COMMANDS[name].params for option in parameter.opts)}
        assert set(re.findall(r"(?<=\s)--?[a-z][\w-]*", rest)) <= options, f"femload {name}{rest}"
    packages = {path.stem for path in (ROOT / "femload").iterdir()} | {"templates"}
    assert set(re.findall(r"\bfemload\.([A-Za-z]\w+)", page.read_text("utf-8"))) - packages <= set(femload.__all__)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', prose(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in PAGES]
    assert [page for page in pages if page != "README.md" and f"]({page})" not in readme] == []


def test_nothing_says_to_install_femload_by_name():
    """It is not on PyPI, so that would fail, or install a stranger's package."""
    files = [*PAGES, *(ROOT / "femload").rglob("*.py")]
    by_name = re.compile(r"""pip install +["']?femload(?![\w-]|(\[\w+\])? @)""")
    assert [path.name for path in files if by_name.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_with_an_example_and_a_place_in_the_reference(name):
    status, printed = run([name, "--help"])
    assert status == 0 and "Example" in printed
    command = COMMANDS[name]
    after = f"{command.help}\n\n{command.epilog or ''}".partition("Example")[2]
    examples = re.findall(r"(femload [a-z].*?)(?=\n\s*(?:\n|femload )|\Z)", after, re.S)
    assert any(arguments(example)[0] == name for example in examples)
    for example in examples:
        parse(example)
    assert [parameter.name for parameter in command.params if not parameter.help] == []
    assert f"| `{name}` |" in (ROOT / "docs" / "commands.md").read_text("utf-8")


def test_every_public_name_has_a_docstring_and_a_line_in_the_reference():
    listed = re.findall(r"`(\w+)[`(]", first_cells(API))
    assert set(femload.__all__) - set(listed) == set()
    # A dataclass with no docstring is given its signature as one.
    assert [
        name for name in femload.__all__ if (getattr(femload, name).__doc__ or f"{name}(").startswith(f"{name}(")
    ] == []


def test_the_reference_gives_real_parameters():
    calls = re.findall(r"`(\w+)\(([^`]*)\)`", first_cells(API))
    calls = [(name, re.findall(r"(?:^|, )\**(\w+)", listed)) for name, listed in calls if name in femload.__all__]
    assert len(calls) > 30
    for name, listed in calls:
        assert listed == list(inspect.signature(getattr(femload, name)).parameters)[: len(listed)], name


def test_the_reference_gives_real_fields():
    tables = re.findall(r"^\| (\w+) \| holds \|\n\|[-|]+\n((?:\|.*\n)+)", API, re.M)
    assert len(tables) >= 4
    for name, rows in tables:
        kind = getattr(femload, name)
        real = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
        assert set(re.findall(r"`(\w+)", first_cells(rows))) <= real, name


@pytest.mark.parametrize(
    ("quote", "true"),
    [
        ("IDENTIFIED\n...\na force of 49.2 kN ... B1", True),
        ("a force of 49.3 kN on B1", True),
        ("a force of 49.5 kN on B1", False),
        ("a force of 49.2 kN on B2", False),
        ("AMBIGUOUS", False),
        ("a force\nIDENTIFIED", False),
    ],
)
def test_a_wrong_quotation_is_noticed(quote, true):
    assert (misquoted(quote, "07.csv: IDENTIFIED\n  >99%  a force of 49.2 kN\n    on B1") is None) == true
