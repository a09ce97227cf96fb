import polars as pl
import pytest

from morphgold import load_tokenizer
from morphgold.ingest.counting import count_listed, count_pretokens
from morphgold.ingest.wordlists import read_wordfreq
from morphgold.morphology.pack import shipped_pack
from morphgold.tokenizers.morphpiece_training import train_morphpiece
from morphgold.tokenizers.sutra import train_sutra
from tests.samples import ENGLISH, HINDI, table

MARKER_LIKE = " <0x41> <|endoftext|> <|pad|> <|glued|> # ## #ing ▁ Ġ\n"


@pytest.fixture(scope="session")
def hindi_pretokens():
    parts = [count_listed(read_wordfreq("hi")), count_pretokens((HINDI + MARKER_LIKE) * 3000)]
    return pl.concat(parts).group_by("pretoken").sum()


@pytest.fixture(scope="session")
def sutra_folder(hindi_pretokens, tmp_path_factory):
    words = hindi_pretokens["pretoken"].str.strip_prefix(" ").unique()
    verbs = words.filter(words.str.contains("..(ने|ना|ता|ते|कर)$"))
    boundaries = pl.DataFrame({"word": verbs, "boundaries": (verbs.str.len_chars() - 2).cast(str)})
    folder = tmp_path_factory.mktemp("sutra")
    train_sutra(hindi_pretokens, boundaries, 5000).save(folder)
    return folder


@pytest.fixture(scope="session")
def morphpiece_folder(tmp_path_factory):
    entries = table(
        "word pieces",
        ("batting", "bat #ing"),
        ("bating", "bat #ing"),
        ("bats", "bat #s"),
        ("years", "year #s"),
        ("used", "use #ed"),
        ("unused", "un# use #ed"),
        ("unkind", "un# kind"),
        ("friends", "friend #s"),
        ("yearbats", "year # bat #s"),
        ("uses", "#use #s"),
        ("kindness", "kind ness"),
        ("लड़कियों", "लड़की #ियों"),
    )
    text = (ENGLISH + HINDI + MARKER_LIKE + "a yearbats bating batting\n") * 5
    folder = tmp_path_factory.mktemp("morphpiece")
    train_morphpiece(count_pretokens(text), entries, 450, shipped_pack("en")).save(folder)
    return folder


@pytest.fixture(scope="session")
def sutra(sutra_folder):
    return load_tokenizer(sutra_folder)


@pytest.fixture(scope="session")
def morphpiece(morphpiece_folder):
    return load_tokenizer(morphpiece_folder)
