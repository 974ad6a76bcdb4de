"""Declarations of passes and their targets. Plain data: reading them needs no OpenGL."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

from shadows.errors import InputError, unknown

Size = tuple[int, int]
Tile = tuple[int, int, int, int]  # left, bottom, width and height
Rgba = tuple[float, float, float, float]
Uniforms = Mapping[str, Any]

MASK_TILE = 16
MOST_VIEWS = 8  # as in shaders/uniforms


class Format(Enum):
    """A texel format, under its XNA name: channels, moderngl's dtype and bytes per texel."""

    COLOR = (4, "f1", 4)
    RG32 = (2, "nu2", 4)
    RGBA64 = (4, "nu2", 8)
    HALFSINGLE = (1, "f2", 2)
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
    """A texture that a pass writes. Later passes read it through a sampler of the same name.

    A pass may read its own target: it then sees what was there before, as the executor ping-pongs.
    """

    name: str
    format: Format
    smooth: bool = False  # sampled bilinearly
    history: bool = False  # it may be read before it is written, and holds what was written last
    scratch: bool = False  # the views take turns in one copy, from its first pass to its last


class Blend(StrEnum):
    """How a draw's fragments join what its target holds."""

    SUM = auto()
    LEAST = auto()  # in each channel


class Draw(NamedTuple):
    """How a pass draws the scene's triangles."""

    clear: Rgba = (0.0, 0.0, 0.0, 1.0)
    cull_back_faces: bool = False  # if not, gl_FrontFacing means counter-clockwise
    blend: Blend | None = None
    subject: str = "opaque"  # which of the frame's draw lists it takes


@dataclass(frozen=True)
class Pass:
    """One step of a frame: a kernel over its target, a `draw` of the scene, or work on the CPU."""

    name: str
    size: Size
    targets: tuple[Target, ...]
    shader: str = ""  # the kernel's GLSL file, or a draw's fragment shader; none for the CPU
    uniforms: Uniforms = field(default_factory=dict)
    defines: Mapping[str, int] = field(default_factory=dict)
    reads: Mapping[str, str] = field(default_factory=dict)  # sampler → target; see `reading`
    mask: str = ""  # a target with one texel per MASK_TILE² of this pass; tiles at 0 are skipped
    mask_sign: int = 1  # of the mask in the tiles that are drawn
    fill: float | None = None  # what skipped tiles hold in their first channel; None leaves them
    per_view: bool = False  # it runs for each view, and each has its own part of the targets
    per_light: bool = False  # each light has its own copy of the targets that outlast a frame
    additive: bool = False  # the views add up in one target instead, which `fill` clears first
    view_mask: str = ""  # like `mask`; a view skips the tiles in which its own bit is clear
    draw: Draw | None = None
    splats: int = 0  # if any, its shader places so many points, which add up; see gpu/splat.vert
    kept: bool = False  # its targets last from frame to frame, so it runs only if an input changes
    coarse: bool = False  # it is kept for as long as its run's `epoch` stays, whatever it reads
    stage: str = ""  # a label, under which its time is added up

    def also_reading(self, *targets: Target, **renamed: str) -> "Pass":
        return replace(self, reads={**self.reads, **reading(*targets, **renamed)})

    def also_defining(self, **defines: int) -> "Pass":
        return replace(self, defines={**self.defines, **defines})

    @property
    def is_of_one_view(self) -> bool:
        """Whether each view writes texels of its own. Such a draw looks from the light."""
        return self.per_view and not self.additive

    @property
    def is_masked(self) -> bool:
        return bool(self.mask or self.view_mask)

    @property
    def in_atlas(self) -> bool:
        return self.is_of_one_view and not self.targets[0].scratch

    @cached_property
    def recipe(self) -> str:
        """The same for two draws whose programs are the same."""
        return repr((self.shader, self.defines, self.is_of_one_view, self.in_atlas))

    @property
    def inputs(self) -> dict[str, str]:
        """Its reads and its masks, by sampler."""
        masks = {"tile_mask": self.mask, "view_mask": self.view_mask}
        return {sampler: name for sampler, name in (masks | dict(self.reads)).items() if name}

    @property
    def colors(self) -> tuple[Target, ...]:
        return tuple(target for target in self.targets if target.format is not Format.DEPTH)

    @property
    def depth(self) -> Target | None:
        return next((target for target in self.targets if target.format is Format.DEPTH), None)


def reading(*targets: Target, **renamed: str) -> dict[str, str]:
    """A pass's reads: targets under their own names, and `sampler=target name` for the rest."""
    return {target.name: target.name for target in targets} | renamed


def check_passes(passes: Sequence[Pass], looping: Collection[Pass] = ()) -> None:
    """Refuses a read that comes before its write, and a name that stands for two things.

    The `looping` passes are run again and again, so each may read what a later one writes.
    """
    declared: dict[str, tuple[Target, Size]] = {}
    named: set[str] = set()
    for step in passes:
        if step.name in named:
            raise InputError(f"two passes are named {step.name!r}")
        named.add(step.name)
        for target in step.targets:
            if declared.setdefault(target.name, (target, step.size)) != (target, step.size):
                raise InputError(f"{step.name}: two different targets are named {target.name!r}")
    written = {name for name, (target, _) in declared.items() if target.history}
    for step in passes:
        if step in looping:
            written.update(target.name for each in looping for target in each.targets)
        for name in step.inputs.values():
            if name not in declared:
                raise InputError(f"{step.name}: it reads an {unknown('target', name, declared)}")
            if name not in written:
                raise InputError(f"{step.name}: it reads {name!r} before any pass has written it")
        written.update(target.name for target in step.targets)


class Storage(NamedTuple):
    """The textures that one target takes."""

    target: Target
    size: Size
    in_atlas: bool
    per_light: bool
    textures: int  # of one view: 2 if it ping-pongs

    @property
    def megabytes(self) -> float:
        return self.textures * self.target.format.texel_bytes * self.size[0] * self.size[1] / 2**20


def storage(passes: Sequence[Pass]) -> dict[str, Storage]:
    """What the passes' targets take, by name."""
    writes = [(step, target) for step in passes for target in step.targets]
    own = {target.name for step, target in writes if step.in_atlas}
    doubled = {target.name for step, target in writes if target.name in step.reads.values()}
    return {
        target.name: Storage(
            target,
            step.size,
            in_atlas=target.name in own,
            per_light=step.per_light and (target.history or step.kept),
            textures=1 + (target.name in doubled),
        )
        for step, target in writes
    }


def tile_count(size: Size, side: int) -> Size:
    """How many tiles of `side`² texels cover `size`."""
    return -(-size[0] // side), -(-size[1] // side)
