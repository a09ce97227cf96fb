"""`Workspace.tokenizers`: training, scoring and comparing tokenizers."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from morphgold import progress
from morphgold.db.purposes import Purpose
from morphgold.errors import MorphgoldError, member
from morphgold.evaluate.statistics import RESAMPLES, Score, to_frame
from morphgold.files import digest
from morphgold.ingest.counting import count_pretokens
from morphgold.morphology import frames
from morphgold.morphology.analysis import Analysis, Depth, Tier
from morphgold.pipeline.artifacts import results
from morphgold.pipeline.gold import scoring
from morphgold.pipeline.gold.segmenter import SegmenterTarget
from morphgold.pipeline.project import AnyPath, Paths, Project, listed
from morphgold.pipeline.sources import shelf, texts
from morphgold.pipeline.tokenizers.settings import TokenizerSettings
from morphgold.pipeline.tokenizers.target import READS_GOLD, TokenizerTarget
from morphgold.version import __version__

if TYPE_CHECKING:
    from morphgold.evaluate.semantics import Recoverability
    from morphgold.export.publishing import Pushed
    from morphgold.tokenizers.base import Tokenizer
    from morphgold.tokenizers.regeneration import Difference

log = logging.getLogger(__name__)

TASK = "tokenizer"

_SEMANTIC_TEXT = 40_000_000  # bytes


class Tokenizers:
    """A tokenizer is named by its folder or its Hub id, after `flota:` to wrap it in FLOTA."""

    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store

    def train(
        self,
        kind: str,
        *,
        lang: str | Sequence[str],
        vocab_size: int,
        output: AnyPath,
        track: bool = True,
        **options: Any,
    ) -> Path:
        """Train a tokenizer into a folder. Options are the settings of `[[tokenizers]]`."""
        name = self._project.name_of(output)
        if options.get("release"):
            # The copy on the shelf stays what it is, whatever becomes of a folder or a repository.
            release = shelf.find(self._project, options["release"])
            options["release"] = shelf.pin(self._project, release)
        settings = TokenizerSettings.of(
            kind=kind, lang=lang, vocab_size=vocab_size, output=name, **options
        )
        target = TokenizerTarget(self._project, settings)
        target.check()
        for code in () if settings.release else target.langs:
            if kind in READS_GOLD and settings.min_tier is Tier.PREDICTED:
                SegmenterTarget.of(self._project, code).ensure()
        target.build(track=track)
        return target.path

    def push(
        self,
        folder: AnyPath,
        repository: str,
        *,
        tag: str | None = None,
        public: bool = False,
        parent_commit: str | None = None,
    ) -> "Pushed":
        """Make one commit and a tag in a model repository. Doing it again changes nothing."""
        from morphgold.pipeline.tokenizers.hub import push

        target = next((t for t in self._tracked() if t.name == self._project.name_of(folder)), None)
        return push(
            self._project,
            folder,
            target,
            repository,
            tag=tag,
            public=public,
            parent_commit=parent_commit,
        )

    def _tracked(self) -> list[TokenizerTarget]:
        return [
            TokenizerTarget(self._project, TokenizerSettings.of(**record.settings, output=name))
            for name, record in self._store.artifacts.all().items()
            if record.kind == TokenizerTarget.kind and self._project.path_of(name).exists()
        ]

    def _load(self, given: Paths, lang: str | None) -> dict[str, tuple[AnyPath, "Tokenizer"]]:
        from morphgold.tokenizers.kinds import load_tokenizer

        chosen = listed(given) or [t.path for t in self._tracked() if lang in (None, *t.langs)]
        if not chosen:
            raise MorphgoldError("name a tokenizer, or make one with `morphgold tokenizer train`")
        return {
            results.subject_name(self._project, name): (name, load_tokenizer(name))
            for name in chosen
        }

    def encode(
        self,
        tokenizer: AnyPath,
        files: Paths,
        *,
        output: AnyPath,
        column: str | None = None,
        lines: bool = False,
        cluster: str | None = None,
    ) -> int:
        """Write the ids of a corpus to a `.npy` or a `.bin` file. Returns their number."""
        from morphgold.pipeline.sources.token_ids import encode_files

        return encode_files(tokenizer, files, output, column=column, lines=lines, cluster=cluster)

    def compare(
        self, text: str, tokenizers: Paths = (), *, lang: str | None = None
    ) -> pl.DataFrame:
        """`tokenizer, tokens, pieces` for a text. By default, those of the workspace."""
        loaded = self._load(tokenizers, lang)
        rows = [(name, len(p := _readable(t, text)), p) for name, (_, t) in loaded.items()]
        return pl.DataFrame(rows, ["tokenizer", "tokens", "pieces"], orient="row")

    def diff(
        self, old: AnyPath, new: AnyPath | None = None, *, lang: str | None = None, text: Paths = ()
    ) -> "Difference":
        """Two tokenizers, or one and its version before the last rebuild, on a text or a corpus."""
        from morphgold.tokenizers.kinds import load_tokenizer
        from morphgold.tokenizers.regeneration import difference

        names = {self._project.name_of(path) for path in (old, new) if path}
        known = [target for target in self._tracked() if target.name in names]
        if new is None:
            if not known or not known[0].previous.exists():
                raise MorphgoldError(f"{old} has not been rebuilt here; name two tokenizers")
            old, new = known[0].previous, old
        if files := listed(text):
            counts = [count_pretokens(block) for block in texts.blocks(texts.file_documents(files))]
        elif langs := [lang] if lang else known and known[0].langs:
            self._project.require(langs[0])
            counts = [self._store.corpora.pretoken_counts(code) for code in langs]
        else:
            raise MorphgoldError("name the text to compare them on, with --lang or --text")
        corpus = (
            pl.concat(counts)
            .group_by("pretoken")
            .sum()
            .filter(pl.col("pretoken").str.strip_chars() != "")
        )
        return difference(load_tokenizer(old), load_tokenizer(new), corpus)

    def evaluate(
        self,
        tokenizers: Paths = (),
        *,
        lang: str,
        gold: Paths = (),
        text: Paths = (),
        depth: str | None = None,
        semantic: bool = True,
        plot: AnyPath | None = None,
    ) -> pl.DataFrame:
        """Score tokenizers, by default the language's, and store the scores.

        Boundaries are scored on `gold`, else on the held-out sources. `text` should be unseen.
        """
        from morphgold.evaluate import plots
        from morphgold.evaluate import tokenizer as metrics

        if plot:
            plots.check_name(Path(plot))
        loaded = self._load(tokenizers, lang)
        truth, at = self._truth(lang, [Path(file) for file in listed(gold)], depth)
        lines = texts.read_sentences(listed(text))
        if not lines and (lines := self._store.corpora.sentences(lang, 5000)):
            log.warning("fertility is measured on training text; name unseen text with --text")
        with self._store.reading():
            entries = (
                self._project.language(lang)
                .to(Purpose.SHOW)
                .entries(depth=at)
                .head(5 * metrics.MISSPELLED_WORDS)
            )
        changes = metrics.misspellings(list(frames.analyses(entries)) or [own[0] for own in truth])
        if not (truth or lines or changes):
            raise MorphgoldError("nothing to score on; name a --gold or a --text")
        vectors = self._vectors(lang) if semantic else None

        def scores(tokenizer: "Tokenizer") -> Iterator[Score]:
            yield from metrics.alignment(tokenizer, truth)
            yield from metrics.efficiency(tokenizer, lines)
            yield from metrics.robustness(tokenizer, changes)
            yield from vectors.scores(tokenizer) if vectors else ()

        data = f"depth:{at}|gold:{digest(truth)[:12]}|words:{len(truth)}|text:{digest(lines)[:12]}"
        found = pl.concat(
            to_frame(
                TASK,
                name,
                scores(t),
                f"tokenizer:{t.fingerprint}|{data}|resamples:{RESAMPLES}|version:{__version__}",
            )
            for name, (_, t) in progress.track(list(loaded.items()), "Scoring tokenizers")
        )
        read = {name: [given, *listed(gold), *listed(text)] for name, (given, _) in loaded.items()}
        results.save_scores(self._project, lang, found, read)
        found = found.select(pl.lit(lang).alias("lang"), pl.exclude("task"))
        if plot:
            plots.save(plots.f1_against_fertility(found), Path(plot))
        return found

    def _truth(
        self, lang: str, files: Sequence[Path], depth: str | None
    ) -> tuple[list[list[Analysis]], Depth | None]:
        """Each word's right analyses, unless the workspace could learn from its label."""
        at = member(Depth, depth) if depth else None
        if not files and not any(source.held_out for source in self._store.sources.of(lang)):
            log.warning("boundaries are not scored; name a --gold, or ingest one --held-out")
            return [], at
        truth, at = scoring.read_truth(self._project, lang, files, at)
        with self._store.reading():
            labels = self._project.language(lang).to(Purpose.LEARN).labels
        truth = truth.drop_nulls("segments").sort("word", "rank")
        unseen = truth.filter(
            ~pl.col("word").str.to_lowercase().is_in(labels["word"].str.to_lowercase().implode())
        )
        if learned := truth["word"].n_unique() - unseen["word"].n_unique():
            log.warning(
                "%s words are not scored, because the gold has their labels", f"{learned:,}"
            )
        by_word = defaultdict(list)
        for analysis in frames.analyses(unseen):
            by_word[analysis.word].append(analysis)
        return list(by_word.values()), at

    def _vectors(self, lang: str) -> "Recoverability | None":
        try:
            from morphgold.evaluate.semantics import Recoverability

            with progress.bar("Learning word vectors"):
                return Recoverability(
                    texts.blocks(texts.corpus_documents(self._project, lang, limit=_SEMANTIC_TEXT))
                )
        except MorphgoldError as error:
            log.warning("semantic recoverability is not scored: %s", error)
            return None


def _readable(tokenizer: "Tokenizer", text: str) -> list[str]:
    """A byte-level tokenizer's names are unreadable, so the text they cover stands for them."""
    if tokenizer.keeps_to_pretokens or not tokenizer.is_plain:
        return tokenizer.pieces(text)
    return [text[start:end] for start, end in tokenizer.spans(text)]
