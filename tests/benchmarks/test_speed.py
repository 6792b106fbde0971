import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("psutil")
SCRIPT = Path(__file__).parents[2] / "benchmarks" / "speed.py"


def rows(*options):
    run = subprocess.run([sys.executable, SCRIPT, "--size", "small", *options], capture_output=True, text=True)
    return run.returncode, [line.split(" | ") for line in run.stdout.splitlines() if " | " in line][1:]


def test_a_row_has_the_command_the_library_and_a_rival_that_agrees():
    status, (row,) = rows("--only", "import a drawing")
    assert status == 0
    assert all(row[column].endswith(" MB") for column in (2, 3, 5))
    assert row[-1] == "agree |"


def test_a_row_that_fails_is_shown_and_the_next_still_runs():
    status, table = rows("--only", "convert", "--timeout", "0")
    assert status == 1
    assert ["stopped after 0 s" in row[-1] for row in table] == [True, True]
