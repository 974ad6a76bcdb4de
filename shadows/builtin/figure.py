"""A skinned figure, 1.8 m tall, that walks on the spot toward -z."""

import numpy as np

from shadows.builtin import shapes
from shadows.builtin.shapes import Shape
from shadows.scene import transforms
from shadows.scene.animation import Clip, Rig, Track
from shadows.scene.model import INFLUENCE, Material, Mesh, Model, Part, Records, Skin, linear
from shadows.scene.transforms import Array

_STRIDE_SECONDS = 1.25  # two steps, which cover about 1.25 m

# Each joint's parent and its place at rest.
_JOINTS: dict[str, tuple[str | None, tuple[float, float, float]]] = {
    "hips": (None, (0, 0.94, 0)),
    "chest": ("hips", (0, 1.15, 0)),
    "head": ("chest", (0, 1.52, 0)),
}
for _side, _x in (("left", -1), ("right", 1)):
    _JOINTS |= {
        f"{_side} thigh": ("hips", (0.09 * _x, 0.92, 0)),
        f"{_side} shin": (f"{_side} thigh", (0.09 * _x, 0.5, 0)),
        f"{_side} foot": (f"{_side} shin", (0.09 * _x, 0.08, 0)),
        f"{_side} arm": ("chest", (0.215 * _x, 1.42, 0)),
        f"{_side} forearm": (f"{_side} arm", (0.215 * _x, 1.14, 0)),
    }
_NUMBER = {name: number for number, name in enumerate(_JOINTS)}
_REST = np.array([place for _, place in _JOINTS.values()], dtype=np.float64)

_COAT, _CLOTH, _SKIN, _LEATHER, _STRAW = linear(
    np.array([(176, 62, 46), (58, 66, 86), (222, 174, 140), (70, 48, 34), (218, 188, 120)]) / 255
)


def _bound(shape: Shape, upper: str, lower: str, height: float = 0.0) -> tuple[Shape, Records]:
    """The shape follows `upper` above `height` and `lower` below it, blending across the joint."""
    share = np.clip((shape.vertices["position"][:, 1] - height) / 0.16 + 0.5, 0, 1)
    influences = np.zeros(len(share), INFLUENCE)
    influences["joints"][:, :2] = _NUMBER[upper], _NUMBER[lower]
    influences["weights"][:, 0], influences["weights"][:, 1] = share, 1 - share
    return shape, influences


def _body() -> list[tuple[Shape, Records]]:
    coat = [
        (0, 0.72),
        (0.225, 0.7),
        (0.19, 0.92),
        (0.155, 1.08),
        (0.18, 1.3),
        (0.185, 1.42),
        (0.11, 1.49),
        (0.04, 1.52),
    ]
    torso = shapes.lathe(coat, 14).moved(transforms.scaling((1, 1, 0.74))).tinted(_COAT)
    face = shapes.ball(0.1, 12).moved(transforms.scaling((0.9, 1.15, 1))).at(0, 1.63, -0.01)
    hat = shapes.turned([(0, 1.69), (0.23, 1.675), (0.1, 1.72), (0.08, 1.8), (0, 1.81)], 14)
    head = shapes.join([face.tinted(_SKIN), hat.tinted(_STRAW)])
    pieces = [_bound(torso, "chest", "hips", 1.1), _bound(head, "head", "head")]
    leg = [(0.042, 0.06), (0.058, 0.34), (0.056, 0.44), (0.06, 0.5), (0.066, 0.56), (0.085, 0.9)]
    arm = [(0.036, 0.9), (0.044, 1.08), (0.046, 1.14), (0.048, 1.2), (0.056, 1.4), (0, 1.46)]
    boot = shapes.ball(0.06, 10).moved(transforms.scaling((0.85, 0.85, 2.2))).tinted(_LEATHER)
    for side, x in (("left", -1), ("right", 1)):
        trouser = shapes.lathe(leg, 10).tinted(_CLOTH).at(0.09 * x, 0, 0)
        hand = shapes.ball(0.044, 8).at(0, 0.87, 0).tinted(_SKIN)
        sleeve = shapes.join([shapes.lathe(arm, 8).tinted(_COAT), hand]).at(0.215 * x, 0, 0)
        pieces += [
            _bound(trouser, f"{side} thigh", f"{side} shin", 0.5),
            _bound(boot.at(0.09 * x, 0.05, -0.05), f"{side} foot", f"{side} foot"),
            _bound(sleeve, f"{side} arm", f"{side} forearm", 1.14),
        ]
    return pieces


def _walk() -> Clip:
    times = np.linspace(0, _STRIDE_SECONDS, 25)
    phase = 2 * np.pi * times / _STRIDE_SECONDS
    pitches: dict[str, Array] = {"chest": -0.05 + 0.015 * np.cos(2 * phase)}  # radians, forward
    for side, at in (("left", phase), ("right", phase + np.pi)):
        thigh = 0.1 + 0.37 * np.sin(at)
        knee = -0.1 - 0.9 * np.maximum(np.cos(at + 0.45), 0) ** 2
        pitches |= {
            f"{side} thigh": thigh,
            f"{side} shin": knee,
            f"{side} foot": -0.5 * (thigh + knee),
            f"{side} arm": -0.36 * np.sin(at),
            f"{side} forearm": 0.35 - 0.18 * np.sin(at),
        }
    half = np.stack(list(pitches.values()), axis=1) / 2
    turns = np.stack([np.sin(half), 0 * half, 0 * half, np.cos(half)], axis=-1)
    bob = _REST[0] + np.outer(0.02 * np.cos(2 * phase) - 0.022, transforms.Y)
    return Clip(
        [
            Track(
                "rotation", "LINEAR", np.array([_NUMBER[name] for name in pitches]), times, turns
            ),
            Track("translation", "LINEAR", np.array([0]), times, bob[:, None]),
        ]
    )


def walker(rng: np.random.Generator) -> Model:
    rig = Rig([_NUMBER[parent] if parent else -1 for parent, _ in _JOINTS.values()])
    rig.rest["translation"][:] = _REST
    rig.rest["translation"][1:] -= _REST[rig.parents[1:]]
    pieces = _body()
    shape = shapes.join(piece for piece, _ in pieces)
    influences = np.concatenate([weights for _, weights in pieces])
    skin = Skin(np.arange(len(_JOINTS)), np.linalg.inv(rig.pose()).astype(np.float64))
    mesh = Mesh(shape.vertices, shape.triangles, Material(), influences)
    return Model([Part(mesh, skin=skin)], rig, {"walk": _walk()})
