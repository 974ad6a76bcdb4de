"""Runs jfa-shadows. Try `python app.py --help`. A wheel has this file as `jfa_shadows`."""

import gc
import os
import signal


def _leave(*_: object) -> None:
    os.write(2, b"Interrupted.\n")
    os._exit(130)


def main() -> None:
    # An exception would not do here: compiled modules turn it into an ImportError.
    usual = signal.signal(signal.SIGINT, _leave)
    gc.disable()  # importing makes no garbage, and looking for some would take a fifth of the time
    from shadows import cli

    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGINT, usual)
    cli.main()


if __name__ == "__main__":
    main()
