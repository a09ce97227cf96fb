import ast
from collections import defaultdict
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "morphgold"


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert "Workspace" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
