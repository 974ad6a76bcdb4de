"""What every technique is: passes that turn a shadow view and the G-buffer into visibility."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from numpy.typing import NDArray

from shadows.gpu.passes import Format, Pass, Target, Uniforms
from shadows.scene.light import Light
from shadows.scene.scene import Scene, Shot
from shadows.settings import Changes, Options, Settings
from shadows.techniques.inputs import MAP_READS, RECEIVER_READS, VISIBILITY

__all__ = ["VISIBILITY", "Frame", "Technique", "receiver_pass", "visibility_passes"]

_NOISY = Target("noisy_visibility", Format.VECTOR2)


class Share(NamedTuple):
    """A still is the mean of several frames, so a truth need give each only some of its samples."""

    number: int
    frames: int
    jitter: tuple[float, float]  # pixels by which this one is shifted

    def of(self, samples: int) -> range:
        each = -(-samples // self.frames)
        return range(self.number * each, (self.number + 1) * each)


class Frame(Protocol):
    """What `Technique.resolve` may ask of the frame, for the light that is being drawn."""

    @property
    def shot(self) -> Shot: ...

    @property
    def light(self) -> Light: ...

    @property
    def share(self) -> Share: ...

    def run(self, *steps: Pass, **uniforms: Any) -> None:
        """Runs some of the technique's passes; a per-view one once for each shadow view."""

    def compute(self, step: Pass, texels: Callable[[], NDArray[Any]]) -> None:
        """Fills the pass's target on the CPU, bottom row first."""

    def from_point(self, point: Light, jitter_texels: tuple[float, float]) -> "Frame":
        """Draws the maps from one point of the light, and returns the frame that reads them."""


def receiver_pass(
    settings: Settings,
    name: str,
    target: Target,
    shader: str,
    uniforms: Uniforms | None = None,
    **defines: int,
) -> Pass:
    """A pass in which each shadow view adds the pixels that it serves; see shadow/resolve.glsl."""
    return Pass(
        name,
        settings.surface_size,
        (target,),
        shader,
        {"denoise_pixels": settings.shadow.denoise_pixels, **(uniforms or {})},
        defines,
        RECEIVER_READS | MAP_READS,
        per_view=True,
        additive=True,
    )


def visibility_passes(
    settings: Settings,
    shader: str,
    uniforms: Uniforms | None = None,
    sampled: bool = False,
    **defines: int,
) -> list[Pass]:
    """The pass that calls the shader's `shadow()` for each pixel.

    A `sampled` technique may interleave its samples among neighbouring pixels; a second pass then
    gathers them.
    """
    denoise = sampled and settings.shadow.denoise
    target = _NOISY if denoise else VISIBILITY
    first = receiver_pass(
        settings, "visibility", target, shader, uniforms, DENOISE=denoise, **defines
    )
    if not denoise:
        return [first]
    return [first, *denoise_passes("denoise", first, VISIBILITY)]


def denoise_passes(name: str, noisy: Pass, target: Target) -> list[Pass]:
    """They gather interleaved samples, across and then up. The last channel is inverse depth."""
    (source,) = noisy.targets
    halfway, channels = replace(source, name=f"{source.name}_across"), source.format.channels - 1
    across = Pass(f"{name} across", noisy.size, (halfway,), "shadow/denoise.glsl")
    up = replace(across, name=f"{name} up", targets=(target,))
    return [
        across.also_defining(AXIS=0, CHANNELS=channels).also_reading(noisy=source.name),
        up.also_defining(AXIS=1, CHANNELS=channels).also_reading(noisy=halfway.name),
    ]


class Technique:
    """A way to turn a light's map into visibility.

    A subclass declares its passes in `__init__`. The last one writes VISIBILITY.
    """

    summary: ClassVar[str]
    options: ClassVar[type[Options] | None] = None  # its own table of settings
    numbers: ClassVar[tuple[str, ...]] = ()  # the settings that a set-up such as pcss:16/32 sets
    variations: ClassVar[Mapping[str, Changes]] = {}  # what words such as `:fast` change
    budgets: ClassVar[tuple[str, ...]] = ()  # variations that trade time for error, for `compare`
    efforts: ClassVar[tuple[str, ...]] = ()  # all that `--equal-cost` tries, the quickest first
    choices: ClassVar[Mapping[str, Sequence[str | int]]] = {}  # what the panel puts up front
    default_fit: ClassVar[str] = "receivers"
    progressive: ClassVar[bool] = False  # it refines over frames, so it is not real-time
    hardens: ClassVar[bool] = True  # its penumbrae follow the light's size and the blocker's height
    uses_maps: ClassVar[bool] = True  # if not, their size and reach do not change its result
    # Whether its shaders read per-view targets through gpu/atlas.glsl, so views can share one.
    uses_atlas: ClassVar[bool] = False
    console_lacks: ClassVar[str] = ""  # what it needs that the Xbox 360 does not have
    flood_unit_texels: ClassVar[int] = 0  # what a flood step of 1 spans; 0 without a flood
    floods_screen: ClassVar[bool] = False  # its flood's texels are the picture's pixels

    file: ClassVar[Path | None] = None  # of a user's own; see plugins.py
    is_users_choice: ClassVar[bool] = False  # the user has named that file, and not a stored file

    light_passes: Sequence[Pass] = ()  # for each view, and only when what they read has changed
    camera_passes: Sequence[Pass] = ()
    tint_passes: Sequence[Pass] = ()  # if its `resolve` writes ABSORBED itself where there is glass
    indirect_passes: Sequence[Pass] = ()  # if it writes INDIRECT itself, in that view
    flood_result = ""  # the target that the seeds, flood and penumbra views show
    edge_on_triangles = 0  # the most that it reads from uniforms/edge_on.glsl
    reach_texels = 0  # how far its flood carries a seed
    searches_beyond = False  # whether it finds wider penumbrae too, rather than cut them off
    filter_texels = 0.0  # the least radius that it reads, in texels of the scene's single map
    widest_texels = math.inf  # a penumbra with a larger radius is given to a wider cascade
    splits_wide_cones = False  # whether it reads two cascades; see shadow/cascades/wide_cones.glsl

    def __init__(self, settings: Settings) -> None:
        raise NotImplementedError

    @classmethod
    def map_scale(cls, settings: Settings) -> float:
        """The side of its maps, as a share of `shadow.map_size`."""
        return 1.0

    @classmethod
    def check(cls, scene: Scene) -> None:
        """Refuses a scene that it cannot do, before any work is spent on it."""

    def resolve(self, frame: Frame) -> None:
        """Runs the camera passes. A progressive technique is called until `progress` is 1."""
        frame.run(*self.camera_passes)

    def restart(self) -> None:
        """Called before the first `resolve` of each light in each picture."""

    @property
    def progress(self) -> float:
        """Below 1 while calling `resolve` again would refine the result."""
        return 1.0
