"""Reading a page of the manual, and doing what it says.

A page's `sh` blocks (their lines that start with `femload`) and `python` blocks run in order, in a folder that holds a
copy of examples/. A command that should fail ends in the comment `# exit status 2`. A block marked `sh no-run` or
`python no-run` is not run. A block after a line that ends in a backquoted file name and a colon is saved as that file.
A `text` block that is the next after a block that ran quotes its output, with `...` for what it leaves out.
"""

import contextlib
import io
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import typer

import femload
from femload import cli
from femload.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]

_FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.M | re.S)
_FILE_NAME = re.compile(r"`([\w./-]+\.\w+)`:\s*\Z")
_NUMBER = r"(\d+(?:\.\d+)?)"


class Block(NamedTuple):
    language: str
    text: str
    file: str | None


def blocks(page):
    parts = _FENCE.split(page.read_text("utf-8"))
    for before, language, text in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        named = _FILE_NAME.search(before)
        yield Block(language.strip(), text, named[1] if named and not language.startswith("sh") else None)


def prose(page):
    return _FENCE.sub("", page.read_text("utf-8"))


def command_lines(text):
    return re.findall(r"^femload .*", text.replace("\\\n", " "), re.M)


def arguments(line):
    return shlex.split(line, comments=True)[1:]


def run(words):
    """The exit status and all that is printed, in this process: starting Python would take most of the time."""
    printed, status = io.StringIO(), 0
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            cli._run(words)
        except SystemExit as stop:
            status = stop.code or 0
        except femload.InputError as error:
            print(f"error: {error}")
            status = 2
    return status, printed.getvalue()


def commands():
    """Each command's parser, by name."""
    run(["--help"])
    return typer.main.get_command(app).commands


def follow(page):
    """Do what the page says, in the current folder."""
    names, output = {"femload": femload}, None
    for block in blocks(page):
        quoted, output = output, None
        if block.file:
            Path(block.file).write_text(block.text, "utf-8")
        elif block.language == "sh" and (lines := command_lines(block.text)):
            output = "".join(map(_output_of, lines))
        elif block.language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile(block.text, page.name, "exec"), names)
            output = printed.getvalue()
        elif block.language == "text" and quoted is not None:
            missing = misquoted(block.text, quoted)
            assert not missing, f"{page.name} quotes {missing!r}, but the output is:\n{quoted}"


def _output_of(line):
    status, printed = run(arguments(line))
    assert status == (2 if line.endswith("# exit status 2") else 0), f"{line}\n{printed}"
    return printed


def misquoted(quote, output):
    """The first piece of a quotation that is not in the output, in order. Spacing and a last digit may differ."""
    rest = " ".join(output.split())
    for piece in filter(None, (" ".join(part.split()) for part in re.split(r"\n|\.\.\.", quote))):
        # A number that ends a name, as in B1, is part of that name.
        parts = re.split(rf"(?<![\w.-]){_NUMBER}|(?<= -){_NUMBER}", piece)
        words, numbers = parts[::3], [a or b for a, b in zip(parts[1::3], parts[2::3], strict=True)]
        found = re.finditer(_NUMBER.join(map(re.escape, words)), rest)
        match = next((m for m in found if all(map(_rounds_alike, numbers, m.groups()))), None)
        if match is None:
            return piece
        rest = rest[match.end() :]
    return None


def _rounds_alike(quoted, printed):
    last_digit = 10.0 ** -len(quoted.partition(".")[2])
    return abs(float(quoted) - float(printed)) <= min(1.01 * last_digit, 0.1 * float(quoted))


def anchors(page):
    """GitHub's: a heading in lower case, without its punctuation, and with hyphens for spaces."""
    return {
        re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", prose(page), re.M)
    }
