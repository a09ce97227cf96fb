"""What was released keeps working. `tests/interfaces/` has the interface of each release."""

import json
import pkgutil
import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

import pytest
import typer

from tests.interfaces import frozen

RELEASES = {path.stem: json.loads(path.read_bytes()) for path in frozen.FOLDER.glob("*.json")}


@pytest.fixture(scope="module")
def current():
    return frozen.interface()


@pytest.mark.parametrize("version", sorted(RELEASES))
def test_all_that_was_released_is_still_there(current, version):
    assert list(frozen.breaches(RELEASES[version], current)) == []


def test_the_names_that_installed_scripts_and_saved_tokenizers_import():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    assert project["project"]["scripts"]["morphgold"] == "morphgold.cli:main"
    assert callable(pkgutil.resolve_name("morphgold.cli:main"))
    assert callable(pkgutil.resolve_name("morphgold.tokenizers.pretrained:MorphgoldTokenizer"))


def test_a_method_that_goes_is_noticed(monkeypatch, workspace):
    monkeypatch.setattr(type(workspace.review), "clear", None)
    noticed = frozen.breaches(RELEASES["0.1.0"], frozen.interface())
    assert list(noticed) == ["Workspace.review.clear is gone"]


class Split(NamedTuple):
    word: str
    tier: str


class Shorter(NamedTuple):
    word: str


def show(word, depth=0, *, lang, force=False) -> "Split": ...
def widened(word, depth=None, lang="hi", *, force=None, gloss=False) -> Split: ...
def without_force(word, depth=0, *, lang) -> Split: ...
def reordered(word, gloss=False, depth=0, *, lang, force=False) -> Split: ...
def by_place_only(word, /, depth=0, *, lang, force=False) -> Split: ...
def demanding(word, depth, *, lang, author, force=False) -> Split: ...
def without_tier(word, depth=0, *, lang, force=False) -> "Shorter": ...


@pytest.mark.parametrize(
    ("changed", "breaches"),
    [
        (widened, []),
        (without_force, ["show lost force="]),
        (reordered, ["show lost depth in place 2"]),
        (by_place_only, ["show lost word="]),
        (demanding, ["show now needs depth", "show now needs author"]),
        (without_tier, ["show lost result.tier"]),
    ],
)
def test_a_changed_signature_is_noticed_if_it_breaks_a_call(changed, breaches):
    before, after = ({"show": list(frozen.function_uses(f))} for f in (show, changed))
    assert list(frozen.breaches(before, after)) == breaches


def test_a_changed_command_is_noticed():
    def before(words: list[str], lang: Annotated[str, typer.Option("--lang", "-l")] = ""): ...

    def after(word: str, lang: Annotated[str, typer.Option("--lang")]): ...

    def described(function):
        app = typer.Typer(add_completion=False)
        app.command()(function)
        return dict(frozen.commands(typer.main.get_command(app), "show"))

    assert list(frozen.breaches(described(before), described(after))) == [
        "show lost several of argument 1",
        "show lost -l VALUE",
        "show now needs --lang VALUE",
    ]
