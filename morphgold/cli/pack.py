"""`morphgold pack`."""

from pathlib import Path
from typing import Annotated

import typer

from morphgold.cli.app import Force, Lang, app, group, opened

pack = group("Describe a language in a pack.")
app.add_typer(pack, name="pack")


@pack.command()
def draft(
    context: typer.Context,
    lang: Lang,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write, if not packs/LANG.toml."),
    ] = None,
    force: Force = False,
) -> None:
    """Write the affixes that were learned as a language pack, for a linguist to edit."""
    affixes = opened(context).draft_pack(**context.params)
    listed, file = affixes["listed"].sum(), output or f"packs/{lang}.toml"
    typer.echo(f"{file}: {listed} affixes listed, {(~affixes['listed']).sum()} suggested", err=True)
