"""Writes users' text on pictures. Pillow draws with one font, and no one font has every script."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import fontManager, get_font
from PIL import ImageDraw
from PIL.ImageFont import FreeTypeFont, truetype

_OWN_FONT = str(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
# Pillow looks for these among the system's fonts: Linux's first, then macOS's and Windows's.
_SYSTEM_FONTS = (
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "unifont.otf"),
    *("Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
    *("segoeui.ttf", "msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf"),
)
_ANY_SIZE = 16
_NO_CHARACTER = "\U0010ffff"


def write(
    pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, color: str, size: int
) -> None:
    """One line, from its top left. What no font has is written as its code, such as \\u65e5."""
    x, baseline = at[0], at[1] + size
    for font, run in _runs(text, size):
        pen.text((x, baseline), run, color, font, anchor="ls")
        x += pen.textlength(run, font)


def width_of(text: str, size: int) -> float:
    return max(sum(font.getlength(run) for font, run in _runs(text, size) if font), 1)


def legible(text: str) -> str:
    return "".join(c if _font_with(c, _ANY_SIZE) else ascii(c)[1:-1] for c in text)


def families(text: str) -> list[str]:
    """The fonts in which matplotlib finds all the letters of the legible text."""
    paths = dict.fromkeys(str(font.path) for font, _ in _runs(f"a{text}", _ANY_SIZE) if font)
    for path in paths:
        fontManager.addfont(path)
    return [get_font(path).family_name for path in paths]


def _runs(text: str, size: int) -> Iterator[tuple[FreeTypeFont | None, str]]:
    for font, letters in groupby(legible(text), lambda letter: _font_with(letter, size)):
        yield font, "".join(letters)


@cache
def _font_with(letter: str, size: int) -> FreeTypeFont | None:
    def shape(font: FreeTypeFont, character: str) -> object:
        return bytes(font.getmask(character)), font.getlength(character)

    fonts = _fonts(size) if letter.isprintable() else ()
    return next((f for f in fonts if shape(f, letter) != shape(f, _NO_CHARACTER)), None)


def _fonts(size: int) -> Iterator[FreeTypeFont]:
    for name in (_OWN_FONT, *_SYSTEM_FONTS):
        with suppress(OSError):
            yield _font(name, size)


_font = cache(truetype)
