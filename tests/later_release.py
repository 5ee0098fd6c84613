"""Runs commands as a later release would, which has one more file in a package. Flags are made once in a process."""

import json
import subprocess
import sys

from tests.conftest import ROOT, Result

SCRIPT = """
import importlib, json, pathlib, sys

folder, package, *commands = sys.argv[1:]
importlib.import_module(package).__path__.append(folder + "/added")
from tests.conftest import Workspace

work = Workspace(pathlib.Path(folder))
print(json.dumps([vars(work.attempt(command)) for command in commands]))
"""


def run_with(work, package, code, *commands):
    """The result of each command."""
    work.write("added/newcomer.py", code)
    command = [sys.executable, "-c", SCRIPT, work.folder, package, *commands]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return [Result(**result) for result in json.loads(done.stdout)]
