"""The application, and the options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

import morphgold
from morphgold.morphology.analysis import Depth, Tier

if TYPE_CHECKING:
    from morphgold.pipeline.workspace import Workspace


_STEPS = {
    "Start": ("init", "demo", "run", "status"),
    "Build the gold": ("ingest", "decompose", "verify", "review", "correct", "morpheme", "pack"),
    "Read it": ("show", "segment", "export", "report", "release"),
    "Use it": ("tokenizer", "train", "evaluate"),
    "Look after a workspace": ("backup", "forget"),
}


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """In the order of the work, and with summaries that are not cut short."""
        for title, names in ({"Commands": self.commands} if ctx.parent else _STEPS).items():
            helps = ((name, self.commands[name].help or "") for name in names)
            with formatter.section(title):
                formatter.write_dl([(name, text.partition("\n")[0]) for name, text in helps])


def group(help: str) -> typer.Typer:
    return typer.Typer(
        cls=_Group,
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = group("Build morphological gold standards, and the tokenizers that follow them.")

Lang = Annotated[str, typer.Option("--lang", "-l", help="Language code, such as hi or en.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def depth_option(help: str) -> Any:
    """For a depth at which words are split, which `partial` is not."""
    return typer.Option(metavar="<inflection|full>", help=help)


AtDepth = Annotated[
    Depth | None,
    depth_option(
        "inflection keeps derived stems and compounds whole; full also splits the stems of "
        "inflection-only gold. By default, each entry is as deep as its source."
    ),
]
MinTier = Annotated[Tier, typer.Option(help="Leave out entries below this tier.")]
Repository = Annotated[str, typer.Argument(help="On the Hub, as owner/name.")]
Public = Annotated[
    bool, typer.Option("--public", help="Let anyone see it. It is private otherwise.")
]
ParentCommit = Annotated[
    str | None, typer.Option(metavar="SHA", help="Replace this commit, which someone else made.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this dask scheduler's workers.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that is not as morphgold wrote it.")
]
Track = Annotated[bool, typer.Option(help="Let `status` and `run` keep the output up to date.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"morphgold {morphgold.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option("-C", "--workspace", metavar="DIR", help="The workspace, if not this folder."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = workspace


def opened(context: typer.Context) -> "Workspace":
    """A dry run gets a workspace that cannot be written to, so none can write by mistake."""
    read_only = bool(context.params.get("dry_run"))
    workspace: Workspace = morphgold.Workspace(context.obj or ".", read_only=read_only)
    return context.with_resource(workspace)
