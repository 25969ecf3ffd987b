"""Running the command as a user does."""

import json
from pathlib import Path

from click.testing import CliRunner

import belieflib
from belieflib.cli import main

ROOT = Path(belieflib.__file__).parents[1]
TABLE, NETWORK = ROOT / "examples" / "pump.csv", ROOT / "examples" / "pump.toml"


def run(*arguments, text=None):
    return CliRunner().invoke(main, list(map(str, arguments)), text, catch_exceptions=False)


def output(*arguments, text=None):
    done = run(*arguments, text=text)
    assert done.exit_code == 0, done.stderr
    assert not done.stderr or "Labels: " in done.stderr  # the reading, beside CSV and JSON
    return done.stdout


def records(*arguments, text=None):
    return json.loads(output(*arguments, "--format", "json", text=text))


def refusal(*arguments, text=None):
    done = run(*arguments, text=text)
    assert done.exit_code != 0
    assert done.stdout == ""
    return done.stderr
