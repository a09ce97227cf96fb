"""Commands that build something from the store."""

from pathlib import Path
from typing import Annotated

import typer

from morphgold.cli.app import AtDepth, Lang, MinTier, Track, app, group, opened
from morphgold.morphology.analysis import Depth, Tier

tokenizer = group("Train and use tokenizers.")
app.add_typer(tokenizer, name="tokenizer")


@app.command()
def decompose(
    context: typer.Context,
    lang: Lang,
    model: Annotated[
        str | None, typer.Option(help="default, seq2seq or combined. Otherwise, as last time.")
    ] = None,
    checkpoint: Annotated[
        str | None, typer.Option(help="Fine-tune this seq2seq model, such as google/byt5-small.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Updates of the seq2seq model.")] = None,
) -> None:
    """Learn from whatever gold there is, and propose analyses for the gold set."""
    ranked = opened(context).decompose(lang, model=model, checkpoint=checkpoint, steps=steps)
    first = ranked.filter(rank=0)
    split = (first["segments"].list.len() > 1).sum()
    print(f"{lang}: {len(first):,} words analysed, {split:,} of them split")


@app.command()
def export(
    context: typer.Context,
    format: Annotated[
        str, typer.Argument(help="tsv, vocabulary, sigmorphon, morphtable or boundaries.")
    ],
    lang: Lang,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    depth: AtDepth = None,
    min_tier: MinTier = Tier.PREDICTED,
    min_count: Annotated[int, typer.Option(help="Leave out words rarer than this.")] = 0,
    track: Track = True,
) -> None:
    """Write the gold to a file."""
    rows = opened(context).export(
        format,
        lang=lang,
        output=output,
        depth=depth,
        min_tier=min_tier,
        min_count=min_count,
        track=track,
    )
    typer.echo(f"{output}: {len(rows):,} rows", err=True)


@tokenizer.command()
def train(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(help="sutra or morphpiece.")],
    lang: Lang,
    vocab_size: Annotated[int, typer.Option(help="Special and byte tokens included.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    depth: Annotated[
        Depth, typer.Option(help="inflection keeps derived stems and compounds whole.")
    ] = Depth.FULL,
    min_tier: MinTier = Tier.PREDICTED,
    min_confidence: Annotated[float, typer.Option(help="Leave out less certain predictions.")] = 0,
    gamma: Annotated[float, typer.Option(help="sutra: the rigidity at the first merge.")] = 4.0,
    schedule: Annotated[
        str, typer.Option(help="sutra: how the rigidity falls, linear or exponential.")
    ] = "linear",
    min_count: Annotated[int, typer.Option(help="morphpiece: drop morphs rarer than this.")] = 5,
    track: Track = True,
) -> None:
    """Train a tokenizer on the corpora and the gold."""
    opened(context).train_tokenizer(
        kind,
        lang=lang,
        vocab_size=vocab_size,
        output=output,
        depth=depth,
        min_tier=min_tier,
        min_confidence=min_confidence,
        gamma=gamma,
        schedule=schedule,
        min_count=min_count,
        track=track,
    )
    typer.echo(f"{output}: trained", err=True)
