"""Declarations of passes and their targets. Plain data: reading them needs no OpenGL."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

Size = tuple[int, int]
Uniforms = Mapping[str, Any]


class Format(Enum):
    """A texel format, under its XNA name: channels, moderngl's dtype and bytes per texel."""

    COLOR = (4, "f1", 4)
    RG32 = (2, "nu2", 4)
    RGBA64 = (4, "nu2", 8)
    SINGLE = (1, "f4", 4)
    VECTOR2 = (2, "f4", 8)
    VECTOR4 = (4, "f4", 16)
    HALFVECTOR4 = (4, "f2", 8)
    DEPTH = (1, "depth", 4)

    def __init__(self, channels: int, dtype: str, texel_bytes: int) -> None:
        self.channels = channels
        self.dtype = dtype
        self.texel_bytes = texel_bytes


@dataclass(frozen=True)
class Target:
    """A texture that a pass writes. Later passes read it through a sampler of the same name."""

    name: str
    format: Format
    smooth: bool = False  # sampled bilinearly


@dataclass(frozen=True)
class Pass:
    """One step of a frame. Allocation, the EDRAM budget and the timers all read this."""

    name: str
    size: Size
    targets: tuple[Target, ...]
    shader: str = ""  # the GLSL file of a full-screen pass; a pass without one draws geometry
    uniforms: Uniforms = field(default_factory=dict)
    defines: Mapping[str, int] = field(default_factory=dict)
    reads: Mapping[str, str] = field(default_factory=dict)  # sampler → target, where they differ
    mask: str = ""  # a target with one texel per MASK_TILE² of this pass; tiles at 0 are skipped
    fill: float | None = None  # what skipped tiles hold in their first channel; None leaves them

    @property
    def colors(self) -> tuple[Target, ...]:
        return tuple(target for target in self.targets if target.format is not Format.DEPTH)

    @property
    def depth(self) -> Target | None:
        return next((target for target in self.targets if target.format is Format.DEPTH), None)


MASK_TILE = 16


def blocks(size: Size, side: int) -> Size:
    """How many blocks of `side`² texels cover `size`."""
    return -(-size[0] // side), -(-size[1] // side)
