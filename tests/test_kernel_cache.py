import re
import subprocess
import sys
from pathlib import Path

import morphgold

PACKAGE = Path(morphgold.__file__).parent
CALLEE = """
from morphgold.compiled.caching import leaf

@leaf
def inner():
    return {}
"""
CALLER = """
from morphgold.compiled.caching import kernel
from callee import inner

@kernel
def outer():
    return inner()

print(outer(), "cached" if outer.stats.cache_hits else "compiled")
"""


def test_a_kernel_is_cached_until_one_that_it_calls_changes(tmp_path):
    def run(answer):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        return subprocess.check_output([sys.executable, "-B", tmp_path / "caller.py"], text=True)

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(2)] == ["1 compiled\n", "1 cached\n", "2 compiled\n"]


def test_kernels_import_nothing_from_beyond_the_folder_that_is_hashed():
    sources = {path: path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    folders = {path.parent for path, text in sources.items() if "compiled.caching import" in text}
    assert folders
    for path in (path for path in sources if path.parent in folders):
        folder = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
        imported = re.findall(r"(?:from|import) (morphgold\S*)", sources[path])
        allowed = (folder, "morphgold.compiled.caching")
        assert [module for module in imported if not module.startswith(allowed)] == [], path
        assert "cache=True" not in sources[path] or path.name == "caching.py", path
