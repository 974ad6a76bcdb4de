"""Writes an animation a frame at a time, so that its length costs no memory.

Pillow's own GIF and APNG writers hold every frame: 1.6 and 7.6 MiB each at 1280×720, or 15 and 74
GiB for the longest film. So those two are put together here, from frames that Pillow encodes.
"""

import errno
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain, pairwise
from pathlib import Path
from subprocess import PIPE, Popen

from PIL import GifImagePlugin, Image, PngImagePlugin

from shadows.errors import InputError, UnavailableError
from shadows.files import replacing, write_all
from shadows.formats.capture import encode

_MOST_WEBP_PIXELS = 16383  # along a side
_MOST_GIF_FPS = 50  # browsers slow anything faster down


@dataclass(frozen=True)
class Reel:
    """What is known of an animation before its frames are drawn."""

    size: tuple[int, int]
    count: int
    fps: float
    exact: bool = False  # lossless, or with one palette: the format adds no flicker of its own

    def ticks(self, per_second: int) -> list[int]:
        """How long each frame lasts. The rounding does not add up."""
        ends = (round(number * per_second / self.fps) for number in range(self.count + 1))
        return [end - start for start, end in pairwise(ends)]

    def check(self, path: Path) -> None:
        kind = path.suffix.lower()
        if kind == ".webp" and max(self.size) > _MOST_WEBP_PIXELS:
            raise InputError(f"{path}: a WebP has at most {_MOST_WEBP_PIXELS:,} pixels a side")
        if kind == ".gif" and self.fps > _MOST_GIF_FPS:
            raise InputError(f"{path}: a GIF shows at most {_MOST_GIF_FPS} frames a second")
        if kind == ".mp4" and not find_spec("imageio_ffmpeg"):
            raise UnavailableError(f'{path}: MP4 needs an extra: pip install ".[mp4]"')

    def write(
        self,
        path: Path,
        frames: Iterable[Image.Image],
        companions: Callable[[], Mapping[Path, bytes]] = dict,
    ) -> None:
        """The `companions` are asked for after the last frame. All are written, or none."""
        self.check(path)
        with replacing(path) as draft:
            WRITERS[path.suffix.lower()](draft, self, iter(frames))
            write_all(companions())


class _Rest(Image.Image):
    """Frames that Pillow takes one by one, as it would those of a file."""

    def __init__(self, frames: Iterator[Image.Image], count: int) -> None:
        super().__init__()
        self._frames, self.n_frames = frames, count

    def seek(self, frame: int) -> None:
        vars(self).update(vars(next(self._frames)))


def _webp(path: Path, reel: Reel, frames: Iterator[Image.Image]) -> None:
    options = {"duration": reel.ticks(1000), "loop": 0, "lossless": reel.exact, "quality": 88}
    options["kmax"] = 0 if reel.exact else 1  # or a slow change would leave stale blocks behind
    rest = [_Rest(frames, reel.count - 1)]
    next(frames).save(path, "webp", save_all=True, append_images=rest, **options)


def _gif(path: Path, reel: Reel, frames: Iterator[Image.Image]) -> None:
    palette = (first := next(frames)).quantize()
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(palette.copy(), info={"loop": 0})[0])
        for frame, ticks in zip(chain([first], frames), reel.ticks(100), strict=True):
            own = frame.quantize(palette=palette if reel.exact else None, dither=Image.Dither.NONE)
            file.writelines(
                GifImagePlugin.getdata(own, duration=10 * ticks, include_color_table=True)
            )
        file.write(b";")


def _png(path: Path, reel: Reel, frames: Iterator[Image.Image]) -> None:
    """Pillow would hold all frames of an APNG, so each is taken out of a PNG of its own."""
    put = PngImagePlugin.putchunk
    with path.open("wb") as file:
        for number, (frame, ticks) in enumerate(zip(frames, reel.ticks(1000), strict=True)):
            still = encode(frame, "png")
            if number == 0:
                file.write(still[:33])  # the signature and the header
                put(file, b"acTL", struct.pack(">II", reel.count, 0))
            control = max(2 * number - 1, 0), *frame.size, 0, 0, ticks, 1000, 0, 0
            put(file, b"fcTL", struct.pack(">5I2H2B", *control))
            data = b"".join(_image_data(still))
            put(
                file,
                *((b"fdAT", struct.pack(">I", 2 * number), data) if number else (b"IDAT", data)),
            )
        put(file, b"IEND", b"")


def _image_data(png: bytes) -> Iterator[bytes]:
    start = 8
    while start < len(png):
        length, kind = struct.unpack_from(">I4s", png, start)
        if kind == b"IDAT":
            yield png[start + 8 : start + 8 + length]
        start += length + 12


def _mp4(path: Path, reel: Reel, frames: Iterator[Image.Image]) -> None:
    """ffmpeg is run from here, as imageio's own writer does not tell when it has failed."""
    import imageio_ffmpeg

    source = f"-f rawvideo -pix_fmt rgb24 -s {reel.size[0]}x{reel.size[1]} -r {reel.fps} -i -"
    coding = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -pix_fmt yuv420p -crf 10 -f mp4"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), *f"-v error -xerror {source} {coding}".split()]
    with Popen([*command, path], stdin=PIPE, stderr=PIPE) as ffmpeg:
        assert ffmpeg.stdin
        try:
            for frame in frames:
                ffmpeg.stdin.write(frame.tobytes())
        except BrokenPipeError:  # it has failed, and says why below
            pass
        finally:
            complaint = ffmpeg.communicate()[1].decode(errors="replace").strip()
    if ffmpeg.returncode or complaint:
        cause = complaint.splitlines()[0].rpartition(": ")[2] if complaint else ""
        raise OSError(errno.EIO, cause or f"ffmpeg ended with status {ffmpeg.returncode}")


WRITERS: dict[str, Callable[[Path, Reel, Iterator[Image.Image]], None]] = {
    ".webp": _webp,
    ".gif": _gif,
    ".png": _png,
    ".mp4": _mp4,
}
