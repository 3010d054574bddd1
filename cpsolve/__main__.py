"""The entry point of `cpsolve` and of `python -m cpsolve`."""

import os
import signal


def main() -> None:
    # Until the imports are done there is nothing to clear away, and no one to catch Ctrl-C.
    on_interrupt = signal.getsignal(signal.SIGINT)
    if callable(on_interrupt):
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    from cpsolve.cli import run

    signal.signal(signal.SIGINT, on_interrupt)
    # A plain kill unwinds like Ctrl-C, so that child processes and drafts are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run()


if __name__ == "__main__":
    main()
