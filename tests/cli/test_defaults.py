import ast
from pathlib import Path

import morphgold

PACKAGE = Path(morphgold.__file__).parent
ONLY_PRINTED = {"limit"}


def literal_defaults(path):
    for function in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(function, ast.FunctionDef) and function.decorator_list:
            arguments = function.args.args[::-1]
            for argument, default in zip(arguments, function.args.defaults[::-1], strict=False):
                if isinstance(default, ast.Constant) and type(default.value) in (str, int, float):
                    yield argument.arg


def test_no_command_declares_a_default_of_its_own():
    declared = {name for path in PACKAGE.glob("cli/*.py") for name in literal_defaults(path)}
    assert declared == ONLY_PRINTED
