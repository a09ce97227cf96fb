"""The command line: parse, call, print."""

import sys

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    try:
        # Imported here, so that Ctrl-C is as quiet during the imports as after them.
        from morphgold.cli.process import run

        run(arguments)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
