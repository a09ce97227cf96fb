"""`morphgold demo`. What it shows is computed: only the words are chosen."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

import morphgold
from morphgold.cli.app import app
from morphgold.cli.printing import print_rows
from morphgold.cli.workspace import Folder

if TYPE_CHECKING:
    from morphgold.pipeline.workspace import Workspace

_WORDS = {
    "hi": ("लड़कियों", "किताबें", "चलेंगे", "भारतीयों", "राष्ट्रपति", "अनुभवहीन", "सूर्योदय", "कहानी"),
    "en": ("batting", "stories", "unkindness", "rebuilding", "governments", "news"),
}
# SuTRA never cuts an akshara, so it is shown words whose morphs meet between two.
_TOKENIZED = {
    "hi": ("sutra", ("राष्ट्रपति", "अनुभवहीन", "असफलता", "ईमानदार")),
    "en": ("morphpiece", ("batting", "stories", "rebuilding", "governments")),
}


@app.command()
def demo(context: typer.Context, folder: Folder = None) -> None:
    """Run everything on real Hindi and English vocabularies, offline, in a new workspace."""
    path = folder or context.obj or Path("demo")
    # A demo has no business in a shared database.
    with morphgold.Workspace.init(path, recipe="demo", database_url="") as workspace:
        for lang in _WORDS:  # The splits come first, since the rest takes longer.
            workspace.ingest_corpus("wordfreq", lang=lang)
            workspace.decompose(lang)
            _show_splits(workspace, lang)
        workspace.run()
        for lang in _WORDS:
            _show_tokens(workspace, lang)
        if not (workspace.path / "releases/0.1").exists():
            workspace.releases.create("0.1", output=workspace.path / "releases/0.1")
        workspace.report()
    command = shlex.join([*_program(), "-C", str(path)])
    print(f"{path} has the gold in exports/ and releases/, and the tokenizers in tokenizers/.")
    print(f"Open {path}/report.html, or try:")
    print(f"  {command} show लड़कियों --lang hi")
    print(f"  echo unhelpfulness | {command} segment --lang en")


def _show_splits(workspace: "Workspace", lang: str) -> None:
    splits = workspace.segment(_WORDS[lang], lang=lang).select("word", "segments", "canonical")
    rows = [
        (word, segments.replace(" @@", "|"), canonical.replace(" @@", " + "))
        for word, segments, canonical in splits.iter_rows()
    ]
    print_rows([(lang, "split", "restored"), *rows])
    print(flush=True)


def _show_tokens(workspace: "Workspace", lang: str) -> None:
    kind, words = _TOKENIZED[lang]
    tokenizer = morphgold.load_tokenizer(workspace.path / "tokenizers" / f"{lang}-{kind}")
    rows = [(word, " ".join(tokenizer.pieces(f" {word}")).strip()) for word in words]
    print_rows([(lang, f"{kind} tokens"), *rows])
    print(flush=True)


def _program() -> list[str]:
    """What runs this morphgold from the current folder. `make demo` puts none on the PATH."""
    script, on_path = Path(sys.argv[0]), shutil.which("morphgold")
    if script.stem != "morphgold":
        return [sys.executable, "-m", "morphgold"]
    if on_path and Path(on_path).resolve() == script.resolve():
        return ["morphgold"]
    return [sys.argv[0]]
