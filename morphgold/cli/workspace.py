"""Commands on a whole workspace."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import morphgold
from morphgold.cli.app import Force, Json, app, opened
from morphgold.cli.printing import print_frame, print_json
from morphgold.pipeline import defaults

Folder = Annotated[Path | None, typer.Argument(help="The folder to make it in.")]


@app.command()
def init(
    context: typer.Context,
    folder: Folder = None,
    recipe: Annotated[
        str, typer.Option(help="empty, or papers for the data and sizes of SuTRA and MorphPiece.")
    ] = defaults.RECIPE,
) -> None:
    """Make a workspace."""
    with morphgold.Workspace.init(folder or context.obj or ".", recipe=recipe) as workspace:
        print(f"The workspace is {workspace.path}; its settings are in morphgold.toml.")


@app.command()
def run(context: typer.Context, force: Force = False, as_json: Json = False) -> None:
    """Do all that morphgold.toml describes, and rebuild what is stale."""
    steps = opened(context).run(force=force)
    due = steps.filter(steps["state"] != "current")
    if as_json:
        print_json(steps)
    elif steps.is_empty():
        print("Nothing to do: describe the work in morphgold.toml.", file=sys.stderr)
    elif due.is_empty():
        print("Everything is up to date.")
    else:
        print_frame(due)


@app.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """List sources and artifacts, and say which are stale and why."""
    steps = opened(context).status()
    if steps.is_empty() and not as_json:
        print("The workspace is empty. Start with `morphgold ingest`, or edit morphgold.toml.")
    else:
        print_frame(steps, as_json)


@app.command()
def report(
    context: typer.Context,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, the workspace's report.html.")
    ] = None,
    force: Force = False,
) -> None:
    """Write the state of the gold as one HTML file that works offline."""
    print(opened(context).report(output, force=force))


@app.command()
def backup(
    context: typer.Context,
    destination: Annotated[
        str, typer.Argument(help="A new SQLite file, or an empty database's URL.")
    ],
) -> None:
    """Copy the store while it is in use. This also moves it between SQLite and PostgreSQL."""
    opened(context).backup(destination)


@app.command()
def forget(context: typer.Context, output: Path) -> None:
    """Stop keeping a command's output up to date. Its files stay."""
    opened(context).forget(output)
