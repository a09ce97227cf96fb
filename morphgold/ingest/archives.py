"""The bytes in a user's file, however it was compressed."""

import bz2
import gzip
import io
import logging
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import zstandard

from morphgold.errors import InputError

log = logging.getLogger(__name__)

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
_PACKED_READ = 1 << 13
_UNPACKED_READ = 1 << 16

_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_XZ = b"\xfd7zXZ"
_BZIP2 = tuple(b"BZh%d1AY" % level for level in range(1, 10))
_ZIP = b"PK\x03\x04"


def open_members(path: Path) -> Iterator[tuple[str, io.BufferedReader]]:
    """The name and the decompressed bytes of a file, or of each file in a zip archive."""
    with ExitStack() as stack, reporting_damage(str(path)):
        file = stack.enter_context(path.open("rb"))
        if file.peek(8).startswith(_ZIP):
            archive = stack.enter_context(zipfile.ZipFile(file))
            check_zip(path, archive)
            if start := min((member.header_offset for member in archive.infolist()), default=0):
                log.warning(
                    "%s: the %s bytes before its last archive are left out", path, f"{start:,}"
                )
            for name in sorted(archive.namelist()):
                if not name.endswith("/") and not re.search(r"(^|/)(\.|__MACOSX)", name):
                    yield f"{path}/{name}", buffered(archive.open(name))
        elif pieces := _decompressed(str(path), file):
            yield str(path), buffered(_Bounded(str(path), pieces, file))
        else:
            yield str(path), file


def _decompressed(name: str, file: io.BufferedReader) -> Iterator[bytes] | None:
    magic = file.peek(8)
    if magic.startswith(_GZIP):
        stream = gzip.GzipFile(fileobj=file, mode="rb")
        return iter(lambda: stream.read(_UNPACKED_READ), b"")
    if magic.startswith(_ZSTD):
        return _zstd_frames(file)
    if magic.startswith(_XZ):
        return _streams(name, file, lzma.LZMADecompressor, _XZ)
    if magic.startswith(_BZIP2):
        return _streams(name, file, bz2.BZ2Decompressor, b"BZh")
    return None


def _zstd_frames(file: IO[bytes]) -> Iterator[bytes]:
    """The library's reader does not notice when a file is cut short."""
    packed = b""
    while packed := packed or file.read(_PACKED_READ):
        frame = zstandard.ZstdDecompressor().decompressobj()
        yield frame.decompress(packed)
        while not frame.eof:
            yield frame.decompress(_more(file))
        packed = frame.unused_data


def _streams(
    name: str,
    file: IO[bytes],
    decompressor: Callable[[], lzma.LZMADecompressor | bz2.BZ2Decompressor],
    magic: bytes,
) -> Iterator[bytes]:
    """`lzma.open` and `bz2.open` drop in silence all that follows a stream and is not another."""
    packed = b""
    while packed := packed + file.read(_PACKED_READ):
        packed = packed.lstrip(b"\0")  # Streams may be padded.
        if not packed.startswith(magic[: len(packed)]):
            log.warning("%s: what follows the end of its compressed data is left out", name)
            return
        if packed:
            stream = decompressor()
            yield stream.decompress(packed, _UNPACKED_READ)
            while not stream.eof:
                yield stream.decompress(_more(file) if stream.needs_input else b"", _UNPACKED_READ)
            packed = stream.unused_data


def _more(file: IO[bytes]) -> bytes:
    if not (packed := file.read(_PACKED_READ)):
        raise EOFError("it ends in the middle of a frame")
    return packed


class _Bounded(io.RawIOBase):
    """Decompressed pieces as a stream, which stops when it has grown out of all proportion."""

    def __init__(self, name: str, pieces: Iterator[bytes], file: IO[bytes]) -> None:
        self._name, self._pieces, self._file = name, filter(None, pieces), file
        self._ready, self._unpacked = memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ready:
            self._ready = memoryview(next(self._pieces, b""))
            self._unpacked += len(self._ready)
            packed = self._file.tell() if self._file.seekable() else sys.maxsize  # A pipe.
            _check_expansion(self._name, packed, self._unpacked)
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size


def _check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_EXPANSION, MAX_EXPANSION * packed):
        cause = f"expands to over {MAX_EXPANSION} times its size; if it is sound, unpack it first"
        raise InputError(name, None, cause)


def check_zip(path: Path, archive: zipfile.ZipFile) -> None:
    """`zipfile` gives no more of a member than its entry states."""
    unpacked = sum(member.file_size for member in archive.infolist())
    _check_expansion(str(path), path.stat().st_size, unpacked)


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
