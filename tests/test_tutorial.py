import os
import re
import subprocess
import sys
from pathlib import Path

from morphgold import load_tokenizer

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def test_the_tutorial_works_as_written(tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        encoding="utf-8",
    )
    assert "भारत @@ीय @@ों" in printed and "भारतीय @@ों" in printed
    assert "the gold changed" in printed and "#हीन is a suffix" in printed
    assert "उप @@राष्ट्र @@पति" in printed
    assert "राष्ट्र @@पति\t0.9900\treviewed" in (tmp_path / "hi.tsv").read_text("utf-8")
    assert "20 new answers: 20 accepted" in printed
    assert "| `reviewed` | 21 |" in (tmp_path / "releases/1.0/README.md").read_text("utf-8")
    assert load_tokenizer(tmp_path / "hi-sutra").vocab_size == 8000
