"""Why one pixel has its value. The facts come from rays, and from the technique's own shaders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from shadows.errors import InputError
from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.run import Run
from shadows.gpu.scene import GpuScene
from shadows.pipeline.composite import plain
from shadows.pipeline.light_frame import LightFrame
from shadows.pipeline.renderer import Renderer
from shadows.scene.light_space import LightSpace, heights_of
from shadows.scene.scene import Progress, Shot, quietly
from shadows.scene.tracing import Rays, Tracing
from shadows.scene.transforms import Array
from shadows.settings import Settings, changed
from shadows.techniques.inputs import LIGHT_DEPTH
from shadows.techniques.setups import describe

Pixel = tuple[int, int]

_RAYS = 16384
_NOTES_SIDE = 128  # its square is the most notes that are kept
_BITS = 31  # as in sweep/bits.glsl
_FACTS = Target("facts", Format.VECTOR4)
_NEIGHBOURS = sorted(product((-1, 0, 1), repeat=2), key=any)  # a texel itself comes first


class Note(IntEnum):
    """The kinds of gpu/notes.glsl."""

    READ, TEST, SPOKE, BITS, EDGE, SHARED = range(1, 7)


class State(IntEnum):
    """What hides a point of the light. With no layers, it is the first."""

    UPPER, MIDDLE, LOWEST, HORIZON, OPEN = range(5)


class LightPoints(NamedTuple):
    """Points of the light as a map's axes have it, within the unit disc, and the State of each."""

    points: Array
    states: NDArray[np.integer[Any]]


class Depths(NamedTuple):
    """In metres from the light's near plane, for a map of half floats."""

    own: float  # of the point
    nearest: float  # of what the light's centre meets on the way to it
    stored: float  # that, as the half has it
    step: float  # between two halves there
    bias: float

    @property
    def is_lost(self) -> bool:
        """Whether something is in the way that the bias hides."""
        return self.own - self.nearest > 0.02 * self.step and self.own - self.stored <= self.bias

    @property
    def is_acne(self) -> bool:
        return self.own - self.nearest <= 0.02 * self.step and self.own - self.stored > self.bias


@dataclass(frozen=True)
class Inspection:
    """Places are in texels of the map, or in pixels for a flood across the picture."""

    title: str
    pixel: Pixel  # from the top left
    picture: NDArray[np.float32]  # of visibility, top row first
    truth: float
    traced: LightPoints
    believed: LightPoints | None  # None if the technique gives only a fraction
    spokes: Array  # their ends on the rim
    view: int | None  # the cascade or face that serves the pixel, if any does
    ground: Array  # the map's heights, or the picture; bottom row first
    place: Array
    taps: Array  # rows of x, y and a State for the layer
    jumps: Array  # from the seed to the place; empty if none has come
    steps: Sequence[int]  # of those jumps
    reach: int  # 0 without a flood
    floods_screen: bool
    depths: Depths | None  # if they are stored as halves

    @property
    def visibility(self) -> float:
        return float(self.picture[self.pixel[::-1]])

    def figures(self) -> dict[str, Any]:
        return {
            "pixel": self.pixel,
            "visibility": self.visibility,
            "truth": self.truth,
            "cascade": self.view,
            "place": self.place.tolist(),
            "seed": self.jumps[0].tolist() if len(self.jumps) else None,
            "jumps": list(self.steps),
            "taps": len(self.taps),
            "spokes": len(self.spokes),
            **({"depths": self.depths._asdict()} if self.depths else {}),
        }


def inspected_settings(settings: Settings) -> Settings:
    return changed(plain(settings), {"image.view": "visibility"})


def inspect(
    renderer: Renderer,
    gpu_scene: GpuScene,
    shot: Shot,
    pixel: Pixel | None,
    progress: Progress = quietly,
) -> Inspection:
    """The renderer has `inspected_settings`. With no pixel, it takes one in a broad penumbra."""
    settings, technique = renderer.settings, renderer.plan.technique
    width, height = size = settings.surface_size
    if pixel and not (0 <= pixel[0] < width and 0 <= pixel[1] < height):
        raise InputError(
            f"--pixel: {pixel[0]},{pixel[1]} lies outside the {width}x{height} picture"
        )
    renderer.complete(gpu_scene, shot, progress)
    frame, picture = renderer.frame, renderer.read_visibility()
    pixel = pixel or _in_a_penumbra(picture)
    texel = pixel[0], height - 1 - pixel[1]
    rays = _rays(shot, settings.image.light, size, settings.leaves.threshold, texel)

    probe = Pass("receivers", (3, 3), (_FACTS,), "viewer/receivers.glsl", {"inspected": texel})
    receivers = [collect() for collect in frame.probe(probe)]
    view = max(range(len(receivers)), key=lambda n: receivers[n][1, 1, 3])
    places, is_served = receivers[view][..., :2], frame.casts and receivers[view][1, 1, 3] > 0
    traced = _on_the_light(rays, shot.eye, frame.views[view].space)
    notes = _shared_notes(frame, view, texel, places) if is_served else [np.zeros((0, 4))]

    if technique.floods_screen:
        place, ground, taps = np.add(texel, 0.5), picture[::-1], np.zeros((0, 3))
    else:
        depths = frame.executor.read(LIGHT_DEPTH.name, frame.own_run, view)
        place, ground = places[1, 1].astype(float), heights_of(depths[..., 0])
        taps = _taps(notes[0], settings.map_size)
    jumps, steps = _jumps(frame, view, place) if is_served else (np.zeros((0, 2)), [])
    halves = _depths(frame, view, texel) if settings.half_floats and is_served else None
    if halves and halves.is_lost and picture[pixel[::-1]] == 1:  # no seed has had any effect
        jumps, steps = jumps[:0], []
    every = np.concatenate(notes)
    return Inspection(
        title=describe(settings),
        pixel=pixel,
        picture=picture,
        truth=float(rays.is_open.mean()) if len(rays.ways) and frame.light.shadows else 1.0,
        traced=traced,
        believed=_belief(every, traced, float(picture[pixel[::-1]])),
        spokes=_of_kind(every, Note.SPOKE)[:, :2],
        view=frame.views[view].number if is_served else None,
        ground=ground.astype(float),
        place=place,
        taps=taps,
        jumps=jumps,
        steps=steps,
        reach=technique.reach_texels,
        floods_screen=technique.floods_screen,
        depths=halves,
    )


def _depths(frame: LightFrame, view: int, texel: Pixel) -> Depths:
    probe = Pass("depths", (5, 1), (_FACTS,), "viewer/depths.glsl", {"inspected": texel})
    linear, space = frame.probe(probe)[view]()[0, :, 0], frame.views[view].space
    ends = [(space.size / 2, space.size / 2, height, 1) for height in (0, 1)]
    points = np.linalg.solve(space.map_from_world, np.transpose(ends))
    far, near = (points[:3] / points[3]).T
    return Depths(*(linear * np.linalg.norm(far - near)).tolist())


def _in_a_penumbra(picture: NDArray[np.float32]) -> Pixel:
    softness = gaussian_filter(picture**2 * (1 - picture), len(picture) / 100, mode="constant")
    y, x = divmod(int(softness.argmax()), picture.shape[1])
    return x, y


@lru_cache(maxsize=1)
def _rays(shot: Shot, light: int, size: Pixel, leaf_threshold: float, texel: Pixel) -> Rays:
    return Tracing(shot, shot.lights_now[light], size, _RAYS, leaf_threshold).rays_of(*texel)


def _on_the_light(rays: Rays, eye: Array, space: LightSpace) -> LightPoints:
    """A ray that moves `penumbra_scale` texels for each unit of height meets the light's rim."""
    start = np.insert(rays.starts + eye, 3, 1, axis=1) @ space.map_from_world.T
    way = rays.ways @ space.map_from_world[:, :3].T
    slopes = way[:, :3] * start[:, 3:] - start[:, :3] * way[:, 3:]
    if space.penumbra_scale:
        points = slopes[:, :2] / (np.abs(slopes[:, 2:]) * space.penumbra_scale + 1e-30)
    else:  # a light of no size is drawn as a disc too
        count = np.arange(len(slopes))[:, None]
        points = np.sqrt(count / _RAYS) * np.cos(2.39996 * count - (0, np.pi / 2))
    hidden = np.where(rays.is_above, State.UPPER, State.HORIZON)
    return LightPoints(points, np.where(rays.is_open, State.OPEN, hidden))


def _of_kind(notes: Array, kind: Note) -> Array:
    return np.asarray(notes[notes[:, 3] == kind, :3])


def _shared_notes(frame: LightFrame, view: int, texel: Pixel, places: Array) -> list[Array]:
    """The pixel's own notes, then those of the nearest eight that take samples for it."""
    size = frame.plan.settings.surface_size
    shading = [s for s in frame.plan.lists.technique if "DENOISE" in s.defines and s.size == size]
    if not shading:
        return [np.zeros((0, 4))]

    def notes_of(x: int, y: int) -> Array:
        own = {"traced_texel": (texel[0] + x, texel[1] + y), "target_size": size}
        own_texel = {"target_texel": (1 / size[0], 1 / size[1])}
        step = shading[-1].also_defining(NOTES=_NOTES_SIDE)
        step = replace(step, size=(_NOTES_SIDE,) * 2, targets=(_FACTS,), mask="", view_mask="")
        step = replace(step, uniforms={**step.uniforms, **own, **own_texel})
        notes = frame.executor.probe(step, frame.own_run, view)().reshape(-1, 4).astype(float)
        notes[notes[:, 3] == Note.TEST, :2] -= places[y + 1, x + 1]
        return np.asarray(notes[notes[:, 3] > 0])

    notes = notes_of(0, 0)
    across, up, _ = _of_kind(notes, Note.SHARED).sum(axis=0)
    sharers = [(x, y) for x, y in _NEIGHBOURS[1:] if abs(x) <= across and abs(y) <= up]
    return [notes, *(notes_of(*each) for each in sharers)]


def _taps(notes: Array, map_size: int) -> Array:
    """The reads of the map, and of its layers at half the size. Their bits follow them."""
    taps, layer = [], 0.0
    for x, y, third, kind in notes[::-1].tolist():
        if kind == Note.BITS:
            layer = third % State.HORIZON
        elif kind == Note.READ and third in (map_size, -(-map_size // 2)):
            taps.append((x * map_size, y * map_size, layer))
    return np.unique(np.reshape(taps, (-1, 3)), axis=0)


def _belief(notes: Array, traced: LightPoints, visibility: float) -> LightPoints | None:
    if len(_of_kind(notes, Note.SPOKE)):
        return _swept(notes)
    if len(edges := _of_kind(notes, Note.EDGE)):
        is_open = traced.points @ edges[-1, :2] < edges[-1, 2]
        return LightPoints(traced.points, np.where(is_open, State.OPEN, State.UPPER))
    tests = _of_kind(notes, Note.TEST)
    # Tests whose mean is not the result were made for something else, such as a search.
    if len(tests) < 4 or abs(tests[:, 2].mean() - visibility) > 0.15:
        return None
    radius, own = (np.linalg.norm(p, axis=1).max(initial=1e-9) for p in (traced[0], tests[:, :2]))
    return LightPoints(tests[:, :2] * radius / own, np.where(tests[:, 2], State.OPEN, State.UPPER))


def _swept(notes: Array) -> LightPoints:
    """Each bit of each spoke, under the first layer that hid it."""
    rims, states, bits = [], [], np.arange(_BITS)
    for first, second, third, kind in notes.tolist():
        if kind == Note.SPOKE:
            rims.append((first, second))
            states.append(np.full(_BITS, State.OPEN))
        elif kind == Note.BITS:
            hidden = ((int(first) | int(second) << 16) >> bits) & 1
            states[-1][(hidden > 0) & (states[-1] == State.OPEN)] = third
    points = np.array(rims)[:, None] * np.sqrt((bits[:, None] + 0.5) / _BITS)
    return LightPoints(points.reshape(-1, 2), np.concatenate(states))


def _jumps(frame: LightFrame, view: int, place: Array) -> tuple[Array, list[int]]:
    """Floods again, a pass at a time, and follows the place's seed back to where it began."""
    technique, executor = frame.plan.technique, frame.executor
    name, side = technique.flood_result, max(technique.flood_unit_texels, 1)
    passes = [step for step in frame.plan.passes if name in (t.name for t in step.targets)]
    if not passes:
        return np.zeros((0, 2)), []
    reach = sum(step.uniforms.get("jump", 0) for step in passes)
    last = np.subtract(passes[0].size, 1)
    cell = np.clip(place // side, 0, last).astype(int)
    low, high, floods = np.maximum(cell - reach, 0), np.minimum(cell + reach, last), []

    def keep_flood(step: Pass, run: Run, views: range) -> None:
        if step in passes and (view in views or not step.per_view):
            texels = executor.read(name, run, view if step.in_atlas else 0)
            floods.append(texels[low[1] : high[1] + 1, low[0] : high[0] + 1].copy())

    executor.invalidate()
    executor.after_run = keep_flood
    try:
        frame.run(*frame.passes.maps)
        frame.run(*(step for step in passes if step not in frame.passes.maps))
    finally:
        executor.after_run = None
    path, steps = [cell - low], []
    seed = floods[-1][tuple(path[0][::-1])]
    if not seed[-1] > 0:
        return np.zeros((0, 2)), []
    for step, before in zip(passes[:0:-1], floods[-2::-1], strict=True):
        jump = step.uniforms.get("jump", 0)
        near = np.clip(path[-1] + jump * np.array(_NEIGHBOURS), 0, high - low)
        giver = near[(before[near[:, 1], near[:, 0]] == seed).all(axis=1).argmax()]
        if (giver != path[-1]).any():
            path.append(giver)
            steps.append(jump)
    return (np.array(path[::-1]) + low + 0.5) * side, steps[::-1]
