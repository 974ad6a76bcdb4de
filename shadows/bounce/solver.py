"""Lights the probes for a shot, and meters what its camera sees. It may run on any one thread."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shadows.bounce.exposure import exposure_for
from shadows.bounce.hot_spots import Lit, lit_by
from shadows.bounce.lattice import Focus, fitted
from shadows.bounce.light import Points, direct, landings
from shadows.bounce.sources import Sources
from shadows.bounce.transfer import Transfer
from shadows.scene.camera import Camera
from shadows.scene.culling import piece_boxes
from shadows.scene.geometry import Floats
from shadows.scene.light import Light
from shadows.scene.scene import Scene, origin_near
from shadows.scene.still import is_moving, still_batches
from shadows.scene.tracer import FAR, Tracer
from shadows.scene.transforms import lengths, triple, unit

_VIEW = 48, 27  # rays from the camera, across and up
_SETTLED = 0.01  # of their light, that one more bounce may still add to the probes
_MOST_BOUNCES = 40
_EYE_WAYS = unit(np.random.default_rng(0).normal(size=(256, 3))).astype(np.float32)


class Question(NamedTuple):
    """What a frame asks of the solver."""

    camera: Camera
    sources: Sources
    bounces: bool  # if not, it only meters the flat ambient light
    fog_density: float


@dataclass(frozen=True, eq=False)
class Probes:
    """A lattice of them, lit."""

    transfer: Transfer
    sources: Sources
    given: Mapping[Light, Lit]
    faces: Floats  # the light on each, and the share of it that is open to the sky
    smoothed: Floats  # as they are shown


class Answer(NamedTuple):
    """The light in the shade, and what a light meter at the camera reads."""

    probes: Probes | None
    exposure: float
    openness: float  # the share of the sky that the eye sees, up to 1 in the open


class Solver:
    """For one scene. It remembers its last rays and results, which changes no answer."""

    def __init__(self, scene: Scene) -> None:
        self._batches, self._sky = scene.batches, scene.skylight
        self._tracer = lru_cache(1)(self._new_tracer)
        self._transfer = lru_cache(3)(self._new_transfer)
        self._cold = lru_cache(4)(self._lit)

    def answer(self, question: Question, last: Probes | None = None) -> Answer:
        """With `last` probes, it keeps their lattice while that serves, and starts from them."""
        camera, sources, bounces, fog_density = question
        tracer, probes = self._tracer(origin_near(camera.position), sources.leaf_threshold), None
        eye = (camera.position - tracer.origin).astype(np.float32)
        seen, skyward = _seen(tracer, camera, eye)
        openness = _openness(tracer, eye) if bounces else 1.0
        if bounces:
            focus = Focus.on(seen, camera.target - tracer.origin, camera.distance)
            if (
                last
                and last.transfer.tracer is tracer
                and not last.transfer.has_hollow_at(eye)
                and last.transfer.lattice.serves(seen, focus)
            ):
                probes = (
                    last if last.sources == sources else self._lit(last.transfer, sources, last)
                )
            else:
                if (transfer := self._transfer(tracer, focus, None)).has_hollow_at(eye):
                    transfer = self._transfer(tracer, focus, triple(eye))
                probes = self._cold(transfer, sources)
            ambient = (probes.transfer.gathering(seen) @ probes.faces)[:, :3]
        else:
            ambient = sources.daylight.along(seen.normals, self._sky)
        aims = np.zeros((len(seen.points), 2))
        light = ambient + sum(direct(tracer, each, seen, aims) for each in sources.lights)
        sky = sources.daylight.along(skyward if self._sky is not None else abs(skyward), self._sky)
        things = seen.albedos * light + sources.glows * seen.emissions
        clear = float(np.exp(-fog_density * lengths(seen.points - eye)).sum()) / math.prod(_VIEW)
        painted = openness * (1 - clear) if self._sky is None else 0.0  # fog is dark indoors
        return Answer(probes, exposure_for(things, sky, openness, painted), openness)

    def _lit(self, transfer: Transfer, sources: Sources, start: Probes | None = None) -> Probes:
        surfels, known = transfer.surfels, start.given if start else {}
        given = {
            light: known[light] if light in known else lit_by(transfer, light, len(sources.lights))
            for light in sources.lights
        }
        lamps = sum(given[light].surfels for light in sources.lights)
        glow = transfer.glow if sources.glows else np.zeros((1, 3), np.float32)
        glow = sum((given[light].faces for light in sources.lights), glow)
        own, albedos, glow = (
            np.insert(each, 3, 0, axis=1)
            for each in (surfels.albedos * lamps, surfels.albedos, glow)
        )
        sky = np.insert(
            sources.daylight.along(transfer.ways.reshape(-1, 3), self._sky), 3, 1, axis=1
        )
        faces = start.faces if start else np.zeros((6 * transfer.count, 4), np.float32)
        for _ in range(_MOST_BOUNCES):
            leaving = own + albedos * (transfer.to_surfels @ faces)
            last, faces = faces, glow + transfer.faces(leaving, sky)
            old, new = (each[:, :3].reshape(-1, 18).sum(axis=1) for each in (last, faces))
            if np.quantile(np.abs(new - old) / (new + 1e-3 * new.mean() + 1e-30), 0.98) < _SETTLED:
                break
        return Probes(transfer, sources, given, faces, transfer.smoothed(faces))

    def _new_tracer(self, origin: tuple[float, float, float], leaf_threshold: float) -> Tracer:
        return Tracer(still_batches(self._batches), 0.0, np.array(origin), leaf_threshold)

    def _new_transfer(
        self, tracer: Tracer, focus: Focus, eye: tuple[float, float, float] | None
    ) -> Transfer:
        moving = [piece_boxes(b)[is_moving(b)] for b in self._batches if is_moving(b).any()]
        boxes = np.concatenate([np.zeros((0, 7)), *moving])
        movers = np.array([boxes[:, :3] - boxes[:, 4:], boxes[:, :3] + boxes[:, 4:]])
        lattice, needed = fitted(focus, tracer.geometries, movers - tracer.origin)
        return Transfer(tracer, lattice, needed, np.array(eye, np.float32) if eye else None)


def _openness(tracer: Tracer, eye: Floats) -> float:
    starts = np.tile(eye, (len(_EYE_WAYS), 1))
    is_open = tracer.opaque.is_open(starts, _EYE_WAYS, np.full(len(starts), FAR))
    return min(4 * float(is_open.mean()), 1)


def _seen(tracer: Tracer, camera: Camera, eye: Floats) -> tuple[Points, Floats]:
    """A sample of what stands still in view, and the ways of the rays that meet nothing."""
    casters, pixels = tracer.casters, np.arange(np.prod(_VIEW))
    within = np.random.default_rng(0).random((len(pixels), 2))
    ways = unit(camera.rays(pixels, _VIEW, within)).astype(np.float32)
    starts = np.tile(eye, (len(ways), 1))
    for _ in range(4):  # a camera looks through back faces
        hits = casters.first_hits(starts, ways, np.full(len(starts), FAR))
        backs = casters.backs(hits, ways)
        met = np.flatnonzero((hits["geomID"] >= 0) & ~backs)
        seen = Points(*landings(starts, ways, hits, met), *casters.colors(hits, met))
        if not backs.any():
            break
        starts[backs] += 1.001 * ways[backs] * hits["tfar"][backs, None]
    return seen, ways[hits["geomID"] < 0]
