"""Opening users' files as text, however they were compressed and encoded."""

import bz2
import codecs
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
import zstandard

from morphgold.errors import InputError

BLOCK = 1 << 22
MAX_LINE = 1 << 24
MAX_EXPANSION = 200
"""How many times its own size an archive may hold. Text compresses less than tenfold."""
ANY_EXPANSION = 1 << 28
"""Up to this many bytes, it does not matter."""

# `zipfile` raises the last two for a password, and for a method that it does not know.
_DAMAGE = (
    EOFError,
    OSError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
    NotImplementedError,
    RuntimeError,
)
_COMPRESSED = (".gz", ".xz", ".zst", ".bz2", ".zip")
# Bytes that are not UTF-8 are decoded to these, so that a reader can say where they stand.
_UNDECODED = re.compile("[\ud800-\udfff]")
NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"


class _Zstd(io.RawIOBase):
    """A zstd stream that, unlike the library's own reader, notices when it is cut short."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._frame = zstandard.ZstdDecompressor().decompressobj()
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            data = (self._frame.eof and self._frame.unused_data) or self._file.read(1 << 13)
            if not data and not self._frame.eof:
                raise EOFError("it ends in the middle of a frame")
            if not data:
                return 0
            if self._frame.eof:
                self._frame = zstandard.ZstdDecompressor().decompressobj()
            self._ready = memoryview(self._frame.decompress(data))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_EXPANSION, MAX_EXPANSION * packed):
        cause = f"expands to over {MAX_EXPANSION} times its size; if it is sound, unpack it first"
        raise InputError(name, None, cause)


class _Bounded(io.RawIOBase):
    """A decompressed stream that stops when it has grown out of all proportion."""

    def __init__(self, name: str, stream: Any, packed: Callable[[], int]) -> None:
        self._name, self._stream, self._packed, self._size = name, stream, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._size += count
        check_expansion(self._name, self._packed(), self._size)
        return count


_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\x28\xb5\x2f\xfd": _Zstd,
}


def stem(path: Path) -> str:
    """A file's name without its type: `hi.train` for hi.train.tsv.gz."""
    bare = path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path
    return bare.name if path.is_dir() else bare.stem


def find_files(locator: str, base: Path) -> list[Path]:
    """The files that a path, a folder or a glob pattern stands for, hidden ones left out."""
    path = base / Path(locator).expanduser()
    pattern = str(Path(locator).expanduser())
    matches = [path] if path.exists() else sorted(glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207
    if not matches:
        raise InputError(path, None, "no such file or folder")
    files: list[Path] = []
    for match in (base / m for m in matches):
        if not match.is_dir():
            files.append(match)
        for folder, inner, names in os.walk(match):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            files += (Path(folder, name) for name in sorted(names) if not name.startswith("."))
    if not files:
        raise InputError(path, None, "the folder has no files")
    return list(dict.fromkeys(files))


def open_members(path: Path) -> Iterator[tuple[str, io.BufferedReader]]:
    """The name and the decompressed bytes of a file, or of each file in a zip archive."""
    with ExitStack() as stack, reporting_damage(str(path)):
        file = stack.enter_context(path.open("rb"))
        magic = file.peek(8)
        if magic.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            check_zip(path, archive)
            for name in sorted(archive.namelist()):
                if not name.endswith("/") and not re.search(r"(^|/)(\.|__MACOSX)", name):
                    yield f"{path}/{name}", buffered(archive.open(name))
            return
        opener = next((o for m, o in _DECOMPRESSORS.items() if magic.startswith(m)), None)
        packed = file.tell if file.seekable() else lambda: sys.maxsize  # A pipe has no size.
        yield str(path), buffered(_Bounded(str(path), opener(file), packed)) if opener else file


def check_zip(path: Path, archive: zipfile.ZipFile) -> None:
    """`zipfile` gives no more of a member than its entry states."""
    check_expansion(
        str(path), path.stat().st_size, sum(own.file_size for own in archive.infolist())
    )


def buffered(stream: Any) -> io.BufferedReader:
    return io.BufferedReader(stream, 1 << 16)


@contextmanager
def reporting_damage(name: str, line: Callable[[], int | None] = lambda: None) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(name, line(), f"cannot be decoded ({error}); save it as UTF-8") from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(name, line(), f"cannot be read ({error.strerror})") from error
        cause = f"is damaged or cut short ({error}); fetch it again"
        raise InputError(name, line(), cause) from error


def _encoding(name: str, head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if even + odd <= max(1, len(head) // 200):
        return "utf-8"
    # UTF-16 without a mark shows in its spaces and line ends: a zero in every other byte.
    if min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    raise InputError(name, None, "is not a text file")


def encoded_blocks(name: str, stream: io.BufferedReader) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines as UTF-8, with plain line feeds, and the number of the first line.

    They are not checked. A line of more than `MAX_LINE` bytes comes in parts, cut before a space.
    """
    line, rest = 1, b""
    with reporting_damage(name, lambda: line):
        for chunk in _as_utf8(name, stream):
            rest += chunk
            # A carriage return at the very end may be half of a line end.
            end = max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1
            if not end and len(rest) > MAX_LINE and (end := rest.rfind(b" ")) <= 0:
                raise InputError(name, line, f"has over {MAX_LINE:,} bytes and no space")
            block, rest = _plain(rest[:end]), rest[end:]
            if block:
                yield line, block
                line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        if block := _plain(rest):
            yield line, block.removesuffix(b"\n") + b"\n"


def _as_utf8(name: str, stream: io.BufferedReader) -> Iterator[bytes]:
    if (encoding := _encoding(name, stream.peek(4096)[:4096])) == "utf-8":
        return iter(lambda: stream.read(BLOCK), b"")
    text = io.TextIOWrapper(stream, encoding, errors="surrogatepass", newline="")
    return iter(lambda: text.read(BLOCK).encode(errors="surrogatepass"), b"")


def _plain(block: bytes) -> bytes:
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Files joined end to end keep their marks. One byte is far quicker to look for than three.
    return block.replace(codecs.BOM_UTF8, b"") if codecs.BOM_UTF8[:1] in block else block


def checked(name: str, numbered: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """The same blocks, up to the first that is not valid UTF-8."""
    for first, block in numbered:
        try:
            pl.Series([block]).cast(pl.String)  # Many times as fast as decoding.
        except pl.exceptions.PolarsError:
            text = block.decode(errors="surrogateescape")
            raise InputError(name, first + text.count("\n", 0, undecoded(text)), NOT_UTF8) from None
        yield first, block


def lines(name: str, numbered: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, str]]:
    """Bytes that are not UTF-8 are left for `undecoded` to find."""
    for first, block in numbered:
        if not block.endswith(b"\n"):
            raise InputError(name, first, f"the line is longer than {MAX_LINE:,} bytes")
        yield from enumerate(block[:-1].decode(errors="surrogateescape").split("\n"), first)


def checked_lines(name: str, stream: io.BufferedReader) -> Iterator[tuple[int, str]]:
    return lines(name, checked(name, encoded_blocks(name, stream)))


def undecoded(text: str) -> int | None:
    """Where the first byte that was not valid UTF-8 stands."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return error.start
    return None


def printable(text: str) -> str:
    return _UNDECODED.sub(lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text)
