"""Real signals, at places where Python or a library would print a trace or lose them."""

import subprocess
import sys

import pytest

COMMAND = """
import logging, signal, sys, time
from bitextlake.app.cli import main
from bitextlake.app.discovery import job_named

def send():
    signal.raise_signal(getattr(signal, sys.argv[1]))

def in_a_finaliser():
    type("Held", (), {"__del__": lambda _: send()})()
    time.sleep(30)

def in_a_library():
    try:
        send()
    except KeyboardInterrupt:
        logging.exception("A call was interrupted.")
        send()
        raise RuntimeError("The connection is broken.") from None

def with_the_engine():
    from bitextlake.engine.session import session

    session()
    try:
        send()
    finally:
        time.sleep(0.2)
        print(session().range(3).count())

job_named("status").run = lambda *_: globals()[sys.argv[2]]()
main(["status", "--engine", "embedded"])
"""


@pytest.mark.parametrize(
    ("name", "place"), [("SIGINT", "in_a_finaliser"), ("SIGTERM", "in_a_library"), ("SIGINT", "with_the_engine")]
)
def test_a_signal_ends_the_command_with_one_line(tmp_path, name, place):
    done = subprocess.run(
        [sys.executable, "-c", COMMAND, name, place], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (130, "bitextlake: Interrupted. Run the same command again to finish.\n")
    assert done.stdout == ("3\n" if place == "with_the_engine" else "")
