import csv
import io
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def cli(tmp_path):
    """Runs the release build of the command in the test's folder, and returns what it prints."""
    program = os.environ.get("FRESHET_BIN", ROOT / "target" / "release" / "freshet")

    def run(line):
        done = subprocess.run(
            [program, *line.split()], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def column(text, name):
    return [row[name] or None for row in csv.DictReader(io.StringIO(text))]


def run_examples(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    exec("\n".join(examples), {})
