"""The report: the state of a workspace, as one HTML file that needs no network."""

import base64
import hashlib
from collections.abc import Callable
from pathlib import Path

import jinja2
import polars as pl

from morphgold.morphology.analysis import Tier
from morphgold.pipeline.artifacts.outputs import Outputs
from morphgold.pipeline.project import AnyPath, Project
from morphgold.pipeline.report import scores, sections
from morphgold.version import __version__

_HERE = Path(__file__).parent
_SCRIPTS = ("tables.js", "search.js", "drawing.js", "explorer.js")
_OLD_HEAD = " · morphgold</title>\n<style>".encode()


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "–" if value is None else f"{value:,}" if type(value) is int else str(value)


def write_report(
    project: Project,
    output: AnyPath | None,
    status: pl.DataFrame,
    progress: Callable[[str], object],
    *,
    force: bool,
) -> Path:
    """`progress` gives that of a language's review."""
    outputs = Outputs(project, "report", force=force)
    path = outputs.allowed(output or project.root / "report.html")
    if not outputs.versions(path) and _is_an_old_report(path):
        outputs = Outputs(project, "report", force=True)
    with project.store.reading():
        languages = [
            sections.language(project, lang) | {"review": progress(lang)}
            for lang in project.store.runs.languages()
        ]
        scored = scores.section(project)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": _shown,
        "percent": lambda value: "–" if value is None else f"{value:.1%}",
        "base64": lambda text: base64.b64encode(text.encode()).decode(),
    }
    script = "\n".join((_HERE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    page = environment.get_template("page.html").render(
        title=project.root.name,
        version=__version__,
        tiers=[tier.value for tier in Tier],
        languages=languages,
        scores=scored,
        status=status,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with outputs.file(path) as draft:
        draft.write_bytes(page.encode())
    return path


def _is_an_old_report(path: Path) -> bool:
    """A store of schema 0001 kept no hash of its reports, which name no generator."""
    return path.is_file() and _OLD_HEAD in path.read_bytes()
