"""Fills the uniform blocks. shaders/uniforms has each member's type and meaning."""

import math
from collections.abc import Sequence

import numpy as np

from shadows.bounce.lattice import Lattice
from shadows.bounce.solver import Answer, Probes
from shadows.bounce.sources import daylight_of, fog_shares, key_light
from shadows.gpu.blocks import Blocks, PerView, block, per_view_block
from shadows.gpu.passes import MOST_VIEWS
from shadows.pipeline.history import History, Kind, light_radius, most_change
from shadows.pipeline.plan import Plan
from shadows.pipeline.shadow_views import Face, ShadowView, finer_cascades
from shadows.scene import transforms
from shadows.scene.light_space import map_from_clip
from shadows.scene.model import linear_triple
from shadows.scene.scene import Shot
from shadows.scene.transforms import Array
from shadows.settings import Settings
from shadows.techniques.pyramid import pyramid_side

_BODY_RADIANCE = 6.0  # at most: a light that is seen directly should keep a trace of its colour
_CORNFLOWER_BLUE = (100 / 255, 149 / 255, 237 / 255)
_ZERO, _NO_MATRIX = (0.0, 0.0, 0.0), np.zeros((4, 4))
_PHASE_STEPS = 0.414214, 0.707107  # unrelated to the jitter's
# Each kind of light replaces those of these that apply to it.
_ANY_LIGHT = {"cone_cosines": (-2, -1), "target_distance": 1, "light_range": 1e18, "glow_radius": 0}
_ANY_LIGHT |= {"rect_across": _ZERO, "rect_up": _ZERO, "rect_gain": 0, "has_inner_cone": False}
_NO_CASCADE, _NO_FACE = [1e9, 1e9, 1.0, 0.0], [0.0, 0.0, 0.0, -1e30]


def clip_from_world(shot: Shot, settings: Settings, jitter: tuple[float, float]) -> Array:
    """The camera's, with the picture shifted by so many pixels."""
    matrix, (width, height) = shot.clip_from_world(settings.aspect), settings.surface_size
    matrix[:2] += [[2 * jitter[0] / width], [2 * jitter[1] / height]] * matrix[3]
    return matrix


def last_pixel_from_world(history: History, plan: Plan) -> Array:
    if not (history.last and plan.blending.has_history):
        return _NO_MATRIX
    settings = plan.settings
    matrix = clip_from_world(history.last, settings, history.last_jitter)
    matrix[:2] = (matrix[:2] + matrix[3]) * np.divide(settings.surface_size, 2)[:, None]
    return matrix


def frame_block(shot: Shot, settings: Settings, history: History, turns: int) -> Blocks:
    """The pattern of samples has made so many `turns`."""
    width, height = settings.surface_size
    half_width, half_height = shot.camera.half_extent(width / height).tolist()
    pixel = shot.camera.pixel_width(height)
    left, bottom = -half_width - pixel * history.jitter[0], -half_height - pixel * history.jitter[1]
    view_from_pixel = np.array([(pixel, 0, left), (0, pixel, bottom), (0, 0, -1)])
    return block(
        "frame",
        ray_from_pixel=shot.camera.view_from_world[:3, :3].T @ view_from_pixel,
        gbuffer_texel=(1 / width, 1 / height),
        phase=[turns * step % 1 for step in _PHASE_STEPS],
        pixel_width=pixel,
        bias_texels=settings.shadow.bias_texels,
        normal_offset_texels=settings.shadow.normal_offset_texels,
    )


def look_block(
    shot: Shot, settings: Settings, tile_fraction: float, ambience: Answer, last: Shot | None = None
) -> Blocks:
    fog, look, sky, eye = settings.fog, settings.look, shot.scene.file.sky, shot.eye
    centre, radius = shot.scene.sphere
    # The sky glows toward the key sun. The ground throws back that light, or else the first.
    key, daylight = key_light(shot), daylight_of(shot, settings)
    bodies: list[float] = []
    for light, before in zip(shot.lights_now, (last or shot).lights_now, strict=True):
        if body := light.body(eye):
            bodies += [
                *body,
                *linear_triple(light.color, min(4 * light.intensity, _BODY_RADIANCE)),
                light != before,
            ]
    return block(
        "look",
        backdrop=(*_CORNFLOWER_BLUE, float(settings.xbox.enabled and not sky)),
        fog_color=linear_triple(fog.color),
        fog_density=fog.density,
        has_sky=sky is not None,
        zenith_color=linear_triple(sky.color if sky else fog.color),
        cloud_cover=sky.clouds if sky else 0.0,
        sun_color=linear_triple(key.color, key.intensity) if key.place is None else _ZERO,
        sun_forward=key.shading(eye)["light_forward"],
        # A bulb's intensity says nothing of the ground, which may be at any distance.
        bounce_color=linear_triple(key.color, key.intensity) if key.faces == 1 else _ZERO,
        ambient_tint=daylight.tint,
        light_from_above=daylight.above,
        light_from_below=daylight.below,
        openness=ambience.openness,
        occlusion_radius=look.occlusion_radius,
        fog_bounds=(shot.scene.levels[1] - eye[1], math.dist(eye, centre) + radius),
        exposure=settings.image.exposure * ambience.exposure,
        tone_map=settings.image.tone_map,
        tile_fraction=tile_fraction,
        bodies=bodies,
    )


def probes_block(probes: Probes | None, eye: Array) -> Blocks:
    lattice = probes.transfer.lattice if probes else Lattice(_ZERO, 1.0, 1.0)
    return block(
        "probes",
        lattice_focus=probes.transfer.focus - eye if probes else _ZERO,
        lattice_scale=lattice.scale,
        lattice_start=lattice.start,
        lattice_density=lattice.density,
        lattice_shape=lattice.shape,
        has_probes=bool(probes),
    )


def light_block(shot: Shot, number: int, is_further: bool) -> Blocks:
    light = shot.lights_now[number]
    color, own = linear_triple(light.color, light.intensity), _ANY_LIGHT | light.shading(shot.eye)
    shares = fog_shares(shot, number)
    return block("light", light_color=color, is_further_light=is_further, fog_shares=shares, **own)


def edge_on_block(shot: Shot, light: int, most: int) -> Blocks:
    corners = shot.edge_on[light][:most] - shot.eye
    padded = np.concatenate([corners, corners[..., :1]], axis=2).ravel().tolist()
    return block("edge_on", edge_on_count=len(corners), edge_on_corners=padded)


def history_block(
    shot: Shot, number: int, history: History, plan: Plan, movers: Array, reprojection: Array
) -> Blocks:
    """For one light. `movers` are spheres round all that moves, and `reprojection` is
    `last_pixel_from_world`.
    """
    follows = plan.blending.has_history and history.kind is not Kind.SAMPLE and not history.is_wider
    light, last = shot.lights_now[number], history.last if follows else None
    movers = movers - (*shot.eye, 0) if last and last.time != shot.time else movers[:0]
    has_past = bool(last and history.views.get(number))
    change = most_change(last.lights_now[number], light) if last else 0.0
    turn = history.tile_turn if has_past and not change else None
    return block(
        "history",
        last_pixel_from_offset=reprojection @ transforms.translation(shot.eye),
        movers=movers.ravel().tolist(),
        mover_count=len(movers),
        jitter_step=np.subtract(history.jitter, history.last_jitter).tolist(),
        light_radius=light_radius(light) if len(movers) else 0.0,
        most_change=change,
        tile_turn=-1 if turn is None else turn,
        sample_weight=1 / (history.sample + 1) if history.kind in (Kind.SAMPLE, Kind.FILM) else 0.0,
        has_past=bool(last),
        light_has_past=has_past,
        accumulates=plan.blending.accumulates(history.kind),
    )


def plane_block(faces: Sequence[Face], eye: Array) -> tuple[Blocks, list[Array]]:
    """And the origin on each face's plane."""
    planes, origins = [], []
    for face in faces:
        matrix, origin = face.projection.seen_from(eye)
        (x, y), box = origin.tolist(), face.projection.own_bounds or face.projection.bounds
        planes.append(
            {"from_offset": matrix, "bounds": (box[0] - x, box[1] - y, box[2] - x, box[3] - y)}
        )
        origins.append(origin)
    blocks, _ = per_view_block("plane", planes, fade_distance=min(faces[0].fade_distance, 1e18))
    return blocks, origins


def view_blocks(
    views: Sequence[ShadowView], shot: Shot, settings: Settings, has_maps: bool
) -> tuple[PerView, PerView]:
    """MapUniforms, and ViewUniforms."""
    first, (floor, ceiling) = views[0].space, shot.scene.levels
    map_from_world = map_from_clip(first.size) @ [view.space.clip_from_world for view in views]
    world_from_map = np.linalg.inv(map_from_world)
    to_map = map_from_world @ transforms.translation(shot.eye)
    from_map = transforms.translation(-shot.eye) @ world_from_map
    spaces, places = [], []
    for (_, face, _, space), (y, w), there, back in zip(
        views, world_from_map[:, 1::2].tolist(), to_map, from_map, strict=True
    ):
        spaces.append(
            {
                "scene_floor": _level_plane(y, w, floor) or _ZERO,
                "scene_ceiling": _level_plane(y, w, ceiling) or (0.0, 0.0, 1.0),
                "texel_width": space.texel_width,
                "texel_heights": space.texel_height,
                "penumbra_scale": space.penumbra_scale,
                "corner_tangents": space.corner,
                "far_over_near": space.far_over_near,
            }
        )
        texel = face.scene_window.texel / space.texel_width
        places.append({"map_from_offset": there, "offset_from_map": back, "scene_texel": texel})
    maps = per_view_block(
        "map",
        spaces,
        map_size=first.size,
        map_texel=1 / first.size,
        pyramid_side=pyramid_side(first.size),
        edge_texels=settings.flood.edge_texels,
        outline_axes=first.outline.axes,
        outline_is_square=first.outline.is_square,
        sphere_radius=first.outline.sphere_radius,
    )
    distance = min(first.fade_distance, 1e30)
    return maps, per_view_block("view", places, fade_distance=distance, has_maps=has_maps)


def _level_plane(y: list[float], w: list[float], level: float) -> tuple[float, ...] | None:
    """A level plane as height = a × texel x + b × texel y + c; None unless the light is above it.

    `y` and `w` are those rows of world_from_map.
    """
    a, b, rise, c = (row - level * other for row, other in zip(y, w, strict=True))
    return (-a / rise, -b / rise, -c / rise) if rise > 1e-3 * abs(c) else None


def regions_block(views: Sequence[ShadowView], eye: Array) -> Blocks:
    """Regions that no view serves are put out of every pixel's reach."""
    (x0, y0, texel0, _), finer = views[0].window, finer_cascades(views)
    middle, regions, planes = views[0].space.size / 2, [], _NO_FACE * MOST_VIEWS
    for x, y, texel, _ in (view.window for view in finer):
        regions += [(x - x0) / texel0 + middle, (y - y0) / texel0 + middle, texel0 / texel, 0]
    if len(views) > 1 + len(finer):  # some are on other faces
        depths = np.array([view.space.clip_from_world[3] for view in views])
        planes[: 4 * len(views)] = (depths @ transforms.translation(eye)).ravel().tolist()
    regions += _NO_CASCADE * (MOST_VIEWS - len(finer))
    return block("regions", view_regions=regions, face_planes=planes)


def draw_block(
    matrices: Array, shot: Shot, settings: Settings, reprojection: Array | None = None
) -> PerView:
    """Only the camera has a `reprojection`. A light's block is free of it, so it can be kept."""
    world_from_origin, from_light = transforms.translation(shot.origin), reprojection is None
    return per_view_block(
        "draw",
        [{"clip_from_world": matrix} for matrix in matrices @ world_from_origin],
        last_pixel_from_world=_NO_MATRIX
        if reprojection is None
        else reprojection @ world_from_origin,
        eye=_ZERO if from_light else shot.eye - shot.origin,
        leaf_threshold=settings.leaves.threshold,
    )
