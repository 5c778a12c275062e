"""Progress on `sys.stderr`: a bar in a terminal or a notebook, and now and then a line in a log."""

import contextlib
import sys
import time

BAR_WIDTH = 30
QUIET_S = 1.0


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def write(text: str) -> None:
    # A stream that is absent or closed is no reason to lose a study.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(text)
        sys.stderr.flush()


def can_redraw() -> bool:
    try:
        return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()
    except (AttributeError, OSError, ValueError):
        return False


class Progress:
    def __init__(self) -> None:
        self._next_s = time.monotonic() + QUIET_S
        self._bar = ""

    def show(self, done: float, left_s: float | None) -> None:
        now_s = time.monotonic()
        if done <= 0 or now_s < self._next_s:
            return
        figures = f"{done:4.0%}" if left_s is None else f"{done:4.0%}, {time_left(left_s)} left"
        if can_redraw():
            self._next_s = now_s + 0.2
            self._bar = f"[{'#' * int(done * BAR_WIDTH):.<{BAR_WIDTH}}] {figures}".ljust(len(self._bar))
            write(f"\r{self._bar}")
        else:
            self._next_s = now_s + 10
            write(f"progress: {figures}\n")

    def erase(self) -> None:
        if self._bar:
            write(f"\r{' ' * len(self._bar)}\r")
            self._bar = ""
