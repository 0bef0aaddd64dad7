"""Progress, and the time left."""

import os
import re
import subprocess
import sys
import time

import pytest

from gazeforge.work import progress
from gazeforge.work.progress import Progress, working

SLOW = """
import time
from gazeforge.work.progress import working
with working("Fitting", [20, 20, 20]) as progress:
    with working("Reading", [1]):
        time.sleep(3)
"""


def test_the_time_left_starts_from_the_guesses_and_follows_the_real_pace(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    fits = Progress("Fitting", [100] * 10, workers=2)
    assert str(fits) == "Fitting: 0 of 10, about 8 min left"  # 1,000 s on two cores.
    for now[0] in (50, 100, 150, 200, 250):  # Two workers would finish one every 50 s.
        fits.advance()
    assert fits.left_s == pytest.approx(250, rel=0.01)
    for now[0] in (450, 650, 850):
        fits.advance()
    assert fits.left_s == pytest.approx(850 / 8 * 2, rel=0.05)
    now[0] = 2000
    assert str(fits) == "Fitting: 8 of 10, taking longer than expected"


def test_quick_work_shows_nothing(capfd):
    with working("Fitting", [1000]):
        time.sleep(0.05)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("quiet", ["", "1"])
def test_slow_work_writes_a_line_to_a_log_unless_that_is_turned_off(quiet):
    environment = os.environ | {"GAZEFORGE_QUIET": quiet}
    done = subprocess.run([sys.executable, "-c", SLOW], capture_output=True, env=environment)
    line = rb"Fitting: 0 of 3 \(reading\), about 5\d s left\n"
    assert done.stdout == b"" and re.fullmatch(b"" if quiet else line, done.stderr)


def test_a_terminal_gets_a_bar_and_its_cursor_back():
    pty = pytest.importorskip("pty")
    screen, stderr = pty.openpty()
    subprocess.run([sys.executable, "-c", SLOW], stderr=stderr, env=os.environ | {"TERM": "xterm"})
    shown = os.read(screen, 2**16).decode()
    assert "━" in shown and "s left" in shown
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")
