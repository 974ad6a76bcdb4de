"""Text and names in the formats that declare no encoding: OBJ, MTL, PLY and STL.

Bytes that are not UTF-8 stay as they are, in Python's surrogates. Nothing is guessed of them.
"""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shadows.files import folded, locate

_COMMENT = re.compile(r"\s+#(?!\d).*")  # "Material #1" is a name
_NOT_ASCII, _NOT_UTF8 = re.compile(r"[^\x00-\x7f]+"), re.compile("[\udc80-\udcff]")
# No-break, typographic, zero-width and ideographic spaces in UTF-8, and Windows's no-break space.
_ODD = rb"\xc2\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe3\x80\x80|\xef\xbb\xbf|\xa0"
_ODD_SPACE, _NOT_ASCII_LINE = re.compile(_ODD), re.compile(rb"(?m)^[\0-\t\v-\x7f]*+[\x80-\xff].*")
_NUMBERS_LINE = re.compile(rb"[\sA-Za-z]*+[-+./\deE\s\\]*+(?:#.*)?")
_KEYWORD = re.compile(rb"^(?:\s|%b)*+\w+(?:%b)++" % (_ODD, _ODD))


def plain_lines(data: bytes) -> bytes:
    """With no byte order mark or no-break space, and with every line ending in a line feed."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    return data if data.isascii() else _NOT_ASCII_LINE.sub(_with_plain_spaces, data)


def _with_plain_spaces(line: re.Match[bytes]) -> bytes:
    """All through a line of numbers, but only round the keyword of one that holds a name."""
    spaced = _ODD_SPACE.sub(b" ", line[0])
    if _NUMBERS_LINE.fullmatch(spaced):
        return spaced
    return _KEYWORD.sub(lambda start: _ODD_SPACE.sub(b" ", start[0]), line[0])


def as_name(data: bytes) -> str:
    return data.strip().decode(errors="surrogateescape")


def legible(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def uncommented(name: str) -> str:
    return _COMMENT.sub("", name).strip().strip('"')


def matching(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that is meant, by ever looser likeness, as long as there is just one."""
    names = list(names)

    def loosely(each: str) -> str:
        return " ".join(folded(uncommented(each)).split())

    def outline(each: str) -> str:
        return _NOT_ASCII.sub("?", loosely(each))

    # Where one of two names is in an unknown encoding, only their ASCII can be compared.
    unknown = [each for each in names if _NOT_UTF8.search(name + each)]
    for likeness, among in (
        (str, names),
        (uncommented, names),
        (loosely, names),
        (outline, unknown),
    ):
        if len(found := [each for each in among if likeness(each) == likeness(name)]) == 1:
            return found[0]
    return None


def find_beside(folder: Path, written: str) -> Path | None:
    """Exporters write the paths of their own machine, so ever less of the path is tried."""
    for text in dict.fromkeys((written, uncommented(written))):
        *parts, name = text.replace("\\", "/").split("/")
        for start in range(len(parts) + 1):
            with suppress(OSError, ValueError):
                near = locate(folder, "".join(f"{part}/" for part in parts[start:]) or ".")
                if (near / name).is_file():
                    return near / name
                if found := matching(name, (p.name for p in near.iterdir() if p.is_file())):
                    return near / found
    return None
