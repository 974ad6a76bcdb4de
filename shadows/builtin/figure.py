"""Skinned figures, 1.8 m tall, that walk on the spot toward -z."""

import numpy as np

from shadows.builtin import shapes, textures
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
_WOOL, _COWL = linear(np.array([(150, 52, 38), (122, 40, 32)]) / 255)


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


def _draped(profile: list[tuple[float, float]], folds: int, depth: float) -> Shape:
    """Cloth round y, whose folds deepen from nothing at the top to `depth` of the hem's radius."""
    radii, heights = np.array(profile).T
    rows, angles = (
        np.linspace(heights[0], heights[-1], 14),
        np.linspace(0, 2 * np.pi, 6 * folds + 1),
    )
    fall = np.linspace(1, 0, len(rows))[:, None]
    waves = np.sin(folds * angles + 1.6 * np.sin(3 * angles) + 2 * fall)
    outline = np.stack([np.interp(rows, heights, radii), rows], axis=1)
    shape = shapes.lathe(outline, 6 * folds, 1 + depth * np.sqrt(fall) * waves)
    return shape.tinted((0.9 + 0.1 * waves * fall).reshape(-1, 1))


def _skirt(shape: Shape) -> tuple[Shape, Records]:
    """Each side of it is carried along by its own leg, and more so toward the hem."""
    x, y, _ = shape.vertices["position"].T
    carried, right = 0.85 * np.clip((0.98 - y) / 0.45, 0, 1), np.clip(0.5 + x / 0.3, 0, 1)
    influences = np.zeros(len(x), INFLUENCE)
    influences["joints"][:, :3] = _NUMBER["hips"], _NUMBER["left thigh"], _NUMBER["right thigh"]
    influences["weights"][:, :3] = np.c_[1 - carried, carried * (1 - right), carried * right]
    return shape, influences


def _hood() -> Shape:
    """A bag that opens toward -z, with its point hanging down the back."""
    path = np.array([(-0.145, 1.63), (-0.08, 1.645), (0, 1.645), (0.08, 1.62), (0.14, 1.55)])
    path = np.insert(np.vstack([path, (0.17, 1.44)])[:, ::-1], 0, 0, axis=1)
    bag = shapes.tube(path, (0.115, 0.135, 0.135, 0.11, 0.06, 0.005), 14)
    return bag.moved(transforms.scaling((0.88, 1, 1)))


def _habit() -> list[tuple[Shape, Records]]:
    flat = transforms.scaling((1, 1, 0.78))
    skirt = _draped([(0.31, 0.09), (0.26, 0.5), (0.21, 0.92), (0.165, 1.08)], 11, 0.11)
    chest = _draped([(0.165, 1.07), (0.195, 1.16), (0.19, 1.4), (0.06, 1.5)], 9, 0.05)
    cape = _draped([(0.31, 1.2), (0.285, 1.38), (0.23, 1.47), (0.1, 1.53), (0.08, 1.58)], 7, 0.05)
    turn = np.linspace(0, 2 * np.pi, 17)
    belt = shapes.tube(np.c_[0.175 * np.cos(turn), 1.07 + 0 * turn, 0.14 * np.sin(turn)], 0.014, 5)
    cord = shapes.tube(
        np.array([(0.1, 1.07, -0.13), (0.13, 0.9, -0.17), (0.15, 0.6, -0.2)]), 0.01, 5
    )
    face = shapes.ball(0.088, 12).moved(transforms.scaling((0.9, 1.2, 1))).at(0, 1.62, -0.02)
    pieces = [
        _skirt(skirt.moved(flat).tinted(_WOOL)),
        _skirt(shapes.join([belt, cord]).tinted(_STRAW)),
        _bound(chest.moved(flat).tinted(_WOOL), "chest", "hips", 1.1),
        _bound(cape.moved(transforms.scaling((1, 1, 0.66))).tinted(_COWL), "chest", "chest"),
        _bound(shapes.join([_hood().tinted(_COWL), face.tinted(0.5 * _SKIN)]), "head", "head"),
    ]
    sleeve = _draped([(0.095, 0.88), (0.065, 1.14), (0.05, 1.4)], 4, 0.12).tinted(_WOOL)
    hand = shapes.ball(0.04, 8).moved(transforms.scaling((0.55, 1.7, 1))).at(0, 0.86, 0)
    shoe = shapes.ball(0.05, 10).moved(transforms.scaling((0.9, 0.8, 2.4))).at(0, 0.04, -0.05)
    shoe = shapes.join([shoe, shapes.lathe([(0.036, 0.05), (0.045, 0.25)], 8)]).tinted(_LEATHER)
    for side, x in (("left", -1), ("right", 1)):
        arm = shapes.join([sleeve, hand.tinted(_SKIN)]).at(0.215 * x, 0, 0)
        pieces += [
            _bound(arm, f"{side} arm", f"{side} forearm", 1.14),
            _bound(shoe.at(0.09 * x, 0, 0), f"{side} shin", f"{side} foot", 0.12),
        ]
    return pieces


def _walk(vigour: float) -> Clip:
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
    half = vigour * np.stack(list(pitches.values()), axis=1) / 2
    turns = np.stack([np.sin(half), 0 * half, 0 * half, np.cos(half)], axis=-1)
    bob = _REST[0] + np.outer(vigour**2 * (0.02 * np.cos(2 * phase) - 0.022), transforms.Y)
    return Clip(
        [
            Track(
                "rotation", "LINEAR", np.array([_NUMBER[name] for name in pitches]), times, turns
            ),
            Track("translation", "LINEAR", np.array([0]), times, bob[:, None]),
        ]
    )


def _figure(pieces: list[tuple[Shape, Records]], material: Material, walk: Clip) -> Model:
    rig = Rig([_NUMBER[parent] if parent else -1 for parent, _ in _JOINTS.values()])
    rig.rest["translation"][:] = _REST
    rig.rest["translation"][1:] -= _REST[rig.parents[1:]]
    shape = shapes.join(piece for piece, _ in pieces)
    influences = np.concatenate([weights for _, weights in pieces])
    skin = Skin(np.arange(len(_JOINTS)), np.linalg.inv(rig.pose()).astype(np.float64))
    mesh = Mesh(shape.vertices, shape.triangles, material, influences)
    return Model([Part(mesh, skin=skin)], rig, {"walk": walk})


def walker(rng: np.random.Generator) -> Model:
    return _figure(_body(), Material(), _walk(1))


def monk(rng: np.random.Generator) -> Model:
    """Hooded and robed. Two of its steps cover about 0.8 m."""
    return _figure(_habit(), Material(texture=textures.wool(), double_sided=True), _walk(0.62))
