"""`morphgold review`."""

import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from morphgold.cli.app import Json, Lang, app, depth_option, group, opened
from morphgold.cli.printing import print_frame, print_json, print_rows
from morphgold.cli.words import read_lines
from morphgold.errors import MorphgoldError
from morphgold.morphology.analysis import Depth
from morphgold.pipeline.review import defaults

if TYPE_CHECKING:
    import polars as pl

review = group("Have people review words, in Label Studio or in spreadsheets.")
app.add_typer(review, name="review")

Queue = Annotated[
    str | None,
    typer.Option(help="learn, family, llm, suspect, adjudication or audit. By default, all."),
]
Limit = Annotated[
    int | None, typer.Option(min=0, help="Top up to this many waiting tasks, or rows of a sheet.")
]
Words = Annotated[list[str] | None, typer.Option("--word", help="Review this word.")]
WordFile = Annotated[Path | None, typer.Option("--file", help="Review these words, one a line.")]
Root = Annotated[str | None, typer.Option(help="Review the words with this root.")]
Affix = Annotated[str | None, typer.Option(help="Review the words with this affix: un#, #ing.")]
Family = Annotated[
    str | None, typer.Option(help="Review this morpheme's family in one task: un#, #ing, bank.")
]
ReviewDepth = Annotated[Depth | None, depth_option("How deep to split. By default, full.")]
AuditDepth = Annotated[
    Depth | None, depth_option("How deep to split. By default, as most of the gold is.")
]


def _words(words: list[str] | None, file: Path | None) -> list[str]:
    listed = [word for line in read_lines(file) for word in line.split()] if file else []
    if file and not listed:
        raise MorphgoldError(f"{file}: has no words")
    return [*(words or ()), *listed]


def _print_counts(rows: "pl.DataFrame", by: str, what: str, as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    counts = ", ".join(f"{n:,} {name}" for name, n in rows[by].value_counts(sort=True).iter_rows())
    print(f"{len(rows):,} {what}" + (f": {counts}" if counts else ""))


def _print_answers(answers: "pl.DataFrame", as_json: bool, returned: str) -> None:
    _print_counts(answers, "verdict", "new answers", as_json)
    if not as_json and len(unreadable := answers.filter(verdict="unreadable")):
        print(f"These are kept, and {returned}:")
        print_rows(unreadable.select("origin", "reviewer", "word", "reason").rows(), "  ")


@review.command()
def serve(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="8080, if it is free.")] = None,
) -> None:
    """Run Label Studio on this machine until it is interrupted, installing it if need be."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # The server then stops with us.
    with opened(context).review.serve(port=port) as served:
        rows = [("Label Studio", served.url), ("invitation for reviewers", served.invitation)]
        owner = [("the owner's password is in", served.account_file)] if served.account_file else []
        print_rows([*rows, *owner])
        sys.stdout.flush()
        while served.is_running():
            time.sleep(1)
        if served.account_file:
            log = served.account_file.with_name("server.log")
            raise MorphgoldError(f"Label Studio has stopped; {log} says why")


@review.command()
def push(
    context: typer.Context,
    lang: Lang,
    queue: Queue = None,
    limit: Limit = None,
    words: Words = None,
    file: WordFile = None,
    root: Root = None,
    affix: Affix = None,
    family: Family = None,
    depth: ReviewDepth = None,
    double_share: Annotated[
        float | None, typer.Option(help="The share of words that go to two reviewers.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Send words and families to Label Studio. Repeating it sends none twice."""
    sent = opened(context).review.push(
        lang,
        queue=queue,
        limit=limit,
        words=_words(words, file),
        root=root,
        affix=affix,
        family=family,
        depth=depth,
        double_share=double_share,
    )
    _print_counts(sent, "queue", "tasks sent", as_json)


@review.command()
def pull(
    context: typer.Context,
    lang: Annotated[str | None, typer.Option("--lang", "-l", help="By default, all.")] = None,
    as_json: Json = False,
) -> None:
    """Record the answers in Label Studio."""
    _print_answers(
        opened(context).review.pull(lang),
        as_json,
        "the next `review push` returns them to their authors",
    )


@review.command()
def sync(
    context: typer.Context,
    lang: Lang,
    limit: Limit = None,
    depth: ReviewDepth = None,
    watch: Annotated[bool, typer.Option("--watch", help="Go on until interrupted.")] = False,
    interval: Annotated[
        float, typer.Option(min=0, help="Seconds between rounds.")
    ] = defaults.SYNC_SECONDS,
    as_json: Json = False,
) -> None:
    """Pull, retrain the segmenter, and top the queue up."""
    answers = opened(context).review.sync(
        lang, limit=limit, depth=depth, watch=watch, interval=interval
    )
    _print_answers(answers, as_json, "have been returned to their authors")


@review.command()
def clear(context: typer.Context, lang: Lang, queue: Queue = None) -> None:
    """Withdraw the open tasks. Answers stay."""
    print(f"{opened(context).review.clear(lang, queue=queue):,} tasks were withdrawn.")


@review.command()
def export(
    context: typer.Context,
    lang: Lang,
    output: Annotated[Path, typer.Option("--output", "-o", help="An .xlsx, .csv or .tsv file.")],
    queue: Queue = None,
    limit: Limit = None,
    words: Words = None,
    file: WordFile = None,
    root: Root = None,
    affix: Affix = None,
    family: Family = None,
    depth: ReviewDepth = None,
    as_json: Json = False,
) -> None:
    """Write a queue to a spreadsheet, for review without a server."""
    written = opened(context).review.write_sheet(
        lang,
        output=output,
        queue=queue,
        limit=limit,
        words=_words(words, file),
        root=root,
        affix=affix,
        family=family,
        depth=depth,
    )
    _print_counts(written, "queue", f"words in {output}", as_json)


@review.command("import")
def import_(
    context: typer.Context,
    file: Path,
    reviewer: Annotated[
        str | None, typer.Option(help="Who answered. Else the column `reviewer`, else you.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Record the answers in a spreadsheet."""
    answers = opened(context).review.read_sheet(file, reviewer=reviewer)
    _print_answers(answers, as_json, "the next `review export` puts them at the top of its sheet")


@review.command()
def audit(
    context: typer.Context,
    lang: Lang,
    size: Annotated[int, typer.Option(min=1, help="Words from each tier.")] = defaults.AUDIT_SIZE,
    depth: AuditDepth = None,
    seed: Annotated[int | None, typer.Option(help="To draw the same sample again.")] = None,
    as_json: Json = False,
) -> None:
    """Draw a random sample of each tier. `push` or `export` hands it out; `status` scores it."""
    print_frame(opened(context).review.draw_audit(lang, size=size, depth=depth, seed=seed), as_json)


@review.command()
def status(context: typer.Context, lang: Lang, as_json: Json = False) -> None:
    """The queues, agreement, each reviewer's pace and accuracy, and the audit."""
    progress = opened(context).review.status(lang)
    if as_json:
        print_json(vars(progress) | {"agreement": vars(progress.agreement)})
        return
    for table in (progress.queues, progress.reviewers, progress.audit):
        if not table.is_empty():
            print_frame(table)
            print()
    print_rows(
        [
            ("words that two have decided", progress.agreement.words),
            ("exact match", progress.agreement.exact_match),
            ("Krippendorff's α on boundaries", progress.agreement.alpha),
            ("words that need an adjudicator", len(progress.unsettled)),
        ]
    )


@review.command()
def runs(context: typer.Context, lang: Lang, as_json: Json = False) -> None:
    """List the runs of reviewers and LLMs that can be retracted."""
    print_frame(opened(context).review.runs(lang), as_json)


@review.command()
def retract(
    context: typer.Context,
    lang: Lang,
    reviewer: Annotated[str | None, typer.Option(help="All that this person decided.")] = None,
    run: Annotated[int | None, typer.Option(help="One run, from `review runs`.")] = None,
) -> None:
    """Withdraw one reviewer's work, or one run. It stays in the history."""
    words = opened(context).review.retract(lang, reviewer=reviewer, run=run)
    print(f"The decisions about {words:,} words were retracted.")
