"""An OpenGL context, what it can do, and the programs compiled for it."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from shadows.errors import InputError, ShadowsError, UnavailableError
from shadows.gpu.shaders import Program, Source, assemble, first_mistake, stale, stamp
from shadows.gpu.state import State
from shadows.gpu.timers import Driver
from shadows.gpu.uniform_buffers import UniformBuffers

T = TypeVar("T")
Texture = moderngl.Texture
_Key = tuple[tuple[Any, ...], tuple[Any, ...]]  # a program's defines and stages

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render")


def newest_opengl(create: Callable[[int], T]) -> T:
    """Calls `create` for OpenGL 4.3, which has compute shaders, or else 4.1.

    macOS stops at 4.1, and a request for more leaves an empty window open there.
    """
    for version in (410,) if sys.platform == "darwin" else (430, 410):
        try:
            return create(version)
        except Exception as error:  # the window libraries raise plain Exceptions
            cause = error
    raise UnavailableError(
        f"no usable OpenGL 4.1 ({' '.join(str(cause).split())}). Install your graphics driver, or "
        "on Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
    ) from cause


class Gpu:
    """One OpenGL context, with its abilities and its compiled programs."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self.name: str = context.info["GL_RENDERER"]
        self.max_texture_size: int = context.info["GL_MAX_TEXTURE_SIZE"]
        self.is_software = any(word in self.name.lower() for word in _SOFTWARE)
        self.has_compute = context.version_code >= 430
        self.driver = Driver(context, has_queries=not self.is_software)
        self.state, self.uniforms = State(context), UniformBuffers(context)
        self._idle = context.simple_framebuffer((1, 1))
        self._programs: dict[_Key, Program] = {}
        self._bare_arrays: dict[Program, moderngl.VertexArray] = {}

    def unbind(self) -> None:
        """Call it before framebuffers are released: moderngl would bind the last one again."""
        self._idle.use()

    def backend(self, wanted: str) -> str:
        """`fragment` or `compute`, with `auto` decided.

        llvmpipe runs fragment shaders faster. Consumer GPUs run both alike, and data-centre GPUs
        have so few graphics units that compute wins by far.
        """
        if wanted == "auto":
            return "compute" if self.has_compute and not self.is_software else "fragment"
        if wanted == "compute" and not self.has_compute:
            raise UnavailableError(f"compute shaders need OpenGL 4.3, which {self.name} lacks")
        return wanted

    def program(self, defines: Mapping[str, int], **stages: tuple[str, ...]) -> Program:
        """The program whose `vertex` and `fragment`, or `compute`, stages are these files."""
        key = (tuple(defines.items()), tuple(stages.items()))
        if key not in self._programs:
            self._programs[key] = self._compile(defines, stages)
        return self._programs[key]

    def texture(self, pixels: NDArray[np.uint8]) -> Texture:
        """From rows of bytes, top row first."""
        channels = pixels[0, 0].size
        return self.context.texture(pixels.shape[1::-1], channels, pixels[::-1].tobytes())

    def draw_generated(
        self,
        program: Program,
        mode: int = moderngl.TRIANGLES,
        vertices: int = 3,
        instances: int = 1,
    ) -> None:
        """Draws primitives whose vertices the vertex shader makes from their numbers."""
        if program not in self._bare_arrays:
            self._bare_arrays[program] = self.context.vertex_array(program.handle, [])
        self.driver.submit(self._bare_arrays[program].render, mode, vertices, 0, instances)

    @contextmanager
    def passing_programs(self) -> Iterator[None]:
        """Frees the block's new fragment kernels. A software renderer's take megabytes each."""
        before = set(self._programs)
        try:
            yield
        finally:
            for key in self._programs.keys() - before:
                if array := self._bare_arrays.pop(self._programs[key], None):
                    array.release()
                    self._programs.pop(key).handle.release()

    def forget_stale_programs(self) -> None:
        """Programs whose files have changed are compiled anew when they are next asked for."""
        for key in self._stale():
            del self._programs[key]

    @contextmanager
    def recompiling(self) -> Iterator[None]:
        """Recompiles changed programs. If one is refused, or the block fails, all old ones stay."""
        last = dict(self._programs)
        try:
            for key in self._stale():
                if all(map(stamp, self._programs.pop(key).stamps)):  # or it is no longer in use
                    self._programs[key] = self._compile(*map(dict, key))
            yield
        except ShadowsError:
            self._programs = last
            raise

    def check_memory(self) -> None:
        """Call it after an allocation, which OpenGL lets fail in silence."""
        if self.context.error == "GL_OUT_OF_MEMORY":
            raise UnavailableError(
                f"{self.name} has run out of memory; lower --size, --map-size or shadow.cascades"
            )

    def _stale(self) -> list[_Key]:
        changed = stale(self._programs.values())
        return [key for key, program in self._programs.items() if program in changed]

    def check_as_es(self, stages: Mapping[str, Source]) -> None:
        """Refuses what is not GLSL ES 3.00, if this driver can tell."""
        if "GL_ARB_ES3_compatibility" in self.context.extensions:
            try:
                self._link(stages).release()
            except InputError as error:
                raise InputError(f"{error}; a page needs GLSL ES 3.00") from error

    def _link(self, stages: Mapping[str, Source]) -> moderngl.Program | moderngl.ComputeShader:
        last = list(stages.values())[-1]
        try:
            if "compute" in stages:
                return self.context.compute_shader(last.text)
            return self.context.program(stages["vertex"].text, last.text)
        except moderngl.Error as error:
            source = stages["vertex"] if "vertex_shader" in str(error) else last
            raise InputError(first_mistake(str(error), source)) from error

    def _compile(self, defines: Mapping[str, Any], stages: Mapping[str, Any]) -> Program:
        version = 430 if "compute" in stages else 410
        built = {stage: assemble(list(files), version, defines) for stage, files in stages.items()}
        last = list(built.values())[-1]
        program = Program(self._link(built), last.origins[0], self.state)
        for block in program.blocks:
            program.handle[block].binding = self.uniforms.binding(block)
        program.stamps = {name: stamp(name) for each in built.values() for name in each.files}
        return program


_THREAD = threading.local()


def headless() -> Gpu:
    """This thread's context without a window. OpenGL lets only one thread at a time have one."""
    if not hasattr(_THREAD, "gpu"):
        options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
        _THREAD.gpu = Gpu(
            newest_opengl(lambda version: moderngl.create_context(version, True, **options))
        )
    gpu: Gpu = _THREAD.gpu
    return gpu
