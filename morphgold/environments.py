"""Programs whose dependencies clash with ours, each in a virtual environment of its own."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from morphgold.errors import MorphgoldError

log = logging.getLogger(__name__)


def last_line(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stderr or done.stdout).strip().rpartition("\n")[2]


def installed(requirement: str, size: str) -> Path:
    """The folder with the programs of `name==version`, which is installed the first time."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = cache / "morphgold" / requirement.replace("==", "-")
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{home}.lock"):
        if not (home / ".installed").exists():
            log.info("Installing %s into %s (%s, a few minutes)", requirement, home, size)
            for command in (
                [sys.executable, "-m", "venv", "--clear", str(home)],
                [str(programs / "python"), "-m", "pip", "install", requirement],
            ):
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                if done.returncode:
                    raise MorphgoldError(f"{requirement} could not be installed: {last_line(done)}")
            (home / ".installed").touch()
    return programs
