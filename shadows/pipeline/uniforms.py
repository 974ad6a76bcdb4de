"""Fills the uniform blocks. shaders/uniforms has each member's type and meaning."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from shadows.gpu.blocks import Blocks, block
from shadows.gpu.scene import DrawList
from shadows.pipeline.history import History, Kind, light_radius, most_change
from shadows.pipeline.plan import Plan
from shadows.pipeline.shadow_views import Face, ShadowView
from shadows.scene import transforms
from shadows.scene.culling import cropped
from shadows.scene.light import Light
from shadows.scene.model import linear
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array, triple
from shadows.settings import MAX_CASCADES, Settings

_BODY_RADIANCE = 6.0  # at most: a light that is seen directly should keep a trace of its colour
_CORNFLOWER_BLUE = (100 / 255, 149 / 255, 237 / 255)
_ZERO, _NO_MATRIX = (0.0, 0.0, 0.0), np.zeros((4, 4))
_PHASE_STEPS = 0.414214, 0.707107  # unrelated to the jitter's
# Each kind of light replaces those of these that apply to it.
_ANY_LIGHT = {"cone_cosines": (-2, -1), "target_distance": 1, "light_range": 1e18, "glow_radius": 0}
_ANY_LIGHT |= {"rect_across": _ZERO, "rect_up": _ZERO, "rect_gain": 0, "has_inner_cone": False}


def clip_from_world(shot: Shot, settings: Settings, jitter: tuple[float, float]) -> Array:
    """The camera's, with the picture shifted by so many pixels."""
    shift = np.divide(jitter, settings.surface_size)
    return cropped(shot.clip_from_world(settings.aspect), -shift, 1 - shift)


def last_pixel_from_world(history: History, plan: Plan) -> Array:
    if not (history.last and plan.blending.has_history):
        return _NO_MATRIX
    settings = plan.settings
    matrix = clip_from_world(history.last, settings, history.last_jitter)
    matrix[:2] = (matrix[:2] + matrix[3]) * np.divide(settings.surface_size, 2)[:, None]
    return matrix


def frame_block(shot: Shot, settings: Settings, history: History, is_blended: bool) -> Blocks:
    width, height = settings.surface_size
    half_width, half_height = shot.camera.half_extent(width / height).tolist()
    pixel = 2 * half_height / height
    left, bottom = -half_width - pixel * history.jitter[0], -half_height - pixel * history.jitter[1]
    view_from_pixel = np.array([(pixel, 0, left), (0, pixel, bottom), (0, 0, -1)])
    return block(
        "frame",
        ray_from_pixel=shot.camera.view_from_world[:3, :3].T @ view_from_pixel,
        gbuffer_texel=(1 / width, 1 / height),
        phase=[history.number * step % 1 * is_blended for step in _PHASE_STEPS],
        pixel_width=pixel,
        bias_texels=settings.shadow.bias_texels,
        normal_offset_texels=settings.shadow.normal_offset_texels,
    )


def look_block(shot: Shot, settings: Settings, tile_fraction: float) -> Blocks:
    fog, look, sky, eye = settings.fog, settings.look, shot.scene.file.sky, shot.eye
    centre, radius = shot.scene.sphere
    # The sky glows toward the first sun. The ground throws back that light, or else the first.
    suns = [light for light in shot.lights_now if light.place is None]
    key = (suns or shot.lights_now)[0]
    bodies: list[float] = []
    for light in shot.lights_now:
        if body := light.body(eye):
            bodies += [*body, *_linear(light.color, min(4 * light.intensity, _BODY_RADIANCE)), 0]
    return block(
        "look",
        backdrop=(*_CORNFLOWER_BLUE, float(settings.xbox.enabled and not sky)),
        fog_color=_linear(fog.color),
        fog_density=fog.density,
        has_sky=sky is not None,
        zenith_color=_linear(sky.color if sky else fog.color),
        cloud_cover=sky.clouds if sky else 0.0,
        sun_color=_linear(key.color, key.intensity) if suns else _ZERO,
        sun_forward=key.shading(eye)["light_forward"],
        # A bulb's intensity says nothing of the ground, which may be at any distance.
        bounce_color=_linear(key.color, key.intensity) if key.faces == 1 else _ZERO,
        ambient_tint=_linear(look.ambient_color, look.ambient_level),
        occlusion_radius=look.occlusion_radius,
        air_bounds=(shot.scene.levels[1] - eye[1], math.dist(eye, centre) + radius),
        exposure=settings.image.exposure,
        tone_map=settings.image.tone_map,
        tile_fraction=tile_fraction,
        bodies=bodies,
    )


def light_block(light: Light, eye: Array, has_other_lights: bool) -> Blocks:
    color, own = _linear(light.color, light.intensity), _ANY_LIGHT | light.shading(eye)
    return block("light", light_color=color, has_other_lights=has_other_lights, **own)


def history_block(
    shot: Shot, number: int, history: History, plan: Plan, movers: Array, reprojection: Array
) -> Blocks:
    """For one light. `movers` are spheres round all that moves, and `reprojection` is
    `last_pixel_from_world`.
    """
    follows = plan.blending.has_history and history.kind is not Kind.SAMPLE
    light, last = shot.lights_now[number], history.last if follows else None
    movers = movers - (*shot.eye, 0) if last and last.time != shot.time else movers[:0]
    return block(
        "history",
        last_pixel_from_offset=reprojection @ transforms.translation(shot.eye),
        movers=movers.ravel().tolist(),
        mover_count=len(movers),
        jitter_step=np.subtract(history.jitter, history.last_jitter).tolist(),
        light_radius=light_radius(light) if len(movers) else 0.0,
        most_change=most_change(last.lights_now[number], light) if last else 0.0,
        sample_weight=1 / (history.sample + 1) if history.kind in (Kind.SAMPLE, Kind.FILM) else 0.0,
        has_past=bool(last),
        light_has_past=bool(last and history.views.get(number)),
        accumulates=plan.accumulates(history.kind),
    )


def plane_block(face: Face, eye: Array) -> Blocks:
    matrix, (x, y) = face.projection.seen_from(eye)
    left, bottom, right, top = face.projection.own_bounds or face.projection.bounds
    bounds, distance = (left - x, bottom - y, right - x, top - y), min(face.fade_distance, 1e18)
    return block("plane", plane_from_offset=matrix, plane_bounds=bounds, fade_distance=distance)


def map_block(view: ShadowView, shot: Shot, settings: Settings) -> Blocks:
    space, (floor, ceiling) = view.space, shot.scene.levels
    return block(
        "map",
        map_size=space.size,
        map_texel=1 / space.size,
        texel_width=space.texel_width,
        texel_heights=space.texel_height,
        penumbra_scale=space.penumbra_scale,
        far_over_near=space.far_over_near,
        edge_texels=settings.flood.edge_texels,
        outline_axes=space.outline.axes,
        outline_is_square=space.outline.is_square,
        corner_tangents=space.corner,
        sphere_radius=space.outline.sphere_radius,
        scene_floor=space.level_plane(floor) or _ZERO,
        scene_ceiling=space.level_plane(ceiling) or (0.0, 0.0, 1.0),
    )


def view_block(view: ShadowView, eye: Array, has_maps: bool) -> Blocks:
    matrix = view.space.map_from_world @ transforms.translation(eye)
    return block(
        "view",
        map_from_offset=matrix,
        offset_from_map=np.linalg.inv(matrix),
        fade_distance=min(view.space.fade_distance, 1e30),
        scene_texel=view.face.scene_window.texel / view.space.texel_width,
        has_maps=has_maps,
    )


def regions_block(views: Sequence[ShadowView], eye: Array, cascaded: bool) -> Blocks:
    """Regions that no view serves are put out of every pixel's reach."""
    if not cascaded:
        values = [x for view in views for x in view.face.projection.seen_from(eye)[0][3].tolist()]
        return block(
            "regions", view_regions=values + [0, 0, 0, -1e30] * (MAX_CASCADES - len(views))
        )
    (x0, y0, texel0, _), *finer = (view.window for view in views)
    middle, values = views[0].space.size / 2, []
    for x, y, texel, _ in finer:
        values += [(x - x0) / texel0 + middle, (y - y0) / texel0 + middle, texel0 / texel, 0]
    return block("regions", view_regions=values + [1e9, 1e9, 1, 0] * (MAX_CASCADES - len(finer)))


def draw_block(
    matrix: Array,
    drawn: DrawList,
    settings: Settings,
    eye: Array | None = None,
    reprojection: Array = _NO_MATRIX,
) -> Blocks:
    """What the draw does not depend on is zero, so that its result can be kept."""
    world_from_origin = transforms.translation(drawn.origin)
    return block(
        "draw",
        clip_from_world=matrix @ world_from_origin,
        last_pixel_from_world=reprojection @ world_from_origin,
        eye=_ZERO if eye is None else eye - drawn.origin,
        leaf_threshold=settings.leaves.threshold,
    )


@lru_cache(64)
def _linear(srgb: tuple[float, float, float], scale: float = 1.0) -> tuple[float, float, float]:
    return triple(linear(srgb) * scale)
