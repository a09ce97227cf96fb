"""Language packs: the script, affixes, alternations and guidelines of a language, as data."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from morphgold.errors import MorphgoldError
from morphgold.files import digest, read_toml
from morphgold.morphology.script import nfc, script_letter

FORMAT = 1
_SHIPPED = Path(__file__).with_name("packs")


def _pattern(text: str) -> str:
    try:
        regex.compile(text)
    except regex.error as error:
        raise ValueError(f"{text!r} is not a regular expression ({error})") from error
    return text


def _script(name: str) -> str:
    try:
        regex.compile(script_letter(name))
    except regex.error as error:
        raise ValueError(f"{name!r} is not a Unicode script, such as Latin") from error
    return name


Text = Annotated[str, AfterValidator(nfc)]
Pattern = Annotated[Text, AfterValidator(_pattern)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Paradigm(_Section):
    """The forms of one class of words, each as what follows the bare stem.

    In a form, `|` is a boundary and `{name}` stands for each member of one of the pack's sets.
    Letters before the first `|` stay with the stem, so a form without one is left whole.
    """

    name: str
    root: Text = ""
    """What restores the root from the bare stem."""
    stem: Pattern = ""
    """What the end of the bare stem must match."""
    forms: Text
    """Separated by white space. `-` is the bare stem."""


class Alternation(_Section):
    """A change to the end of a morph when a suffix follows it."""

    changes: dict[Text, Text]
    """From the canonical end to the surface end."""
    after: Pattern = ""
    before: Pattern = ""

    def applies(self, start: str, suffix: str) -> bool:
        """Whether the change happens between the unchanged `start` of a morph and a suffix."""
        return bool(ends_like(self.after).search(start) and starts_like(self.before).match(suffix))


class Slot(NamedTuple):
    """One form of a paradigm: what stays with the stem, then the morphs of the ending."""

    theme: str
    endings: tuple[str, ...]

    @property
    def text(self) -> str:
        return self.theme + "".join(self.endings)


class Pack(_Section):
    """What is known of a language before any word is seen. An empty pack is a valid one."""

    format: int = FORMAT
    name: str = ""
    script: Annotated[str, AfterValidator(_script)] | None = None
    guidelines: str = ""
    prefixes: Text = ""
    suffixes: Text = ""
    """Derivational suffixes. The inflectional ones are in the paradigms."""
    usually_derivational: Text = ""
    """Endings that count as derivation where a source does not say which they are."""
    clitics: Text = ""
    sets: dict[str, Text] = {}
    paradigms: tuple[Paradigm, ...] = ()
    alternations: tuple[Alternation, ...] = ()

    @model_validator(mode="after")
    def _sets_exist(self) -> "Pack":
        for paradigm in self.paradigms:
            for name in regex.findall(r"\{(.*?)\}", paradigm.forms):
                if name not in self.sets:
                    raise ValueError(f"paradigm {paradigm.name!r} uses the undefined set {name!r}")
        return self

    def slots(self, paradigm: Paradigm) -> list[Slot]:
        slots = []
        for form in paradigm.forms.split():
            parts = regex.split(r"\{(.*?)\}", "" if form == "-" else form)
            choices = [self.sets[p].split() if i % 2 else [p] for i, p in enumerate(parts)]
            for choice in product(*choices):
                theme, *endings = "".join(choice).split("|")
                slots.append(Slot(theme, tuple(filter(None, endings))))
        return slots

    @cached_property
    def endings(self) -> frozenset[str]:
        """Every inflectional suffix and clitic."""
        slots = (slot for paradigm in self.paradigms for slot in self.slots(paradigm))
        return frozenset(e for slot in slots for e in slot.endings) | self.clitic_set

    @cached_property
    def prefix_set(self) -> frozenset[str]:
        return frozenset(self.prefixes.split())

    @cached_property
    def suffix_set(self) -> frozenset[str]:
        return frozenset(self.suffixes.split())

    @cached_property
    def clitic_set(self) -> frozenset[str]:
        return frozenset(self.clitics.split())

    @cached_property
    def digest(self) -> str:
        return digest(self.model_dump())

    def writes(self, word: str) -> bool:
        """Whether a word has a letter of the language's script, or any letter if it has none."""
        letter = script_letter(self.script) if self.script else r"\p{L}"
        return starts_like(letter).search(word) is not None

    def join(self, stem: str, suffix: str) -> str:
        """Spell a stem and a suffix as one word: bat + ing is batting."""
        for alternation in self.alternations:
            for canonical, surface in alternation.changes.items():
                start = stem.removesuffix(canonical)
                if stem.endswith(canonical) and alternation.applies(start, suffix):
                    return start + surface + suffix
        return stem + suffix

    def restore(self, stem: str, suffix: str) -> Iterator[str]:
        """The other canonical forms that a surface stem may have before a suffix."""
        for alternation in self.alternations:
            for canonical, surface in alternation.changes.items():
                if stem.endswith(surface):
                    start = stem.removesuffix(surface)
                    if alternation.applies(start, suffix):
                        yield start + canonical


@lru_cache(maxsize=1024)
def ends_like(pattern: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?r)(?:{pattern})$")


@lru_cache(maxsize=1024)
def starts_like(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern)


def check_language(lang: str) -> str:
    """A language code names files and folders, so it has to be a plain one."""
    if not regex.fullmatch(r"[a-z]{2,8}([-_][A-Za-z0-9]{1,8}){0,4}", lang):
        raise MorphgoldError(f"{lang!r} is not a language code; use one such as hi, en or pt-BR")
    return lang


def read_pack(path: Path) -> Pack:
    return read_toml(path, Pack, FORMAT)


@lru_cache(maxsize=64)
def shipped_pack(lang: str) -> Pack:
    """The pack that comes with morphgold, or an empty one. en-GB gets the pack of en."""
    path = _SHIPPED / f"{regex.split('[-_]', check_language(lang))[0]}.toml"
    return read_pack(path) if path.exists() else Pack()
