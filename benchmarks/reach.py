"""How far 30 corrections reach in Hindi, what a reviewer is offered, and how quick the loop is.

    python benchmarks/reach.py DATA [--seeds 0 1 2] [--words 20000] [--keep FOLDER] [--show]

DATA has text/hi_*, gold/hi.train.tsv, derivation/hi.train.tsv and sample/hi.dev.tsv. Corrections
are dictionary splits that the gold lacks: two for each of some affixes, and the rest single ones.
"""

import argparse
import csv
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from morphgold import Workspace
from morphgold.morphology.pack import shipped_pack

CORRECTIONS = 30
PAIRS = 12
CANDIDATES = 5

Splits = dict[str, list[str]]


def read_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def cuts(segments: Iterable[str], start: int = 0) -> set[int]:
    return {start + end for end in list(accumulate(map(len, filter(None, segments))))[:-1]}


def read_sample(path: Path) -> dict[str, tuple[set[int], set[int]]]:
    """Each word's boundaries that must be found, and those that may be."""
    return {
        word: (cuts(label.replace("~", "").split("|")), cuts(label.replace("~", "|").split("|")))
        for word, label, _ in read_rows(path)
    }


def splits(workspace: Workspace) -> Splits:
    entries = workspace.gold("hi", depth="full")
    return {word: segments or [word] for word, segments in entries["word", "segments"].rows()}


def cpu_seconds(folder: Path, *command: str) -> float:
    """Of a whole command, in a process of its own."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = [sys.executable, "-m", "morphgold", *command, "--lang", "hi"]
    subprocess.run(run, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare(data: Path, folder: Path, words: int) -> None:
    with Workspace.init(folder, database_url="") as workspace:
        (folder / "morphgold.toml").write_text(f"[languages.hi]\nmax_words = {words}\n")
        workspace.ingest_corpus(sorted(data.glob("text/hi_*")), lang="hi", name="text")
        workspace.ingest_lexicon(data / "gold" / "hi.train.tsv", lang="hi", depth="inflection")
    print(f"Full training: {cpu_seconds(folder, 'decompose'):.0f} s")


def affixes(segments: list[str]) -> tuple[str, str]:
    return f"{segments[0]}#", f"#{segments[-1]}"


def lacking(dictionary: Splits, gold: Splits) -> Splits:
    return {
        w: parts for w, parts in dictionary.items() if w in gold and cuts(parts) - cuts(gold[w])
    }


def draw(missed: Splits, seed: int) -> tuple[Splits, set[str]]:
    """The corrections, and the affixes that they give two examples of."""
    rng, families = random.Random(seed), defaultdict(list)
    for word, segments in sorted(missed.items()):
        for affix in affixes(segments):
            families[affix].append(word)
    large = sorted(affix for affix, words in families.items() if len(words) > 2)
    paired = rng.sample(large, min(PAIRS, len(large)))
    chosen = {word for affix in paired for word in rng.sample(families[affix], 2)}
    others = {word for affix in paired for word in families[affix]} - chosen
    chosen.update(rng.sample(sorted(missed.keys() - chosen - others), CORRECTIONS - len(chosen)))
    return {w: missed[w] for w in sorted(chosen)}, set(paired)


def relatives(
    corrections: Splits, roots: dict[str, list[str]], dictionary: Splits
) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """The boundaries that inflected forms should take over, and those for derived words."""
    pack, inflected, derived = shipped_pack("hi"), {}, {}
    for stem, segments in corrections.items():
        shared = len("".join(segments[:-1]))
        inflected |= {
            word: cuts(segments)
            for word, root in roots.items()
            if root == [stem] and word[:shared] == stem[:shared] and word != stem
        }
        built = [stem + suffix for suffix in pack.suffix_set]
        built += [prefix + stem for prefix in pack.prefix_set]
        built += [word for word, parts in dictionary.items() if stem in parts]
        derived |= {w: cuts(segments, w.index(stem)) for w in built if roots.get(w) == [w]}
    return inflected, {word: wanted for word, wanted in derived.items() if word not in corrections}


def measure(
    folder: Path, dictionary: Splits, seed: int, *, show: bool
) -> dict[str, tuple[float, int]]:
    """Each row of the table, as a sum and what it is out of."""
    table: dict[str, tuple[float, int]] = {}

    def count(name: str, wanted: dict[str, set[int]], gold: Splits) -> None:
        misses = [word for word, needed in wanted.items() if not needed <= cuts(gold[word])]
        table[name] = len(wanted) - len(misses), len(wanted)
        if show:
            print(f"  Not among the {name.lower()}:", *("|".join(gold[word]) for word in misses))

    with Workspace(folder) as workspace:
        before = splits(workspace)
        roots = dict(workspace.gold("hi", depth="inflection")["word", "root"].rows())
        corrections, paired = draw(lacking(dictionary, before), seed)
        inflected, derived = relatives(corrections, roots, dictionary)
        (first, segments), *rest = corrections.items()
        relative = min(inflected, default=first)
        seconds = cpu_seconds(folder, "correct", first, "|".join(segments))
        table["Seconds for `correct`"] = seconds, 1
        table["Seconds for `show` of a relative"] = cpu_seconds(folder, "show", relative), 1
        for word, segments in rest:
            workspace.correct(word, "|".join(segments), lang="hi")
        composed = splits(workspace)
        count("Inflected forms that follow at once", inflected, composed)
        count("Derived words that follow at once", derived, composed)
        table["Seconds for `decompose`"] = cpu_seconds(folder, "decompose"), 1
        after = splits(workspace)
    same_affix = {
        word: cuts(segments)
        for word, segments in dictionary.items()
        if word in after and word not in corrections and not paired.isdisjoint(affixes(segments))
    }
    count("Words with the same affix that were right before", same_affix, before)
    count("Words with the same affix that are right after", same_affix, after)
    morphs = {morph for segments in corrections.values() for morph in segments}
    changed = [word for word in after if after[word] != before[word]]
    unrelated = [
        word
        for word in changed
        if morphs.isdisjoint([*before[word], *after[word]])
        and not any(stem[:-1] in word for stem in corrections)
    ]
    table["Words that changed"] = len(changed), 1
    table["Unrelated words that changed"] = len(unrelated), 1
    if show:
        print("  Corrections:", *map("|".join, corrections.values()))
        print("  Learned:", *("|".join(after[w]) for w in after if after[w] != composed[w]))
        print("  Unrelated:", *(f"{'|'.join(before[w])} → {'|'.join(after[w])}" for w in unrelated))
    return table


def at_once(folder: Path, dictionary: Splits, *, show: bool) -> None:
    """Thirty words have few relatives, so this corrects every word that lacks a split."""
    with Workspace(folder) as workspace:
        before = splits(workspace)
        roots = dict(workspace.gold("hi", depth="inflection")["word", "root"].rows())
        corrections = lacking(dictionary, before)
        for word, segments in corrections.items():
            workspace.correct(word, "|".join(segments), lang="hi")
        after = splits(workspace)
    kinds = zip(
        ("inflected forms", "derived words"), relatives(corrections, roots, dictionary), strict=True
    )
    for kind, wanted in kinds:
        wanted = {word: needed for word, needed in wanted.items() if word not in corrections}
        misses = [word for word, needed in wanted.items() if not needed <= cuts(after[word])]
        following = f"{len(wanted) - len(misses)} of {len(wanted)} {kind}"
        print(f"After {len(corrections)} corrections, {following} follow at once.")
        if show:
            print("  Not:", *("|".join(after[word]) for word in misses))


def offered(folder: Path, sample: dict[str, tuple[set[int], set[int]]], *, show: bool) -> None:
    sheet = folder / "sample.csv"
    with Workspace(folder) as workspace:
        workspace.review.write_sheet(
            "hi", output=sheet, words=sample, limit=len(sample), depth="full"
        )
    tally: Counter[str] = Counter()
    with sheet.open(encoding="utf-8-sig") as file:
        for task in csv.DictReader(file):
            word, (must, may) = task["word"], sample[task["word"]]
            shown = filter(None, (task[f"candidate {n + 1}"] for n in range(CANDIDATES)))
            surfaces = [text.split()[0].replace("◌", "").split("|") for text in shown]
            ways = [cuts(segments) for segments in surfaces if "".join(segments) == word]
            is_right = any(must <= way <= may for way in ways)
            tally.update(right=is_right, complex=bool(must), whole=bool(must) and not any(ways))
            if show and not is_right:
                print(f"  Not offered: {word}")
    print(f"The right analysis is a candidate for {tally['right']} of {len(sample)} words.")
    print(f"Of {tally['complex']} words with a boundary, {tally['whole']} are offered only whole.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--words", type=int, default=20_000, help="The size of the gold set.")
    parser.add_argument("--keep", type=Path, help="Where the trained workspace is, or is to be.")
    parser.add_argument("--show", action="store_true", help="Print the words behind the figures.")
    arguments = parser.parse_args()
    data, show = arguments.data, arguments.show
    listed = read_rows(data / "derivation" / "hi.train.tsv")
    dictionary = {word: segments.split(" @@") for word, segments, _ in listed if segments}
    with tempfile.TemporaryDirectory() as scratch:
        trained = arguments.keep or Path(scratch, "trained")
        if not trained.exists():
            prepare(data, trained, arguments.words)
        tables = [
            measure(shutil.copytree(trained, Path(scratch, str(n))), dictionary, seed, show=show)
            for n, seed in enumerate(arguments.seeds)
        ]
        print("| |", *(f"Seed {seed} |" for seed in arguments.seeds))
        print("|---" * (len(tables) + 1) + "|")
        for name in tables[0]:
            is_share = "follow" in name or "affix" in name
            cells = (table[name] for table in tables)
            print(f"| {name} |", *(f"{round(n, 1)}{f' of {of}' * is_share} |" for n, of in cells))
        at_once(shutil.copytree(trained, Path(scratch, "all")), dictionary, show=show)
        sample = read_sample(data / "sample" / "hi.dev.tsv")
        offered(shutil.copytree(trained, Path(scratch, "review")), sample, show=show)


if __name__ == "__main__":
    main()
