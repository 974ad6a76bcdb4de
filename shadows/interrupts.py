"""What Ctrl-C and SIGTERM do to a command."""

import os
import signal
import sys


def leave_at_once_while_importing() -> None:
    """Under `python -m shadows`, as app.py does. Compiled modules would garble an exception."""
    is_program = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].endswith("shadows")
    if is_program and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)


def unwind_on_signals() -> None:
    """From here on they raise KeyboardInterrupt, so that scratch files are removed."""
    if signal.getsignal(signal.SIGINT) is _leave:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _leave(*_: object) -> None:
    os.write(2, b"Interrupted.\n")
    os._exit(130)
