"""A scene on the GPU: its buffers and textures, posed for one moment and drawn in batches."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.bounce.follower import Followers
from shadows.errors import InputError
from shadows.gpu.context import Gpu
from shadows.gpu.drawable import Drawable, Selection
from shadows.gpu.probes import PROBE_SAMPLERS, ProbeTextures
from shadows.scene.culling import Culler
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import Batch, Group, Pose
from shadows.scene.materials import sampled_pixels
from shadows.scene.merging import merged_casters
from shadows.scene.model import Material, Mesh, Texture
from shadows.scene.scene import Scene
from shadows.scene.sky import Radiance

_SRGB8_ALPHA8, _RGBA8 = 0x8C43, 0x8058

SKY_SAMPLERS = "sky_background", "sky_levels"
SCENE_SAMPLERS = *SKY_SAMPLERS, *PROBE_SAMPLERS  # a run supplies these, and no pass
Origin = tuple[float, float, float]  # positions on the GPU are relative to it


class GpuScene:
    """A scene's buffers and textures, which every renderer of that scene shares."""

    def __init__(self, gpu: Gpu, scene: Scene) -> None:
        self.gpu, self.scene = gpu, scene
        self._textures: dict[tuple[Texture, bool], moderngl.Texture] = {}  # and whether clipped
        self._buffers: dict[Mesh, list[moderngl.Buffer]] = {}
        self._groups: dict[Group, list[Drawable]] = {}
        self._poses: dict[Group, Pose] = {}
        self._times: tuple[float, ...] = ()  # of this frame's pose and of the last one's
        self._origin: Origin | None = None
        meshes = dict.fromkeys(batch.part.mesh for batch in scene.batches)
        textures = dict.fromkeys(t for mesh in meshes for t in mesh.material.textures.values())
        for texture in textures:
            if max(texture.pixels.shape) > gpu.max_texture_size:
                raise InputError(
                    f"{scene.name}: a texture of {max(texture.pixels.shape)} texels a side is "
                    f"past this driver's limit of {gpu.max_texture_size}"
                )
        joints = max((len(b.part.skin.joints) for b in scene.batches if b.part.skin), default=0)
        if joints > gpu.max_texture_size:
            raise InputError(
                f"{scene.name}: a skin of {joints:,} joints is past this driver's limit of "
                f"{gpu.max_texture_size:,}"
            )
        self._alphas: dict[Texture, moderngl.Texture] = {}
        mergeable = [b for b in scene.batches if not (scene.ground and b is scene.ground.batch)]
        self._merged = dict(merged_casters(mergeable))  # and the members of each
        for mesh in (*meshes, *(batch.part.mesh for batch in self._merged)):
            vertices = drawn_vertices(mesh) if mesh in meshes else mesh.vertices
            arrays = (mesh.triangles, vertices, mesh.influences)
            self._buffers[mesh] = [
                gpu.context.buffer(np.ascontiguousarray(a)) for a in arrays if a is not None
            ]
        for batch in (*self._merged, *scene.batches):
            mesh = batch.part.mesh
            drawable = Drawable(gpu, batch, self._buffers[mesh], self._textures_of(mesh.material))
            self._groups.setdefault(batch.group, []).append(drawable)
        self.skies: dict[str, moderngl.Texture] = {}  # by sampler
        if scene.sky:
            images = [scene.sky.background], scene.sky.levels
            self.skies = dict(zip(SKY_SAMPLERS, map(self._upload_sky, images), strict=True))
        self.followers, self.probes = Followers(scene), ProbeTextures(gpu)
        gpu.check_memory()
        # Opaque first, so that it hides what it can from the costlier clipped shaders.
        drawables = [drawable for members in self._groups.values() for drawable in members]
        self._drawables = sorted(drawables, key=lambda drawable: drawable.defines["CLIPPED"])
        self.culler = Culler([drawable.batch for drawable in self._drawables])
        self._selections: dict[Hashable, tuple[bytes, list[tuple[Drawable, Selection]]]] = {}
        self.pieces_of = cache(self._pieces_of)

    def invalidate(self) -> None:
        """Makes the next pose upload everything that moves, as if time had passed."""
        self._times = ()

    def pose(self, time: float, origin: Origin, last_time: float | None = None) -> None:
        """Uploads what has changed since the last call. Only motion vectors need a `last_time`."""
        rebased = origin != self._origin
        if not rebased and self._times[:1] == (time,) and last_time in (None, self._times[1]):
            return
        last_time = time if last_time is None else last_time
        self._origin, self._times = origin, (time, last_time)
        for group, drawables in self._groups.items():
            if rebased or group.clip or group.spinning:
                last, now = self._poses.get(group), group.pose(time)
                if last_time == time:
                    last = now
                elif not last or last.time != last_time:
                    last = group.pose(last_time)
                self._poses[group] = now
                for drawable in drawables:
                    drawable.pose(now, last, np.array(origin))

    def select(
        self, visible: NDArray[np.bool_], viewer: Hashable
    ) -> list[tuple[Drawable, Selection]]:
        """The draw calls for the pieces that each view sees."""
        key, last = visible.tobytes(), self._selections.get(viewer)
        if not (last and last[0] == key):
            seen = visible.any(axis=0).tobytes()
            calls = [
                (drawable, selection)
                for drawable, span in zip(self._drawables, self.culler.spans, strict=True)
                if 1 in seen[span]
                for selection in drawable.select(visible[:, span], viewer)
            ]
            last = self._selections[viewer] = key, calls
        return last[1]

    def _pieces_of(
        self, is_glass: bool | None, casts: bool, merges: bool, left_out: Batch | None
    ) -> NDArray[np.bool_]:
        """For each piece, whether its batch is wanted. If it `merges`, materials are lost."""
        members = {member for each in self._merged.values() for member in each}
        spare = {left_out, *(members if merges else self._merged)}
        wanted = [
            is_glass in (None, batch.part.mesh.material.is_glass)
            and (batch.casts or not casts)
            and batch not in spare
            for batch in (drawable.batch for drawable in self._drawables)
        ]
        return np.array(wanted, bool).repeat([span.stop - span.start for span in self.culler.spans])

    def release(self) -> None:
        self.followers.release()
        self.probes.release()
        for drawable in self._drawables:
            drawable.release()
        for texture in (*self._textures.values(), *self._alphas.values(), *self.skies.values()):
            texture.release()
        for buffers in self._buffers.values():
            for buffer in buffers:
                buffer.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _textures_of(self, material: Material) -> dict[str, moderngl.Texture]:
        """By sampler. Each is uploaded when it is first asked for."""
        uploaded = {}
        for name, texture in material.textures.items():
            is_clipped = name == "base_texture" and material.cutoff is not None
            if (texture, is_clipped) not in self._textures:
                self._textures[texture, is_clipped] = self._upload(texture, is_clipped)
                if is_clipped:
                    self._alphas[texture] = self._upload_alpha(texture)
            uploaded[name] = self._textures[texture, is_clipped]
            if is_clipped:
                uploaded["alpha_texture"] = self._alphas[texture]
        return uploaded

    def _upload_sky(self, levels: Sequence[Radiance]) -> moderngl.Texture:
        first, *rest = (level.clip(0, np.finfo("f2").max).astype("f2") for level in levels)
        uploaded = self.gpu.context.texture(first.shape[1::-1], 3, first.tobytes(), dtype="f2")
        uploaded.repeat_y = False
        if rest:
            uploaded.build_mipmaps(0, len(rest))
        for number, level in enumerate(rest, start=1):
            uploaded.write(level.tobytes(), level=number)
        return uploaded

    def _upload_alpha(self, texture: Texture) -> moderngl.Texture:
        """The alpha test reads one level of one channel, for every texel of every map."""
        alpha = np.ascontiguousarray(texture.pixels[..., 3])
        uploaded = self.gpu.context.texture((alpha.shape[1], alpha.shape[0]), 1, alpha)
        uploaded.filter = (moderngl.LINEAR if texture.smooth else moderngl.NEAREST,) * 2
        uploaded.repeat_x, uploaded.repeat_y = texture.repeat
        return uploaded

    def _upload(self, texture: Texture, is_clipped: bool) -> moderngl.Texture:
        pixels = sampled_pixels(texture, is_clipped)
        size = pixels.shape[1], pixels.shape[0]
        stored = _SRGB8_ALPHA8 if texture.srgb else _RGBA8
        uploaded = self.gpu.context.texture(size, 4, pixels, internal_format=stored)
        uploaded.build_mipmaps()
        enlarged = moderngl.LINEAR if texture.smooth else moderngl.NEAREST
        uploaded.filter = moderngl.LINEAR_MIPMAP_LINEAR, enlarged
        uploaded.repeat_x, uploaded.repeat_y = texture.repeat
        # A software renderer would spend the frame on it, and some drivers then blur NEAREST.
        if texture.smooth and not self.gpu.is_software:
            uploaded.anisotropy = 8.0
        return uploaded
