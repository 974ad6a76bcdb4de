"""A loaded scene, and a shot of it."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from shadows.errors import InputError, unknown
from shadows.limits import MAX_PLACED_MESHES, MAX_SCENE_TRIANGLES
from shadows.scene import hulls
from shadows.scene.animation import Clip
from shadows.scene.camera import WHOLE, Camera, Span
from shadows.scene.clearance import Obstacles
from shadows.scene.description import Object, SceneFile
from shadows.scene.edge_on import LargeTriangles
from shadows.scene.fixtures import with_models_own
from shadows.scene.ground import Ground
from shadows.scene.instances import Actor, Batch, Group
from shadows.scene.light import Light, each_of
from shadows.scene.light.lamp import Surroundings
from shadows.scene.model import Model
from shadows.scene.sky import Radiance, SkyImage
from shadows.scene.transforms import Array, triple, unit

Progress = Callable[[str, float], None]  # what is being done, and the share that is finished

_NEAR_FRACTION = 2e-6  # of the distance to the far side of the scene
_ORIGIN_GRID = 256.0  # metres
_FOG_DEPTH = 0.15  # density × distance, at which a framed scene still looks clear
# A caster shapes a bulb's maps within so many radii, or this share of its subject's distance.
_NEAR_RADII, _NEAR_SHARE = 8, 1 / 30
_CLEAR_DISTANCE = 75.0  # metres, at which the default density gets there


def quietly(doing: str, share: float) -> None:
    """The Progress that shows nothing."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A scene file with its models loaded, and gathered into batches."""

    name: str
    file: SceneFile
    folder: Path  # that the file's paths start from
    camera: Camera  # the file's, or one that frames the objects
    batches: Sequence[Batch]
    hull: Array  # points whose convex hull holds everything, at every time
    moves: bool
    notes: Sequence[str]
    digests: Mapping[Path, str] = field(default_factory=dict)  # of its models' files
    actors: Sequence[Actor] = ()  # one for each object
    sky: SkyImage | None = None

    @cached_property
    def has_glass(self) -> bool:
        return any(batch.part.mesh.material.is_glass for batch in self.batches)

    @cached_property
    def has_emission(self) -> bool:
        return any(any(batch.part.mesh.material.emission) for batch in self.batches)

    @property
    def skylight(self) -> Radiance | None:
        """The sky's image as it lights the shade: without its sun, and a little blurred."""
        return self.sky.levels[2] if self.sky else None

    @cached_property
    def ground(self) -> Ground | None:
        return Ground.of(self.batches, self.hull)

    @cached_property
    def large_triangles(self) -> LargeTriangles:
        return LargeTriangles.of(self.batches)

    @cached_property
    def obstacles(self) -> Obstacles:
        """Its casters, at rest."""
        return Obstacles([(b.part.mesh, b.world_from_mesh) for b in self.batches if b.casts])

    @cached_property
    def levels(self) -> tuple[float, float]:
        """The heights of its lowest point and of its highest."""
        return float(self.hull[:, 1].min()), float(self.hull[:, 1].max())

    @cached_property
    def sphere(self) -> tuple[tuple[float, float, float], float]:
        """The centre and radius of a ball that holds it."""
        low, high = self.hull.min(axis=0), self.hull.max(axis=0)
        return triple((low + high) / 2), math.dist(low, high) / 2

    @property
    def settings(self) -> dict[str, Any]:
        """Its file's settings. With no camera either, the fog is thinned to suit the framing."""
        if self.file.camera or self.camera.distance <= _CLEAR_DISTANCE:
            return self.file.settings
        return {"fog.density": _FOG_DEPTH / self.camera.distance} | self.file.settings

    def shot(self, time: float | None = None) -> "Shot":
        """The scene through its own camera, under its own light."""
        shot = Shot(self, self.camera, each_of(self.file.light), self.file.time)
        return shot if time is None else shot.at(time)

    def carrying(self, mount: tuple[int, int, int], start: float, end: float) -> Array:
        """How a mount moves between two times."""
        number, copy, node = mount
        first, last = (self.actors[number].world_from_node(copy, node, t) for t in (start, end))
        return np.array(last @ np.linalg.inv(first))


@dataclass(frozen=True)
class Shot:
    """All that a picture depends on, apart from the settings."""

    scene: Scene
    camera: Camera
    lights: tuple[Light, ...]  # as they stand at time 0
    time: float

    def __post_init__(self) -> None:
        actors = self.scene.actors
        for number, copy, node in filter(None, (e.follows for e in (self.camera, *self.lights))):
            if not (number < len(actors) and actors[number].has(copy, node)):
                where = f"object {number}, copy {copy} and node {node}"
                raise InputError(f"{self.scene.name}: follows: it has no {where}")

    @property
    def light(self) -> Light:
        return self.lights[0]

    @cached_property
    def eye(self) -> Array:
        return np.array(self.camera.position)

    @cached_property
    def origin(self) -> tuple[float, float, float]:
        """A grid point near the eye. Positions on the GPU are relative to it, to stay precise."""
        return origin_near(self.camera.position)

    @cached_property
    def lights_now(self) -> Sequence[Light]:
        def carried(light: Light) -> Light:
            mount = light.follows
            return light.moved(self.scene.carrying(mount, 0, self.time)) if mount else light

        return tuple(carried(light).at(self.time) for light in self.lights)

    @cached_property
    def sunshine(self) -> Mapping[int, float]:
        """The strength of each sun that shines, by its number."""
        suns = ((n, light) for n, light in enumerate(self.lights) if light.place is None)
        return {n: strength for n, sun in suns if (strength := sun.intensity * max(sun.color))}

    @cached_property
    def near(self) -> float:
        """The camera's near plane: as close as floats allow in a scene of this size."""
        centre, radius = self.scene.sphere
        return _NEAR_FRACTION * (math.dist(self.camera.position, centre) + radius)

    @property
    def moment(self) -> object:
        """The same for two shots of a scene in which nothing has moved."""
        return self.camera, self.lights_now, self.time if self.scene.moves else None

    @cached_property
    def edge_on(self) -> Sequence[Array]:
        """For each light, the corners of the large triangles that it sees edge-on."""
        return [self.scene.large_triangles.edge_on(light, self.eye) for light in self.lights_now]

    def surroundings(self, number: int) -> Surroundings:
        """Of a light. It and the casters are taken at rest, as a bulb's shade moves with it."""
        light, scene = self.lights[number], self.scene
        if light.faces == 1 or not light.place:
            return Surroundings(scene.hull)
        subject = math.dist(light.place, scene.camera.target) + scene.camera.distance
        ball = light.place, max(_NEAR_RADII * light.half_axes.max(), _NEAR_SHARE * subject)
        clearance, rim = scene.obstacles.to_surface(*ball), scene.obstacles.to_silhouette(*ball)
        return Surroundings(scene.hull, clearance, rim, subject)

    def clip_from_world(self, aspect: float) -> Array:
        return self.camera.clip_from_world(aspect, self.near)

    def lit_part(self, light: int, aspect: float) -> tuple[Span, Span] | None:
        """The columns and the rows of the picture that a light may light, if any."""
        ground = self.scene.ground
        balls = self.lights_now[light].bounds(
            np.array([ground.low, ground.high]) if ground else None
        )
        return self.camera.part_showing(balls, aspect) if balls else (WHOLE, WHOLE)

    def at(self, time: float) -> "Shot":
        camera, mount = self.camera, self.camera.follows
        if mount and time != self.time:
            camera = camera.carried(self.scene.carrying(mount, self.time, time))
        return replace(self, camera=camera, time=time)

    def lit_by(self, lights: Sequence[Light]) -> "Shot":
        return replace(self, lights=tuple(lights))

    def with_light(self, number: int, light: Light) -> "Shot":
        return self.lit_by([*self.lights[:number], light, *self.lights[number + 1 :]])

    def with_lights_turned(self, degrees: float) -> "Shot":
        return (
            self.lit_by([light.orbited(degrees, 0) for light in self.lights]) if degrees else self
        )

    def light_tables(self) -> Any:
        """The lights as a scene file has them: one table, or a list of several."""
        tables = [light.model_dump() for light in self.lights]
        return tables if tables[1:] else tables[0]

    def check_light(self, number: int, key: str) -> None:
        if not 0 <= number < len(self.lights):
            last = len(self.lights) - 1
            raise InputError(f"{key}: {self.scene.name} has no light {number}; its last is {last}")


def origin_near(point: Sequence[float]) -> tuple[float, float, float]:
    return triple(np.round(np.divide(point, _ORIGIN_GRID)) * _ORIGIN_GRID)


def assemble_scene(
    name: str, file: SceneFile, folder: Path, source: object, models: Sequence[Model]
) -> Scene:
    """Places the `models`, one for each object of the file. Errors name `source`."""
    members: dict[tuple[Model, Clip | None, bool], list[Object]] = defaultdict(list)
    actors = []
    for number, (item, model) in enumerate(zip(file.object, models, strict=True)):
        try:
            actors.append(Actor(item, model, _find_clip(model, item.animation)))
        except InputError as error:
            raise InputError(f"{source}: object[{number}].animation: {error}") from error
        members[model, actors[-1].clip, item.casts_shadow].append(item)

    file = with_models_own(file, actors, source)
    placed = [
        (sum(item.copies for item in items) * len(part.nodes), len(part.mesh.triangles))
        for (model, *_), items in members.items()
        for part in model.parts
    ]
    check_limit(source, sum(n * each for n, each in placed), MAX_SCENE_TRIANGLES, "triangles")
    check_limit(source, sum(n for n, _ in placed), MAX_PLACED_MESHES, "placed meshes")

    groups = [Group(model, clip, items) for (model, clip, _), items in members.items()]
    points = [group.hull() for group in groups] or [np.array([[-1.0] * 3, [1.0] * 3])]
    hull = hulls.enclose(np.concatenate(points))
    named = dict(zip(models, (item.model for item in file.object), strict=True))
    notes = [f"{path}: {note}" for model, path in named.items() for note in model.notes]
    if not groups:
        notes.append(f"{source}: the scene lists no [[object]], so it is empty")
    return Scene(
        name=name,
        file=file,
        folder=folder,
        camera=file.camera or framing(hull),
        batches=[batch for group in groups for batch in group.batches()],
        hull=hull,
        moves=any(group.moves for group in groups),
        notes=notes,
        digests={path: each for model in named for path, each in model.digests.items()},
        actors=actors,
    )


def check_limit(source: object, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{source}: object: {count:,} {what} are past the limit of {limit:,}")


def _find_clip(model: Model, name: str | None) -> Clip | None:
    if name is None:
        return None
    matches = [clip for key, clip in model.clips.items() if key.lower() == name.lower()]
    if name not in model.clips and len(matches) != 1:
        raise InputError(unknown("clip", name, model.clips))
    return model.clips.get(name, matches[0])


def framing(hull: Array) -> Camera:
    """A camera that sees all of the hull from above and in front."""
    low, high = hull.min(axis=0), hull.max(axis=0)
    centre = (low + high) / 2
    radius = max(float(np.linalg.norm(hull - centre, axis=1).max()), 1e-3)
    eye = centre + unit((0.5, 0.45, 1.0)) * radius / math.sin(math.radians(19))
    return Camera.model_construct(position=triple(eye), target=triple(centre))
