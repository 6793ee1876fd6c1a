"""A child process that answers calls, and whose death or silence its parent survives."""

from __future__ import annotations

import pickle
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


class WorkerLost(Exception):
    """The child crashed, or did not answer in time."""


def _serve(connection: Connection, parents_end: Connection, server: Callable[..., Any]) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            request = connection.recv()
            reply: tuple[Any, Exception | None]
            try:
                reply = server(*request), None
            except Exception as error:
                reply = None, error
            connection.send(reply)
    except (EOFError, OSError):
        return


class Worker:
    def __init__(self, server: Callable[..., Any]) -> None:
        import multiprocessing

        # A spawned child would run a setup.py that has no main guard a second time.
        context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")
        self.connection, childs_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(childs_end, self.connection, server))
        try:
            self._process.start()
        except (OSError, AssertionError) as error:  # a daemonic process may not have children
            raise WorkerLost(f"could not be started ({error})") from error
        finally:
            childs_end.close()
        self.pid: int = self._process.pid

    def send(self, *request: object) -> None:
        self.send_pickled(pickle.dumps(request))

    def send_pickled(self, request: bytes) -> None:
        try:
            self.connection.send_bytes(request)
        except OSError as error:
            raise WorkerLost("crashed") from error

    def receive(self, seconds: float | None = None) -> Any:
        try:
            if not self.connection.poll(seconds):
                raise WorkerLost(f"took more than {seconds:.0f} s")
            answer, error = self.connection.recv()
        except (EOFError, OSError) as lost:
            raise WorkerLost("crashed or ran out of memory") from lost
        if error is not None:
            raise error
        return answer

    def stop(self) -> None:
        self.connection.close()
        self._process.kill()

    def close(self) -> None:
        self.stop()
        self._process.join()
