"""What every technique is: passes that turn the light's map and the surfaces into visibility."""

from collections.abc import Sequence
from typing import ClassVar

from shadows.frame import Frame
from shadows.gpu.passes import Format, Pass, Target, Uniforms
from shadows.settings import Settings

VISIBILITY = Target("visibility", Format.SINGLE)
_NOISY = Target("noisy_visibility", Format.VECTOR2)


def wide_format(settings: Settings) -> Format:
    """Four floats a texel, or four halves on the console, which has no 128-bit target."""
    return Format.HALFVECTOR4 if settings.xbox.enabled else Format.VECTOR4


def visibility_passes(
    settings: Settings,
    shader: str,
    uniforms: Uniforms | None = None,
    sampled: bool = False,
    **defines: int,
) -> list[Pass]:
    """The pass that calls the shader's `shadow()` for each pixel.

    A `sampled` technique may deal its samples out among neighbouring pixels; a second pass then
    gathers them.
    """
    size, denoise = settings.surface_size, sampled and settings.shadow.denoise
    target = _NOISY if denoise else VISIBILITY
    passes = [
        Pass("visibility", size, (target,), shader, uniforms or {}, {"DENOISE": denoise, **defines})
    ]
    if denoise:
        passes.append(Pass("denoise", size, (VISIBILITY,), "techniques/denoise.glsl"))
    return passes


class Technique:
    """A subclass declares its passes in `__init__`. The last one writes VISIBILITY."""

    summary: ClassVar[str]
    console_lacks: ClassVar[str] = ""  # what it needs that the Xbox 360 does not have
    flood_unit_texels: ClassVar[int] = 0  # what a flood step of 1 spans; 0 without a flood

    light_passes: Sequence[Pass] = ()  # rerun only when the light or a caster moves
    camera_passes: Sequence[Pass] = ()
    flood_result = ""  # the target that the seeds, flood and penumbra views show

    def __init__(self, settings: Settings) -> None:
        raise NotImplementedError

    def prepare(self, frame: Frame) -> None:
        for step in self.light_passes:
            frame.run(step)

    def resolve(self, frame: Frame) -> None:
        for step in self.camera_passes:
            frame.run(step)

    def restart(self) -> None:
        """Called when anything in the picture has moved."""

    @property
    def progress(self) -> float:
        """Below 1 while calling `resolve` again would refine the result."""
        return 1.0
