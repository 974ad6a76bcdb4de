"""Runs a command on behalf of the viewer, and ends with it however it ends."""

import _thread
import os
import threading

from shadows.cli import main


def _wait_for_the_parent() -> None:
    os.read(0, 1)  # returns when the parent's end of the pipe closes
    _thread.interrupt_main()


if __name__ == "__main__":
    threading.Thread(target=_wait_for_the_parent, daemon=True).start()
    main()
