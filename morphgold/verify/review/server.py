"""The Label Studio that a workspace runs, on loopback."""

import json
import logging
import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from morphgold import environments
from morphgold.atomic import atomic_file
from morphgold.errors import InputError, MorphgoldError, check_version
from morphgold.files import read_json
from morphgold.verify.review import blinding

log = logging.getLogger(__name__)

VERSION = "1.23.2"
FORMAT = 1

_HOST = "127.0.0.1"
_USUAL_PORT = 8080
_START_SECONDS = 600
_SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "EDITOR_KEYMAP": json.dumps({"annotation:submit": {"key": "enter", "mac": "enter"}}),
}
# The server reads many settings from the environment, and has no use for our secrets.
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE")


class Account(NamedTuple):
    """The owner of the server."""

    port: int
    email: str
    password: str
    token: str

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.port}"


def account_file(folder: Path) -> Path:
    return folder / "account.json"


def read_account(folder: Path) -> Account | None:
    path = account_file(folder)
    if not path.exists():
        return None
    stored = read_json(path)
    check_version(path, isinstance(stored, dict) and stored.get("format"), FORMAT)
    if missing := [name for name in Account._fields if name not in stored]:
        raise InputError(path, None, f"has no {missing[0]}")
    return Account(*(stored[name] for name in Account._fields))


def _write_account(folder: Path, account: Account) -> None:
    with atomic_file(account_file(folder)) as draft:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({"format": FORMAT, **account._asdict()}, indent=1))


def install() -> Path:
    """The server's program."""
    return environments.installed(f"label-studio=={VERSION}", "800 MB") / "label-studio"


def _free(port: int) -> int | None:
    """The port if it is free. For 0, any that is."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((_HOST, port))
        except OSError:
            return None
        return int(probe.getsockname()[1])


@contextmanager
def running(folder: Path, port: int | None) -> Iterator[tuple[Account, subprocess.Popen[bytes]]]:
    """Serve from a folder until the block ends. The port stays the same while it can."""
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        where = f" at {held.url}" if (held := read_account(folder)) else ""
        raise MorphgoldError(f"this workspace's Label Studio is already running{where}") from error
    try:
        program = install()
        account = read_account(folder) or Account(
            _USUAL_PORT, "owner@morphgold.invalid", secrets.token_urlsafe(12), secrets.token_hex(20)
        )
        chosen = _free(port) if port is not None else _free(account.port) or _free(0)
        if chosen is None:
            raise MorphgoldError(f"port {port} is in use; choose another with --port")
        account = account._replace(port=chosen)
        _write_account(folder, account)
        with _process(program, folder, account) as process:
            yield account, process
    finally:
        lock.release()


@contextmanager
def _process(program: Path, folder: Path, account: Account) -> Iterator[subprocess.Popen[bytes]]:
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
        **_SETTINGS,
        **_with_blinding(folder / "python"),
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        # Not as arguments, which every user of the machine can read.
        "LABEL_STUDIO_USERNAME": account.email,
        "LABEL_STUDIO_PASSWORD": account.password,
        "LABEL_STUDIO_USER_TOKEN": account.token,
    }
    options = ["--no-browser", "--enable-legacy-api-token", "--internal-host", _HOST]
    output = folder / "server.log"
    with output.open("wb") as file:
        process = subprocess.Popen(
            [program, "start", *options, "--port", str(account.port)],
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    try:
        log.info("Starting Label Studio")
        deadline = time.monotonic() + _START_SECONDS
        while not _listening(account.port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise MorphgoldError(f"Label Studio did not start; {output} says why")
            time.sleep(0.25)
        yield process
    finally:
        process.terminate()
        process.wait()


def _with_blinding(modules: Path) -> dict[str, str]:
    """Writes settings that add our middleware. Returns the environment that selects them."""
    modules.mkdir(exist_ok=True)
    shutil.copyfile(blinding.__file__, modules / "morphgold_blinding.py")
    (modules / "morphgold_settings.py").write_text(
        "from core.settings.base import *\n"  # The next reads these while it is imported.
        "from label_studio.core.settings.label_studio import *\n"
        "MIDDLEWARE.append('morphgold_blinding.Blinding')\n"
    )
    return {"PYTHONPATH": str(modules.resolve()), "DJANGO_SETTINGS_MODULE": "morphgold_settings"}


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
