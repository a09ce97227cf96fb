"""`morphgold tokenizer`."""

from pathlib import Path
from typing import Annotated

import typer

from morphgold.cli.app import (
    Cluster,
    Json,
    MinTier,
    ParentCommit,
    Public,
    Repository,
    Track,
    app,
    group,
    opened,
)
from morphgold.cli.printing import print_frame, print_json, print_pushed, print_rows
from morphgold.morphology.analysis import Depth, Tier

tokenizer = group("Train and use tokenizers.")
app.add_typer(tokenizer, name="tokenizer")

Named = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TOKENIZER]...", help="Folders or Hub ids. By default, the workspace's."
    ),
]
AnyLang = Annotated[str | None, typer.Option("--lang", "-l", help="Language code.")]


@tokenizer.command()
def train(
    context: typer.Context,
    kind: Annotated[
        str,
        typer.Argument(
            help="morph, sutra, morphpiece, morphtok, bpe, wordpiece, unigram, "
            "sentencepiece or superbpe."
        ),
    ],
    lang: Annotated[
        list[str], typer.Option("--lang", "-l", help="One language, or several: hi,mr.")
    ],
    vocab_size: Annotated[int, typer.Option(help="Special and byte tokens included.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    depth: Annotated[
        Depth, typer.Option(help="inflection keeps derived stems and compounds whole.")
    ] = Depth.FULL,
    min_tier: MinTier = Tier.PREDICTED,
    min_confidence: Annotated[float, typer.Option(help="Leave out less certain predictions.")] = 0,
    extra_tokens: Annotated[
        float | None,
        typer.Option(
            help="morph, morphpiece: the share of tokens allowed above BPE's, such as 0.05."
        ),
    ] = None,
    fuse: Annotated[
        bool, typer.Option("--fuse", help="morphpiece: make tokens of common morph sequences.")
    ] = False,
    min_count: Annotated[int, typer.Option(help="morphpiece: drop morphs rarer than this.")] = 5,
    gamma: Annotated[float, typer.Option(help="sutra: the rigidity at the first merge.")] = 4.0,
    schedule: Annotated[
        str, typer.Option(help="sutra: how the rigidity falls, linear or exponential.")
    ] = "linear",
    transition: Annotated[
        float, typer.Option(help="superbpe: the share learned inside words.")
    ] = 0.9,
    flota: Annotated[
        int | None, typer.Option(metavar="K", help="Encode a word as its K longest tokens.")
    ] = None,
    keep_ids: Annotated[
        bool, typer.Option("--keep-ids", help="In a rebuild, let surviving tokens keep their ids.")
    ] = False,
    release: Annotated[
        str | None, typer.Option(help="Take the gold from this release, and not from the store.")
    ] = None,
    track: Track = True,
) -> None:
    """Train a tokenizer on the corpora and the gold."""
    opened(context).tokenizers.train(**context.params)
    typer.echo(f"{output}: trained", err=True)


@tokenizer.command()
def encode(
    folder: Annotated[str, typer.Argument(metavar="TOKENIZER")],
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="A NumPy file, or bare numbers if it ends in .bin."),
    ],
    lines: Annotated[
        bool, typer.Option("--lines", help="Each line of text is a document.")
    ] = False,
    column: Annotated[str | None, typer.Option(help="The field that holds the text.")] = None,
    cluster: Cluster = None,
) -> None:
    """Turn a corpus into token ids. It needs no workspace."""
    from morphgold.pipeline.sources.token_ids import encode_files

    count = encode_files(folder, files, output, column=column, lines=lines, cluster=cluster)
    typer.echo(f"{output}: {count:,} tokens", err=True)


@tokenizer.command()
def compare(
    context: typer.Context,
    text: str,
    tokenizers: Named = None,
    lang: AnyLang = None,
    as_json: Json = False,
) -> None:
    """Show how each tokenizer splits a text."""
    found = opened(context).tokenizers.compare(text, tokenizers or (), lang=lang)
    if as_json:
        print_json(found)
    else:
        print_rows([(name, count, "|".join(pieces)) for name, count, pieces in found.iter_rows()])


@tokenizer.command()
def diff(
    context: typer.Context,
    old: str,
    new: Annotated[
        str | None, typer.Argument(help="Without it, the first is compared with its last version.")
    ] = None,
    lang: AnyLang = None,
    text: Annotated[
        list[Path] | None, typer.Option(help="Compare on this, not the corpus.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many tokens and words to show.")] = 20,
    as_json: Json = False,
) -> None:
    """Show the tokens added and removed, and the words that are now split differently."""
    found = opened(context).tokenizers.diff(old, new, lang=lang, text=text or ())
    if as_json:
        print_json(vars(found))
        return
    print_rows(
        [
            ("tokens added", len(found.added), "|".join(found.added[:limit])),
            ("tokens removed", len(found.removed), "|".join(found.removed[:limit])),
            ("tokens with another id", found.moved, ""),
            ("words split differently", len(found.words), f"{found.share:.2%} of running text"),
        ]
    )
    if limit and len(found.words):
        print()
        print_frame(found.words.head(limit))


@tokenizer.command()
def push(
    context: typer.Context,
    folder: Path,
    repository: Repository,
    tag: Annotated[str | None, typer.Option(help="By default, its release and its hash.")] = None,
    public: Public = False,
    parent_commit: ParentCommit = None,
) -> None:
    """Upload a tokenizer to the Hub, with a card that names its release."""
    print_pushed(opened(context).tokenizers.push(**context.params))
