"""Save a figure with a seal: a checksum in a comment, by which a later save knows that it may replace the file."""

import gzip
import re
import zlib
from hashlib import sha256
from pathlib import Path

from circuit.outputs import atomic_file, check_writable
from circuit.ownership import NotOursError, vacant

_SEAL = re.compile(rb"circuit seal ([0-9a-f]{16})")
_DATE = re.compile(rb"<dc:date>.*?</dc:date>|/CreationDate \(.*?\)")
# The seal goes before what must come last. Readers of the other formats stop before it.
_CLOSINGS = {"png": b"\0\0\0\0IEND", "pdf": b"startxref", "svg": b"</svg>"}


def write_figure(image: bytes, form: str, path: Path) -> None:
    """Write an image of the given format. It replaces only a sealed figure that is unchanged, or the same image."""
    check_writable(path, folder=False)
    if not (vacant(path.resolve()) or _replaceable(path.read_bytes(), image, form)):
        raise NotOursError([path])
    head, closing, tail = image.rpartition(_CLOSINGS[form]) if form in _CLOSINGS else (image, b"", b"")
    with atomic_file(path) as temporary:
        temporary.write_bytes(head + _comment(_checksum(image), form) + closing + tail)


def _replaceable(old: bytes, new: bytes, form: str) -> bool:
    sealed = any(_checksum(old.replace(_comment(each, form), b"")) == each for each in _SEAL.findall(old))
    return sealed or _DATE.sub(b"", old) == _DATE.sub(b"", new)


def _checksum(image: bytes) -> bytes:
    return sha256(image).hexdigest()[:16].encode()


def _comment(checksum: bytes, form: str) -> bytes:
    text = b"circuit seal " + checksum
    if form == "png":
        chunk = b"tEXtComment\0" + text
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    if form in ("svg", "svgz"):
        comment = b"<!-- " + text + b" -->\n"
        return comment if form == "svg" else gzip.compress(comment, compresslevel=0, mtime=0)
    return b"% " + text + b"\n"
