"""Declarations of passes and their targets. Plain data: reading them needs no OpenGL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from shadows.errors import InputError, unknown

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
    UINT4 = (4, "u4", 16)  # its kernel returns a uvec4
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
    reads: Mapping[str, str] = field(default_factory=dict)  # sampler → target; see `reading`
    mask: str = ""  # a target with one texel per MASK_TILE² of this pass; tiles at 0 are skipped
    fill: float | None = None  # what skipped tiles hold in their first channel; None leaves them
    per_view: bool = False  # it runs once for each view, and each has its own copy of the targets
    additive: bool = False  # the views add up in one target instead, which `fill` clears first
    view_mask: str = ""  # like `mask`; a view skips the tiles in which its own bit is clear

    def also_reading(self, *targets: Target, **renamed: str) -> "Pass":
        return replace(self, reads={**self.reads, **reading(*targets, **renamed)})

    @property
    def colors(self) -> tuple[Target, ...]:
        return tuple(target for target in self.targets if target.format is not Format.DEPTH)

    @property
    def depth(self) -> Target | None:
        return next((target for target in self.targets if target.format is Format.DEPTH), None)


MASK_TILE = 16


def reading(*targets: Target, **renamed: str) -> dict[str, str]:
    """A pass's reads: targets under their own names, and `sampler=target name` for the rest."""
    return {target.name: target.name for target in targets} | renamed


def check_passes(passes: Sequence[Pass]) -> None:
    """Refuses a read of what no pass writes, and a name that stands for two things."""
    written: dict[str, tuple[Target, Size]] = {}
    named: set[str] = set()
    for step in passes:
        if step.name in named:
            raise InputError(f"two passes are named {step.name!r}")
        named.add(step.name)
        for target in step.targets:
            if written.setdefault(target.name, (target, step.size)) != (target, step.size):
                raise InputError(f"{step.name}: two different targets are named {target.name!r}")
    for step in passes:
        for name in filter(None, (*step.reads.values(), step.mask, step.view_mask)):
            if name not in written:
                raise InputError(f"{step.name}: it reads an {unknown('target', name, written)}")


def target_views(passes: Sequence[Pass], views: int) -> dict[str, tuple[Target, Size, int]]:
    """Each target by name, with its size and its number of copies."""
    own = {t.name for step in passes if step.per_view and not step.additive for t in step.targets}
    return {
        target.name: (target, step.size, views if target.name in own else 1)
        for step in passes
        for target in step.targets
    }


def blocks(size: Size, side: int) -> Size:
    """How many blocks of `side`² texels cover `size`."""
    return -(-size[0] // side), -(-size[1] // side)
