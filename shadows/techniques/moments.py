"""Moment soft shadow mapping (Peters, Münstermann, Wetzstein and Klein, 2016)."""

from pydantic import Field

from shadows.gpu.passes import Format, Pass, Target, reading, tile_count
from shadows.settings import Options, Settings
from shadows.techniques.inputs import MAP_READS
from shadows.techniques.pyramid import PYRAMID, pyramid_passes, using_pyramid
from shadows.techniques.technique import Technique, visibility_passes

_FINE, _COARSE = 2, 16  # texels along a cell of each of the two tables
_RADIX = 4  # cells that one pass of the running sum adds
_TABLES = Target("moments", Format.UINT4)


class MomentsOptions(Options):
    """Its two guards, against rounding and against leaks."""

    section = "moments"
    bias: float = Field(ge=1e-7, le=0.1, description="Keeps rounded moments safe to invert")
    leak_cut: float = Field(ge=0, le=0.5, description="Visibility below this is cut off")


class Moments(Technique):
    """The rival whose cost does not grow with the penumbra."""

    summary = "Reads four moments of depth from a summed-area table, for search and filter alike."
    uses_atlas = True
    options = MomentsOptions
    budgets = ("shadow.map_size=1024", "shadow.map_size=512")  # its cost lies in the tables
    console_lacks = "integer targets"

    def __init__(self, settings: Settings) -> None:
        (fine, rows), (coarse, _) = (tile_count(settings.map_extent, n) for n in (_FINE, _COARSE))
        size = fine + coarse + 2, rows + 1  # side by side, each after a row and a column to spare
        layout = {"FINE": _FINE, "COARSE": _COARSE}
        reads = MAP_READS | reading(PYRAMID)
        shader = "techniques/moments/write.glsl"
        passes = [Pass("moments", size, (_TABLES,), shader, defines=layout, reads=reads)]
        for axis, (name, length) in enumerate(zip(("across", "up"), size, strict=True)):
            stride = 1
            while stride < length:
                passes.append(
                    Pass(
                        f"sum {name} {stride}",
                        size,
                        (_TABLES,),
                        "techniques/moments/sum.glsl",
                        {"stride": (stride * (1 - axis), stride * axis)},
                        {"RADIX": _RADIX},
                        reading(partial_sums=_TABLES.name),
                    )
                )
                stride *= _RADIX
        self.light_passes = pyramid_passes(settings) + passes
        options = settings.options(MomentsOptions)
        uniforms = {"moment_bias": options.bias, "leak_cut": options.leak_cut}
        (read,) = visibility_passes(
            settings, "techniques/moments/read.glsl", uniforms, False, **layout
        )
        read = read.also_reading(summed_moments=_TABLES.name)
        self.camera_passes = using_pyramid(settings, [read])
