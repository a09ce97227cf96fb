"""What the ranker knows of a candidate path: the corpus, the rules, and what the labels count."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from morphgold.decompose.deep_features import DeepFeatures
from morphgold.decompose.paths import pieces, size
from morphgold.decompose.tallies import FoldCounts, Values
from morphgold.decompose.unsupervised import Unsupervised

_form, _surface, _word = pl.col("form"), pl.col("surface"), pl.col("word")
_first, _last = pl.col("first"), pl.col("last")
_rule = pl.col("dropped") + " " + pl.col("added")
_opening = _word.str.head(pl.col("start")) + _form  # The word up to this morph, restored.
_closing = _word.str.slice(pl.col("start"))
_forms = pl.col("forms")

# Each of these is counted over the morphs of the labels, and looked up for those of a candidate.
_KEYS = {
    "form": _form,
    "placed": pl.concat_str(_form, _first, _last),
    "spelling": _surface + " " + _form,
    "pair": _form + " " + pl.when(_last).then(pl.lit("")).otherwise(_form.shift(-1)),
    "triple": pl.concat_str(
        pl.when(_first).then(pl.lit("")).otherwise(_form.shift()),
        _form,
        pl.when(_last).then(pl.lit("")).otherwise(_form.shift(-1)),
        separator=" ",
    ),
    "head": _forms.str.head(pl.col("form_start") + size("form")),
    "tail": _forms.str.slice(pl.col("form_start")),
    "opening": _opening,
    "before": pl.col("before"),
    "after": pl.col("after"),
    "context": pl.col("before").str.tail(2) + " " + pl.col("after"),
    "rule": _rule + " " + pl.col("after"),
    "rule_context": _rule + " " + _surface.str.tail(3) + " " + pl.col("after").str.head(1),
}
# Features that say most beside the same feature of the word's other candidates.
_RELATIVE = ("first_corpus", "first_family", "first_sisters", "first_mass", "first_rule", "tagger")


def _morphs(paths: pl.DataFrame) -> pl.DataFrame:
    morphs = pieces(paths)
    forms = paths.select(pl.coalesce("canonical", "segments")).to_series()
    return morphs.with_columns(forms=forms.gather(morphs["row"]))


def _cuts(words: pl.DataFrame, longest: int = 40) -> pl.DataFrame:
    """Every way to cut each word in two, the second part empty too."""
    cut = pl.int_ranges(pl.max_horizontal(1, size("word") - longest), size("word") + 1)
    cuts = words.with_columns(cut=cut).explode("cut")
    return cuts.with_columns(
        before=_word.str.head(pl.col("cut")), after=_word.str.slice(pl.col("cut"))
    )


class Features:
    def __init__(
        self, labels: pl.DataFrame, prior: Unsupervised, vocabulary: pl.DataFrame, *, deep: bool
    ) -> None:
        split = labels.filter(pl.col("segments").is_not_null(), ~pl.col("open"))
        morphs = _morphs(split)
        keys = morphs.select(**_KEYS)
        self._counted = {name: FoldCounts(keys[name], morphs["fold"]) for name in _KEYS}
        cuts = _cuts(split.select("word", "fold"))
        self._chances = {side: FoldCounts(cuts[side], cuts["fold"]) for side in ("before", "after")}
        context = cuts.select(_KEYS["context"]).to_series()
        self._chances["context"] = FoldCounts(context, cuts["fold"])
        rooted = labels.drop_nulls("root")
        self._roots = FoldCounts(rooted["root"], rooted["fold"])
        runs = pl.concat(
            [
                morphs.filter(~_first).select("fold", text=_opening),
                morphs.filter(~_last).select("fold", text=_closing),
            ]
        )
        self._composite = FoldCounts(runs["text"], runs["fold"])

        self._corpus = Values(vocabulary["word"], vocabulary["count"].log1p())
        self._deep = DeepFeatures(morphs, self._corpus) if deep else None
        stems = pl.DataFrame(
            list(prior.stems.items()), {"stem": pl.String, "n": pl.Int64}, orient="row"
        )
        self._family = Values(stems["stem"], stems["n"].log1p())
        atoms = pl.Series(prior.atoms, dtype=pl.String)
        self._atom = Values(atoms, pl.repeat(1, len(atoms), eager=True))
        capitals = prior.cased.group_by(_word.str.to_lowercase()).agg(
            pl.col("count").filter(_word != _word.str.to_lowercase()).sum() / pl.col("count").sum()
        )
        self._capitalised = Values(capitals["word"], capitals["count"])
        endings = morphs.group_by("after").len().filter(pl.col("len") > 2)["after"]
        is_ending = pl.col("after").is_in([*endings, *prior.pack.endings, ""])
        branches = (
            _cuts(prior.table.select("word", pl.col("count").log1p()), 10)
            .group_by("before")
            .agg(
                types=pl.len(),
                sisters=is_ending.sum(),
                mass=pl.col("count").filter(is_ending).sum(),
            )
        )
        self._branches = {c: Values(branches["before"], branches[c]) for c in branches.columns[1:]}

    def root_is_labelled(self, paths: pl.DataFrame) -> pl.Series:
        """Whether another label has the same first morph."""
        root = paths["canonical"].str.extract("^([^ ]+)")
        return (self._roots.of(root, paths["fold"].to_numpy()) > 0).alias("root_is_labelled")

    def _of_morphs(self, morphs: pl.DataFrame) -> pl.DataFrame:
        folds, keys = morphs["fold"].to_numpy(), morphs.select(**_KEYS)
        counted = {name: counts.of(keys[name], folds) for name, counts in self._counted.items()}
        for name, chances in self._chances.items():
            counted[f"{name}_rate"] = (counted[name] + 0.1) / (chances.of(keys[name], folds) + 0.5)
        texts = morphs.select(
            closing=_closing, kept=pl.col("before").str.head(pl.col("end") - size("dropped"))
        )
        return pl.DataFrame(
            counted
            | {name: values.of(texts["kept"]) for name, values in self._branches.items()}
            | {
                "length": morphs.select(size("surface")).to_series(),
                "changed": morphs.select(size("dropped") + size("added")).to_series(),
                "as_root": self._roots.of(morphs["form"], folds),
                "composite": self._composite.of(morphs["form"], folds),
                "corpus": self._corpus.of(morphs["form"]),
                "family": self._family.of(morphs["form"]),
                "atom": self._atom.of(morphs["form"]),
                "name": self._capitalised.of(morphs["form"]),
                "before_corpus": self._corpus.of(morphs["before"]),
                "opening_corpus": self._corpus.of(keys["opening"]),
                "closing_corpus": self._corpus.of(texts["closing"]),
            }
        ).cast(pl.Float32)

    def matrix(self, candidates: pl.DataFrame) -> NDArray[np.float32]:
        """A row of features for each candidate path."""
        morphs = _morphs(candidates.with_columns(canonical="plain"))
        root = candidates["canonical"].str.extract("^([^ ]+)")
        values = self._of_morphs(morphs)
        starts = np.flatnonzero(morphs["first"].to_numpy())
        ends = np.flatnonzero(morphs["last"].to_numpy())
        order = np.lexsort((-values["length"].to_numpy(), morphs["row"].to_numpy()))

        def over_morphs(how: np.ufunc, name: str, where: pl.Series | None = None) -> pl.Series:
            column = values[name].to_numpy()
            if where is not None:
                column = np.where(where.to_numpy(), column, np.nan)
            return pl.Series(f"{how.__name__}_{name}", how.reduceat(column, starts))

        inner, later = ~morphs["last"], ~morphs["first"]
        longest = (
            "form",
            "composite",
            "corpus",
            "family",
            "atom",
            "name",
            "length",
            "head",
            "tail",
        )
        columns = [
            *values[starts]
            .drop("tail", "triple", "closing_corpus", "opening_corpus")
            .select(pl.all().name.prefix("first_")),
            *values[order[starts]].select(pl.col(longest).name.prefix("longest_")),
            *values[ends].select(
                pl.col("form", "placed", "triple", "length", "changed").name.prefix("last_")
            ),
            *(
                over_morphs(np.fmin, name)
                for name in (
                    "form",
                    "placed",
                    "spelling",
                    "pair",
                    "triple",
                    "rule_context",
                    "length",
                )
            ),
            *(over_morphs(np.fmax, name) for name in ("composite", "changed")),
            *(
                over_morphs(np.fmin, name, inner)
                for name in (
                    "before_rate",
                    "after_rate",
                    "context_rate",
                    "head",
                    "opening",
                    "opening_corpus",
                )
            ),
            *(over_morphs(np.fmin, name, later) for name in ("tail", "closing_corpus")),
            self.root_is_labelled(candidates),
            (self._corpus.of(root) - values["corpus"][starts]).alias("respelled_gain"),
            pl.Series("morphs", ends - starts + 1),
            self._corpus.of(candidates["word"]).alias("word_corpus"),
            self._branches["mass"].of(candidates["word"]).alias("word_mass"),
            self._capitalised.of(candidates["word"]).alias("word_name"),
        ]
        frame = candidates.select(
            "id",
            "capital",
            "respelling",
            "tagger",
            "tagger_split",
            "rules",
            "rules_split",
            letters=size("word"),
        ).hstack(columns)
        frame = frame.with_columns(
            (pl.col(_RELATIVE) - pl.col(_RELATIVE).max().over("id")).name.suffix("_gap"),
            rarer=pl.col("word_corpus") - pl.col("first_corpus"),
            rarer_longest=pl.col("word_corpus") - pl.col("longest_corpus"),
            ending=pl.col("letters") - pl.col("first_length"),
        )
        if self._deep:
            frame = frame.hstack(self._deep.of_paths(candidates, morphs, values))
        return frame.drop("id").cast(pl.Float32).to_numpy(order="c")
