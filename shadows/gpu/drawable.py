"""One batch on the GPU, and the parts of it that each view draws."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np

from shadows.gpu.context import Gpu
from shadows.gpu.passes import Pass, Uniforms
from shadows.gpu.shaders import Program
from shadows.scene.culling import triangle_runs
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import INSTANCE, Batch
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
        self._gpu, self.batch, self._buffers = gpu, batch, list(buffers)
        self._unmorphed = None
        if batch.part.morph and batch.group.clip:  # another clip may morph the same mesh
            self._unmorphed = drawn_vertices(batch.part.mesh)
            self._buffers[1] = gpu.context.buffer(self._unmorphed, dynamic=True)
        material, skin, count = batch.part.mesh.material, batch.part.skin, len(batch.copies)
        self._records = np.zeros(count, INSTANCE)
        self._runs = [3 * triangle for triangle in triangle_runs(batch)]
        self._subsets: dict[Hashable, _Instances] = {}
        self.whole = Selection(self._new_instances(), count, [(self._runs[-1], 0)])
        self._joints = gpu.context.texture((4, len(skin.joints)), 4, dtype="f4") if skin else None
        self.culled_state = (
            moderngl.DEPTH_TEST | (0 if material.double_sided else moderngl.CULL_FACE),
            "cw" if batch.clockwise else "ccw",
        )
        self.defines: Mapping[str, int] = {
            "CLIPPED": material.cutoff is not None,
            "TEXTURED": "base_texture" in textures,
            "NORMAL_MAPPED": "normal_map" in textures,
            "ROUGHNESS_MAPPED": "roughness_map" in textures,
            "EMISSION_MAPPED": "emission_map" in textures,
            "UNLIT": material.unlit,
            "SKINNED": skin is not None,
            "WINDY": bool(batch.group.winds.any()),
        }
        self.uniforms: dict[str, Any] = {
            "base_color": np.array(material.color, np.float32).tobytes(),
            **textures,
            "emission_and_roughness": (*material.emission, material.roughness),
            "normal_scale": material.normal_scale,
            "cutoff": material.cutoff,
            "translucency": float(material.translucent),
            "joint_palette": self._joints,
        }

    def pose(self, local_from_model: Array, pose: Array, origin: Array) -> None:
        self._records = self.batch.instances(local_from_model, pose, origin)
        self.whole.instances.buffer.write(self._records.tobytes())
        for subset in self._subsets.values():
            subset.chosen = b""
        if self._joints and (skin := self.batch.part.skin):
            self._joints.write(skin.palette(pose).transpose(0, 2, 1).astype(np.float32).tobytes())

    def morph(self, time: float) -> None:
        if self._unmorphed is not None and (morph := self.batch.part.morph):
            weights = morph.added_weights(self.batch.group.clip, time)
            self._buffers[1].write(morph.blended(self._unmorphed, weights))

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
            self._buffers[1].release()

    def _connect(self, step: Pass, instances: _Instances) -> tuple[Program, moderngl.VertexArray]:
        key = step.shader, *step.defines.items()
        if key not in instances.arrays:
            stages = {"vertex": ("scene/mesh.vert",), "fragment": (step.shader,)}
            program = self._gpu.program({**step.defines, **self.defines}, **stages)
            indices, vertices, *influences = self._buffers
            content = [
                _attributes(program, vertices, VERTEX),
                _attributes(program, instances.buffer, INSTANCE, per_instance=True),
            ]
            if self._joints:
                content.append(_attributes(program, influences[0], INFLUENCE))
            array = self._gpu.context.vertex_array(program.handle, content, indices)
            instances.arrays[key] = program, array
        return instances.arrays[key]

    def _new_instances(self) -> _Instances:
        return _Instances(self._gpu.context.buffer(reserve=self._records.nbytes), b"")


def _attributes(
    program: Program, buffer: moderngl.Buffer, dtype: np.dtype[Any], per_instance: bool = False
) -> tuple[Any, ...]:
    """moderngl's description of a buffer of `dtype`, whose field `x` feeds the input `in_x`.

    Fields that the program does not use become padding.
    """
    formats, names = [], []
    for name in dtype.names or ():
        field = dtype[name]
        if program.handle.get(f"in_{name}", None) is None:
            formats.append(f"{field.itemsize}x")
        else:
            scalar = field.base
            formats.append(f"{field.itemsize // scalar.itemsize}{scalar.kind}{scalar.itemsize}")
            names.append(f"in_{name}")
    return (buffer, " ".join(formats) + ("/i" if per_instance else ""), *names)
