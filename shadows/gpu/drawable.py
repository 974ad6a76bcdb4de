"""One batch on the GPU, and the parts of it that each view draws."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import moderngl
import numpy as np

from shadows.gpu.context import Gpu
from shadows.gpu.materials import MESH_SHADER, batch_defines, material_uniforms
from shadows.gpu.passes import Pass, Uniforms
from shadows.gpu.shaders import Program
from shadows.scene.culling import triangle_runs
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import INSTANCE, Batch, Pose
from shadows.scene.model import INFLUENCE, VERTEX
from shadows.scene.transforms import Array

_UNBROKEN = re.compile(b"\x01+")


@dataclass
class _Instances:
    """A buffer of some of a batch's instances, and its vertex array for each shader."""

    buffer: moderngl.Buffer
    chosen: bytes  # 1 or 0 for each instance; empty for all of them
    arrays: dict[Hashable, tuple[Program, moderngl.VertexArray]] = field(default_factory=dict)


@dataclass(frozen=True)
class Selection:
    """The instances and the ranges of indices that a view draws of one batch."""

    instances: _Instances
    count: int
    ranges: Sequence[tuple[int, int]]  # the number of indices, and the first
    chosen: bytes = b""  # what `instances` must hold; another view may have used it since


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
        material, skin, count = batch.part.mesh.material, batch.part.skin, len(batch.copies)
        self._records = np.zeros(count, [("now", INSTANCE), ("last", INSTANCE)])
        self._runs = [3 * triangle for triangle in triangle_runs(batch)]
        self._subsets: dict[Hashable, _Instances] = {}
        self.whole = Selection(self._new_instances(), count, [(self._runs[-1], 0)])
        self._joints = gpu.context.texture((8, len(skin.joints)), 4, dtype="f4") if skin else None
        self.culling = (
            0 if material.double_sided else moderngl.CULL_FACE,
            "cw" if batch.clockwise else "ccw",
        )
        self.defines, self.is_glass = batch_defines(batch), material.is_glass
        self.uniforms = {**material_uniforms(material), **textures, "joint_palette": self._joints}

    def pose(self, now: Pose, last: Pose, origin: Array) -> None:
        """The `last` pose is for motion vectors."""
        batch, skin, morph = self.batch, self.batch.part.skin, self.batch.part.morph
        self._records["now"] = records = batch.instances(now.local_from_model, now.nodes, origin)
        if last is not now:
            records = batch.instances(last.local_from_model, last.nodes, origin)
        self._records["last"] = records
        self.whole.instances.buffer.write(self._records.tobytes())
        for subset in self._subsets.values():
            subset.chosen = b""
        if self._joints and skin:
            palettes = np.concatenate([skin.palette(each.nodes) for each in (now, last)], axis=2)
            self._joints.write(palettes.transpose(0, 2, 1).astype(np.float32).tobytes())
        if self._unmorphed is not None and morph:
            for buffer, each in zip(self._vertices, (now, last), strict=True):
                weights = morph.added_weights(batch.group.clip, each.time)
                buffer.write(morph.blended(self._unmorphed, weights))

    def select(self, visible: bytes, viewer: Hashable) -> Selection:
        """The pieces whose byte is 1. A subset of the instances goes to the viewer's own buffer."""
        whole, runs = self.whole, self._runs
        if 0 not in visible:
            return whole
        if whole.count == 1:
            spans = (match.span() for match in _UNBROKEN.finditer(visible))
            return Selection(whole.instances, 1, [(runs[b] - runs[a], runs[a]) for a, b in spans])
        if viewer not in self._subsets:
            self._subsets[viewer] = self._new_instances()
        return Selection(self._subsets[viewer], visible.count(1), whole.ranges, visible)

    def render(self, step: Pass, selection: Selection, uniforms: Uniforms) -> None:
        """`uniforms` are the pass's own, to which this adds the material's."""
        instances = selection.instances
        program, array = self._connect(step, instances)
        program.bind({**uniforms, **self.uniforms})
        if instances.chosen != selection.chosen:
            instances.chosen = selection.chosen
            instances.buffer.write(self._records[np.frombuffer(selection.chosen, bool)].tobytes())
        for indices, first in selection.ranges:
            self._gpu.driver.submit(
                array.render, moderngl.TRIANGLES, indices, first, instances=selection.count
            )

    def release(self) -> None:
        for instances in (self.whole.instances, *self._subsets.values()):
            for _, array in instances.arrays.values():
                array.release()
            instances.buffer.release()
        if self._joints:
            self._joints.release()
        if self._unmorphed is not None:
            for buffer in self._vertices:
                buffer.release()

    def _connect(self, step: Pass, instances: _Instances) -> tuple[Program, moderngl.VertexArray]:
        key = step.shader, *step.defines.items()
        if key not in instances.arrays:
            stages = {"vertex": (MESH_SHADER,), "fragment": (step.shader,)}
            program = self._gpu.program({**step.defines, **self.defines}, **stages)
            described = (
                _attributes(program, self._vertices[0], VERTEX, "in_"),
                _attributes(program, self._vertices[1], VERTEX, "in_last_"),
                _attributes(program, instances.buffer, INSTANCE, "in_", "in_last_", step="/i"),
                *(_attributes(program, each, INFLUENCE, "in_") for each in self._influences),
            )
            content = [each for each in described if each[2:]]
            array = self._gpu.context.vertex_array(program.handle, content, self._indices)
            instances.arrays[key] = program, array
        return instances.arrays[key]

    def _new_instances(self) -> _Instances:
        return _Instances(self._gpu.context.buffer(reserve=self._records.nbytes), b"")


def _attributes(
    program: Program, buffer: moderngl.Buffer, dtype: np.dtype[Any], *prefixes: str, step: str = ""
) -> tuple[Any, ...]:
    """moderngl's description of a buffer that holds one `dtype` for each prefix in turn.

    A field feeds the input of its own name after that prefix, or is padding if there is none.
    """
    formats, names = [], []
    for prefix, name in product(prefixes, dtype.names or ()):
        field = dtype[name]
        if program.handle.get(prefix + name, None) is None:
            formats.append(f"{field.itemsize}x")
        else:
            scalar = field.base
            formats.append(f"{field.itemsize // scalar.itemsize}{scalar.kind}{scalar.itemsize}")
            names.append(prefix + name)
    return (buffer, " ".join(formats) + step, *names)
