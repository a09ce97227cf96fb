import os
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.services
def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output_of = partial(subprocess.check_output, cwd=tmp_path, env=environment, encoding="utf-8")

    def python(*arguments):
        return output_of([sys.executable, *arguments])

    assert str(tmp_path) in python("-c", "import morphgold; print(morphgold.__file__)")
    shown = python("-m", "morphgold", "demo")
    assert "लड़क|ियों" in shown and "bat #ing" in shown
    show, segment = shown.splitlines()[-2:]
    assert "लड़क|ियों" in output_of(show, shell=True)
    assert "un @@help @@ful @@ness" in output_of(segment, shell=True)
    assert "stale" not in python("-m", "morphgold", "-C", "demo", "status")
