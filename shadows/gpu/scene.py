"""A scene on the GPU: its buffers and textures, posed for one moment and drawn in batches."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import moderngl
import numpy as np

from shadows.errors import InputError
from shadows.gpu.context import Gpu
from shadows.gpu.drawable import Drawable, Selection
from shadows.gpu.materials import sampled_pixels
from shadows.gpu.passes import Blend, Draw, Pass, Uniforms
from shadows.scene.culling import Culler, cropped
from shadows.scene.facets import drawn_vertices
from shadows.scene.instances import WIND_PERIOD, Group, Pose
from shadows.scene.model import Material, Mesh, Texture
from shadows.scene.scene import Scene
from shadows.scene.transforms import Array

_SRGB8_ALPHA8, _RGBA8 = 0x8C43, 0x8058
_ONE, _ADD = moderngl.ONE, moderngl.FUNC_ADD
_BLENDS = {
    Blend.SUM: (_ADD, (_ONE, _ONE)),
    Blend.LEAST: (moderngl.MIN, (_ONE, _ONE)),
    Blend.FILTER: ((_ADD, moderngl.MIN), (moderngl.ZERO, moderngl.SRC_COLOR, _ONE, _ONE)),
}

Origin = tuple[float, float, float]  # positions on the GPU are relative to it


class DrawList(NamedTuple):
    """What one view draws of a scene at one moment."""

    scene: "GpuScene"
    clip_from_world: Array
    time: float
    origin: Origin
    viewer: Hashable
    casters: bool  # whether it leaves out what casts no shadow
    visible: bytes  # as Culler gives it
    selections: Sequence[tuple[Drawable, Selection]]
    moves: bool  # whether any of it does
    last_time: float | None = None  # a draw with motion vectors also poses it at this time

    @property
    def selected(self) -> Hashable:
        """Two lists that agree in this and in their `moment` draw the same triangles."""
        return self.scene, self.origin, self.visible

    @property
    def moment(self) -> Hashable:
        return (self.time, self.last_time) if self.moves else None

    def moving_corners(self) -> Array:
        """Of the part of the view in which anything moves, as fractions of its sides."""
        return self.scene.culler.moving_corners(self.clip_from_world, self.visible)

    def within(self, low: Array, high: Array, name: str) -> "DrawList":
        """What lies between these corners of the view."""
        matrix = cropped(self.clip_from_world, low, high)
        part = self.scene.cull(matrix, self.time, self.origin, (self.viewer, name), self.casters)
        return part._replace(last_time=self.last_time)

    def draw(self, step: Pass, how: Draw, uniforms: Uniforms) -> None:
        self.scene.pose(self.time, self.origin, self.last_time)
        clock = {"time": self.time % WIND_PERIOD, "last_time": (self.last_time or 0) % WIND_PERIOD}
        state, uniforms = self.scene.gpu.state, {**uniforms, **clock}
        flags = moderngl.DEPTH_TEST | moderngl.BLEND * bool(how.blend)
        if how.blend:
            equation, factors = _BLENDS[how.blend]
            state.enable(flags, blend_equation=equation, blend_func=factors)
        for drawable, selection in self.selections:
            if how.glass not in (None, drawable.is_glass):
                continue
            culling, front = drawable.culling if how.cull_back_faces else (0, "ccw")
            state.enable(flags | culling, front_face=front)
            drawable.render(step, selection, uniforms)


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
        for mesh in meshes:
            arrays = (mesh.triangles, drawn_vertices(mesh), mesh.influences)
            self._buffers[mesh] = [
                gpu.context.buffer(np.ascontiguousarray(a)) for a in arrays if a is not None
            ]
        for batch in scene.batches:
            mesh = batch.part.mesh
            drawable = Drawable(gpu, batch, self._buffers[mesh], self._textures_of(mesh.material))
            self._groups.setdefault(batch.group, []).append(drawable)
        gpu.check_memory()
        # Opaque first, so that it hides what it can from the costlier clipped shaders.
        drawables = [drawable for members in self._groups.values() for drawable in members]
        self._drawables = sorted(drawables, key=lambda drawable: drawable.defines["CLIPPED"])
        self.culler = Culler([drawable.batch for drawable in self._drawables])
        self._draw_lists: dict[Hashable, DrawList] = {}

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
                if not last or last.time != last_time:
                    last = now if last_time == time else group.pose(last_time)
                self._poses[group] = now
                for drawable in drawables:
                    drawable.pose(now, last, np.array(origin))

    def cull(
        self,
        clip_from_world: Array,
        time: float,
        origin: Origin,
        viewer: Hashable,
        casters: bool = True,
    ) -> DrawList:
        """What a view sees, or its `casters`. A `viewer` keeps its buffers while that stays."""
        visible, last = self.culler.visible(clip_from_world), self._draw_lists.get(viewer)
        if last and last.visible == visible:
            return last._replace(clip_from_world=clip_from_world, time=time, origin=origin)
        selections = [
            (drawable, drawable.select(visible[span], viewer))
            for drawable, span in zip(self._drawables, self.culler.spans, strict=True)
            if 1 in visible[span] and (drawable.batch.casts or not casters)
        ]
        moves = self.culler.any_moves(visible)
        self._draw_lists[viewer] = DrawList(
            self, clip_from_world, time, origin, viewer, casters, visible, selections, moves
        )
        return self._draw_lists[viewer]

    def release(self) -> None:
        for drawable in self._drawables:
            drawable.release()
        for texture in (*self._textures.values(), *self._alphas.values()):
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
