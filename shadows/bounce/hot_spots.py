"""The first bounce from the small, bright patches of a lamp that is narrow or close to a surface.

Few of a probe's rays meet such a patch, which would leave blotches. So the lamp shoots a few
photons, and each lights the probes from where it lands (Keller, "Instant Radiosity", 1997). They
take over from the surfels where they land closer together than the probes stand.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from shadows.bounce.lattice import AXES
from shadows.bounce.light import Places, Points, direct, on_disc
from shadows.bounce.transfer import Transfer
from shadows.scene.geometry import Floats
from shadows.scene.light import Light
from shadows.scene.light.rect import square_from_disc
from shadows.scene.tracer import rays_between, short_of
from shadows.scene.transforms import (
    GOLDEN_ANGLE,
    Array,
    disc_points,
    lengths,
    look_along,
    spiral_directions,
)

_PHOTONS, _ALL_PHOTONS = 128, 512  # at most, of one lamp and of all; many even each other out
_AIMS = 8  # at the lamp, from where each lands
_HEAD_START = 1e-3  # of a cell, to clear the ceiling that a lamp may lie flush with


class Lit(NamedTuple):
    """What one light gives. Each part of it is counted in one of the two."""

    surfels: Floats  # straight from the light
    faces: Floats  # of the probes, from its hot spots


def lit_by(transfer: Transfer, light: Light, lights: int) -> Lit:
    """It is one of so many `lights`."""
    rng = np.random.default_rng(0)
    if light.place is None or not light.shadows:  # its photons would not land where its light does
        given = transfer.light_on_surfels(partial(direct, transfer.tracer, light), lights, rng)
        return Lit(given, np.zeros((1, 3), np.float32))
    beam = _Beam(transfer, light, min(_PHOTONS, _ALL_PHOTONS // lights))
    return Lit(transfer.light_on_surfels(beam.rest, lights, rng), beam.light_on_faces(rng))


class _Beam:
    """Photons, spread evenly over a lamp's cone.

    They leave from all over a rectangle. A round lamp shades as a point, so they leave its centre.
    """

    def __init__(self, transfer: Transfer, light: Light, photons: int) -> None:
        self._transfer, self._tracer, self._light = transfer, transfer.tracer, light
        shading = light.shading(self._tracer.origin)
        self._centre = np.array(shading["light_place"][:3], np.float32)
        self._halves = light.half_axes[:2] * ("rect_gain" in shading)
        least = shading.get("cone_cosines", (-1, 1))[0]
        self._steradians = 2 * np.pi * (1 - least) / photons  # of each
        self._ways = spiral_directions(photons, least)[:, [0, 2, 1]] * (1, 1, -1)
        self._ways = self._ways @ look_along((0, 0, 0), shading["light_forward"])[:3, :3]

    def rest(self, at: Places | Points, aims: Array, nearest: Array) -> Floats:
        """As `direct`, less what the photons stand for."""
        given = direct(self._tracer, self._light, at, aims, nearest)
        lit = np.flatnonzero(given.any(axis=1))
        at, sources = Places(at.points[lit], at.normals[lit]), self._sources(aims[lit])
        shares = self._shares(at, self._areas(at, sources))
        hot = np.flatnonzero(shares)
        shares[hot] *= self._passed(at.points[hot], sources[hot]).any(axis=1)
        given[lit] *= 1 - shares[:, None]
        return given

    def light_on_faces(self, rng: np.random.Generator) -> Floats:
        ways, cells = self._ways.astype("f4"), self._transfer.lattice.cell_sizes(self._centre)
        order = rng.permutation(len(ways))  # of Vogel's spiral, so that no way goes with a place
        aims = disc_points((order + 0.5) / len(ways), GOLDEN_ANGLE * order)
        sources = self._sources(aims)
        starts = sources + ways * np.float32(_HEAD_START * cells.min())
        met, at = Points.met(self._tracer, starts, ways)
        if self._halves.any():
            given = direct(self._tracer, self._light, at, aims[met])
        else:  # a round lamp may be partly hidden from where one lands
            aiming = Points(*(each.repeat(_AIMS, axis=0) for each in at))
            given = direct(self._tracer, self._light, aiming, on_disc(rng, len(aiming.points)))
            given = given.reshape(-1, _AIMS, 3).mean(axis=1)
        areas = self._areas(at, sources[met])
        powers = at.albedos * given * (self._shares(at, areas) * areas)[:, None]
        hot = powers.any(axis=1)
        return self._shining(Points(*(each[hot] for each in at)), areas[hot], powers[hot])

    def _shining(self, at: Points, areas: Floats, powers: Array) -> Floats:
        """Each photon shines as a disc of its own area, so it is never too bright close by."""
        probes = self._transfer.points
        ways = at.points - probes[:, None]  # probes × photons × 3
        squares = np.einsum("pnk,pnk->pn", ways, ways)
        ways /= np.sqrt(squares)[..., None] + 1e-20
        gains = -np.einsum("pnk,nk->pn", ways, at.normals) / (np.pi * squares + areas)
        own, photons = np.nonzero(gains > 0)
        light = np.zeros_like(ways)
        light[own, photons] = self._passed(probes[own], at.points[photons])
        light *= gains[..., None] * powers.astype("f4")
        cosines = np.maximum(AXES.astype("f4") @ ways.transpose(0, 2, 1), 0)
        return np.asarray(cosines @ light).reshape(-1, 3)

    def _sources(self, aims: Array) -> Floats:
        return np.asarray(self._centre + square_from_disc(aims) @ self._halves, np.float32)

    def _areas(self, at: Places | Points, sources: Floats) -> Floats:
        """That one photon from its source would cover at each point."""
        ways = sources - at.points
        distances = lengths(ways)
        heights = np.maximum(np.einsum("ij,ij->i", ways, at.normals), 1e-6 * distances + 1e-20)
        return np.asarray(self._steradians * distances**2 * (distances / heights), np.float32)

    def _shares(self, at: Places | Points, areas: Floats) -> Array:
        """How much of the light on each point the photons stand for."""
        cells = self._transfer.lattice.cell_sizes(at.points).prod(axis=1) ** (2 / 3)
        return np.asarray(np.maximum(1 - (areas / cells) ** 2, 0))

    def _passed(self, starts: Floats, ends: Floats) -> Floats:
        return self._tracer.passed(*short_of(*rays_between(starts, ends)))
