"""A scene on the GPU: its buffers and textures, posed for one moment and drawn in batches."""

from collections.abc import Mapping
from typing import Any, Self

import moderngl
import numpy as np

from shadows.errors import InputError
from shadows.gpu.context import Gpu
from shadows.gpu.passes import Uniforms
from shadows.gpu.shaders import Program
from shadows.gpu.vertices import attributes
from shadows.scene.instances import INSTANCE, Batch, Group
from shadows.scene.model import INFLUENCE, VERTEX, Mesh, Texture
from shadows.scene.scene import Scene
from shadows.scene.transforms import Array

_SRGB8_ALPHA8 = 0x8C43


class Stage:
    def __init__(self, gpu: Gpu, scene: Scene) -> None:
        self.gpu, self.scene = gpu, scene
        self._textures: dict[Texture, moderngl.Texture] = {}
        self._buffers: dict[Mesh, list[moderngl.Buffer]] = {}
        self._groups: dict[Group, list[_Drawable]] = {}
        self._time: float | None = None
        self._origin: list[float] | None = None
        meshes = dict.fromkeys(batch.part.mesh for batch in scene.batches)
        textures = dict.fromkeys(mesh.material.texture for mesh in meshes if mesh.material.texture)
        for texture in textures:
            if max(texture.pixels.shape) > gpu.max_texture_size:
                raise InputError(
                    f"{scene.name}: a texture of {max(texture.pixels.shape)} texels a side is "
                    f"past this driver's limit of {gpu.max_texture_size}"
                )
        self._textures = {texture: self._upload(texture) for texture in textures}
        for mesh in meshes:
            arrays = (mesh.triangles, mesh.vertices, mesh.influences)
            self._buffers[mesh] = [
                gpu.context.buffer(np.ascontiguousarray(a)) for a in arrays if a is not None
            ]
        for batch in scene.batches:
            mesh = batch.part.mesh
            uploaded = self._textures[mesh.material.texture] if mesh.material.texture else None
            drawable = _Drawable(gpu, batch, self._buffers[mesh], uploaded)
            self._groups.setdefault(batch.group, []).append(drawable)
        # Opaque first, so that it hides what it can from the costlier clipped shaders.
        drawables = [drawable for members in self._groups.values() for drawable in members]
        self._drawables = sorted(drawables, key=lambda drawable: drawable.defines["CLIPPED"])

    def invalidate(self) -> None:
        """Makes the next pose upload everything that moves, as if time had passed."""
        self._time = None

    def pose(self, time: float, origin: Array) -> None:
        """Uploads what has changed since the last pose. Positions become relative to `origin`."""
        rebased, stepped = origin.tolist() != self._origin, time != self._time
        self._origin, self._time = origin.tolist(), time
        for group, drawables in self._groups.items():
            if rebased or (stepped and (group.clip or group.spinning)):
                pose = group.model.rig.pose(group.clip, time)
                local_from_model = group.local_from_model(time)
                for drawable in drawables:
                    drawable.pose(local_from_model, pose, origin)

    def draw(self, shader: str, uniforms: Uniforms, cull: bool) -> None:
        """Draws everything with this fragment shader. `cull` hides single-sided back faces."""
        for drawable in self._drawables:
            drawable.draw(shader, uniforms, cull)

    def release(self) -> None:
        for drawable in self._drawables:
            drawable.release()
        for texture in self._textures.values():
            texture.release()
        for buffers in self._buffers.values():
            for buffer in buffers:
                buffer.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _upload(self, texture: Texture) -> moderngl.Texture:
        pixels = np.ascontiguousarray(texture.pixels)
        clear = pixels[..., 3] == 0
        if clear.any() and not clear.all() and not pixels[clear].any():
            # Editors leave clear texels black, which would seep into the leaves' smaller levels.
            pixels = pixels.copy()
            pixels[clear, :3] = pixels[~clear, :3].mean(axis=0)
        size = pixels.shape[1], pixels.shape[0]
        uploaded = self.gpu.context.texture(size, 4, pixels, internal_format=_SRGB8_ALPHA8)
        uploaded.build_mipmaps()
        enlarged = moderngl.LINEAR if texture.smooth else moderngl.NEAREST
        uploaded.filter = moderngl.LINEAR_MIPMAP_LINEAR, enlarged
        uploaded.repeat_x, uploaded.repeat_y = texture.repeat
        if not self.gpu.is_software:  # where it costs more than the rest of the frame
            uploaded.anisotropy = 8.0
        return uploaded


class _Drawable:
    """One batch: its instances, its joints, and a vertex array for each shader that draws it."""

    def __init__(
        self,
        gpu: Gpu,
        batch: Batch,
        buffers: list[moderngl.Buffer],
        texture: moderngl.Texture | None,
    ) -> None:
        self._gpu, self._batch, self._buffers = gpu, batch, buffers
        material, skin = batch.part.mesh.material, batch.part.skin
        self._instances = gpu.context.buffer(reserve=len(batch.copies) * INSTANCE.itemsize)
        self._joints = gpu.context.texture((4, len(skin.joints)), 4, dtype="f4") if skin else None
        self._arrays: dict[str, tuple[Program, moderngl.VertexArray]] = {}
        self.defines: Mapping[str, int] = {
            "CLIPPED": material.cutoff is not None,
            "TEXTURED": texture is not None,
            "SKINNED": skin is not None,
            "WINDY": bool(batch.group.winds.any()),
        }
        self._uniforms: dict[str, Any] = {
            "base_color": tuple(material.color),
            "base_texture": texture,
            "cutoff": material.cutoff,
            "translucency": float(material.translucent),
            "joint_palette": self._joints,
        }

    def pose(self, local_from_model: Array, pose: Array, origin: Array) -> None:
        self._instances.write(self._batch.instances(local_from_model, pose, origin).tobytes())
        if self._joints and (skin := self._batch.part.skin):
            self._joints.write(skin.palette(pose).transpose(0, 2, 1).astype(np.float32).tobytes())

    def draw(self, shader: str, uniforms: Uniforms, cull: bool) -> None:
        if shader not in self._arrays:
            self._arrays[shader] = self._connect(shader)
        program, array = self._arrays[shader]
        program.bind({**uniforms, **self._uniforms})
        context = self._gpu.context
        culled = cull and not self._batch.part.mesh.material.double_sided
        context.enable_only(moderngl.DEPTH_TEST | (moderngl.CULL_FACE if culled else 0))
        context.front_face = "cw" if self._batch.clockwise else "ccw"
        self._gpu.timer.submit(array.render, instances=len(self._batch.copies))

    def release(self) -> None:
        for _, array in self._arrays.values():
            array.release()
        self._instances.release()
        if self._joints:
            self._joints.release()

    def _connect(self, shader: str) -> tuple[Program, moderngl.VertexArray]:
        program = self._gpu.program(self.defines, vertex=("scene/mesh.vert",), fragment=(shader,))
        indices, vertices, *influences = self._buffers
        content = [
            attributes(program, vertices, VERTEX),
            attributes(program, self._instances, INSTANCE, per_instance=True),
        ]
        if self._joints:
            content.append(attributes(program, influences[0], INFLUENCE))
        return program, self._gpu.context.vertex_array(program.handle, content, indices)
