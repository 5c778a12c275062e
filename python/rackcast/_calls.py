"""A call into the library. It works on a thread of its own, so that the caller's can hear Ctrl-C and run policies."""

import atexit
import os
import queue
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from types import FrameType
from typing import TypeVar

from rackcast import _core
from rackcast._errors import Error, InputWarning
from rackcast._progress import Progress

Result = TypeVar("Result")

POLL_S = 0.05
# A step that does not look for a stop, such as reading a huge trace, then ends in the background.
PATIENCE_AT_STOP_S = 0.5
PATIENCE_LATER_S = 10

working: set["Call"] = set()


def callers_stack_level() -> int:
    """For `warnings.warn`: the first frame outside this package."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


class Call:
    def __init__(self) -> None:
        self.channel = _core.Channel()
        self.has_ended = threading.Event()
        self.is_abandoned = False
        self._process = os.getpid()
        self._errands: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._progress = Progress()
        self._warnings_given = 0

    def complete(self, work: Callable[[], Result]) -> Result:
        """Any exception on this thread, be it of a policy, a signal or a warning, stops the work."""
        wait_for_abandoned_calls()
        outcome: Future[Result] = Future()
        try:
            threading.Thread(target=self._work, args=(work, outcome), name="rackcast", daemon=True).start()
            while (errand := self._next_errand()) is not None:
                errand()
                self._replies.put(True)
            self.attend()
        except BaseException:
            self._abandon()
            raise
        finally:
            self._progress.erase()
        try:
            return outcome.result()
        finally:
            # Its exception refers to this frame, and the cycle would keep the inputs until a collection.
            del outcome

    def on_calling_thread(self, errand: Callable[[], None]) -> bool:
        """The working thread has the caller's thread run `errand`. Returns False if the caller has given up."""
        self._errands.put(errand)
        return self._replies.get()

    def attend(self) -> None:
        """For the calling thread: passes on warnings and progress."""
        if os.getpid() != self._process:
            raise Error("a call cannot go on in a process that was forked during it")
        for message in self.channel.warnings()[self._warnings_given :]:
            self._warnings_given += 1
            self._progress.erase()
            warnings.warn(message, InputWarning, stacklevel=callers_stack_level())
        self._progress.show(*self.channel.progress())

    def _work(self, work: Callable[[], Result], outcome: Future[Result]) -> None:
        working.add(self)
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            del outcome
            working.discard(self)
            self.has_ended.set()
            self._errands.put(None)

    def _next_errand(self) -> Callable[[], None] | None:
        while True:
            self.attend()
            try:
                return self._errands.get(timeout=POLL_S)
            except queue.Empty:
                pass

    def _abandon(self) -> None:
        self._replies.put(False)
        self.channel.stop()
        self.is_abandoned = True
        self.has_ended.wait(PATIENCE_AT_STOP_S)


def wait_for_abandoned_calls() -> None:
    """An abandoned call may still hold the folder that the next call resumes."""
    for call in list(working):
        if call.is_abandoned:
            call.has_ended.wait(PATIENCE_LATER_S)
            call.is_abandoned = False


@atexit.register
def stop_every_call() -> None:
    """The library must be at rest when the interpreter ends."""
    calls = list(working)
    for call in calls:
        call.channel.stop()
    for call in calls:
        call.has_ended.wait(PATIENCE_LATER_S)


os.register_at_fork(after_in_child=working.clear)
