"""One batch on the GPU, and the parts of it that some views draw."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.gpu.context import Gpu
from shadows.gpu.passes import Pass
from shadows.gpu.programs import draw_program
from shadows.gpu.shaders import Program
from shadows.scene.culling import triangle_runs
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import INSTANCE, Batch, Pose
from shadows.scene.materials import batch_defines, material_uniforms
from shadows.scene.model import INFLUENCE, VERTEX
from shadows.scene.transforms import Array

_VIEW = np.dtype([("view", "f4")])
# A record has so many for this frame, as many for the last, and then its view.
_FLOATS = INSTANCE.itemsize // 4


@dataclass
class _Instances:
    """A buffer with a record for each instance in each view that sees it, and its vertex arrays."""

    buffer: moderngl.Buffer
    held: object = None  # the choice and the pose that it was filled for
    arrays: dict[Hashable, tuple[Program, moderngl.VertexArray]] = field(default_factory=dict)


class Selection(NamedTuple):
    """One draw call: a range of indices, for some pairs of a view and an instance."""

    instances: _Instances
    views: NDArray[np.intp]
    copies: NDArray[np.intp]
    call: tuple[int, int, int]  # how many indices, the first, and how many instances
    choice: bytes  # stands for the pairs


class Drawable:
    """One batch: its instances, its joints and its material."""

    def __init__(
        self,
        gpu: Gpu,
        batch: Batch,
        buffers: list[moderngl.Buffer],
        textures: Mapping[str, moderngl.Texture],
    ) -> None:
        self._gpu, self.batch, (self._indices, vertices, *self._influences) = gpu, batch, buffers
        self._unmorphed, self._vertices = None, [vertices] * 2  # of this frame and of the last
        if batch.part.morph and batch.group.clip:  # another clip may morph the same mesh
            self._unmorphed = drawn_vertices(batch.part.mesh)
            self._vertices = [gpu.context.buffer(self._unmorphed, dynamic=True) for _ in range(2)]
        material, skin = batch.part.mesh.material, batch.part.skin
        self._records, self._poses = np.zeros((len(batch.copies), 2 * _FLOATS + 1), "f4"), 0
        self._runs = [3 * triangle for triangle in triangle_runs(batch)]
        self._instances: dict[Hashable, _Instances] = {}
        self._joints = gpu.context.texture((8, len(skin.joints)), 4, dtype="f4") if skin else None
        self.culling = (
            0 if material.double_sided else moderngl.CULL_FACE,
            "cw" if batch.clockwise else "ccw",
        )
        self.defines = batch_defines(batch)
        self.uniforms = {**material_uniforms(material), **textures, "joint_palette": self._joints}

    def pose(self, now: Pose, last: Pose, origin: Array) -> None:
        """The `last` pose is for motion vectors."""
        batch, skin, morph = self.batch, self.batch.part.skin, self.batch.part.morph
        self._poses += 1
        poses = [now] if last is now else [now, last]
        records = [batch.instances(each.local_from_model, each.nodes, origin) for each in poses]
        self._records[:, :_FLOATS] = records[0][:, None].view("f4")
        self._records[:, _FLOATS:-1] = records[-1][:, None].view("f4")
        if self._joints and skin:
            palettes = [skin.palette(each.nodes) for each in poses]
            both = np.concatenate([palettes[0], palettes[-1]], axis=2, dtype=np.float32)
            self._joints.write(both.transpose(0, 2, 1).tobytes())
        if self._unmorphed is not None and morph:
            for buffer, each in zip(self._vertices, (now, last), strict=True):
                weights = morph.added_weights(batch.group.clip, each.time)
                _refill(buffer, morph.blended(self._unmorphed, weights))

    def select(self, visible: NDArray[np.bool_], viewer: Hashable) -> list[Selection]:
        """The calls that draw the `visible` pieces, which has a row for each view."""
        runs = self._runs
        if len(self._records) > 1:
            return [self._selection(viewer, visible, 0, runs[-1])]
        # The pieces are runs of triangles, and neighbours that the same views see go together.
        selections, start = [], 0
        for seers, group in groupby(map(bytes, visible.T.copy())):
            end = start + len(list(group))
            if 1 in seers:
                selections.append(
                    self._selection(seers, visible[:, [start]], runs[start], runs[end])
                )
            start = end
        return selections

    def connect(self, step: Pass, selection: Selection) -> tuple[Program, moderngl.VertexArray]:
        """What draws the selection, whose buffer is now up to date."""
        instances = selection.instances
        if instances.held != (held := (selection.choice, self._poses)):
            instances.held, records = held, self._records.take(selection.copies, axis=0)
            records[:, -1] = selection.views
            _refill(instances.buffer, records)
        return instances.arrays.get(step.recipe) or self._new_array(step, instances)

    def release(self) -> None:
        for instances in self._instances.values():
            for _, array in instances.arrays.values():
                array.release()
            instances.buffer.release()
        if self._joints:
            self._joints.release()
        if self._unmorphed is not None:
            for buffer in self._vertices:
                buffer.release()

    def _selection(self, key: Hashable, seen: NDArray[np.bool_], first: int, end: int) -> Selection:
        if key not in self._instances:
            self._instances[key] = _Instances(self._gpu.context.buffer(reserve=4, dynamic=True))
        views, copies = np.nonzero(seen)
        return Selection(
            self._instances[key], views, copies, (end - first, first, len(views)), seen.tobytes()
        )

    def _new_array(self, step: Pass, instances: _Instances) -> tuple[Program, moderngl.VertexArray]:
        defines, stages = draw_program(step)
        program = self._gpu.program(defines | self.defines, **stages)
        record = (INSTANCE, "in_"), (INSTANCE, "in_last_"), (_VIEW, "in_")
        described = (
            _attributes(program, self._vertices[0], (VERTEX, "in_")),
            _attributes(program, self._vertices[1], (VERTEX, "in_last_")),
            _attributes(program, instances.buffer, *record, step="/i"),
            *(_attributes(program, each, (INFLUENCE, "in_")) for each in self._influences),
        )
        content = [each for each in described if each[2:]]
        array = self._gpu.context.vertex_array(program.handle, content, self._indices)
        instances.arrays[step.recipe] = program, array
        return program, array


def _refill(buffer: moderngl.Buffer, records: NDArray[Any]) -> None:
    """It gets new storage first, as a draw may still be reading the old."""
    buffer.orphan(records.nbytes)
    buffer.write(records.tobytes())


def _attributes(
    program: Program, buffer: moderngl.Buffer, *parts: tuple[np.dtype[Any], str], step: str = ""
) -> tuple[Any, ...]:
    """moderngl's description of a buffer whose records hold each type in turn.

    A field feeds the input of its own name after the type's prefix, or is padding if there is none.
    """
    formats, names = [], []
    for kind, name in ((t[n], prefix + n) for t, prefix in parts for n in t.names or ()):
        if name not in program.inputs:
            formats.append(f"{kind.itemsize}x")
        else:
            scalar = kind.base
            formats.append(f"{kind.itemsize // scalar.itemsize}{scalar.kind}{scalar.itemsize}")
            names.append(name)
    return (buffer, " ".join(formats) + step, *names)
