"""An OpenGL context, what it can do, and the programs compiled for it."""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import moderngl

from shadows.errors import InputError, UnavailableError
from shadows.gpu.shaders import Program, assemble, first_mistake
from shadows.gpu.timers import Timer

T = TypeVar("T")

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render")


def newest_opengl(create: Callable[[int], T]) -> T:
    """Calls `create` for OpenGL 4.3, which has compute shaders, or else 4.1, where macOS stops."""
    for version in (430, 410):
        try:
            return create(version)
        except Exception as error:  # the window libraries raise plain Exceptions
            cause = error
    raise UnavailableError(
        f"no usable OpenGL 4.1 ({' '.join(str(cause).split())}). Install your graphics driver, or "
        "on Debian and Ubuntu: apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
    ) from cause


class Gpu:
    """One OpenGL context, with its abilities, its timer and its compiled programs."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self.name: str = context.info["GL_RENDERER"]
        self.max_texture_size: int = context.info["GL_MAX_TEXTURE_SIZE"]
        self.is_software = any(word in self.name.lower() for word in _SOFTWARE)
        self.has_compute = context.version_code >= 430
        self.timer = Timer(context, use_queries=not self.is_software)
        self._idle = context.simple_framebuffer((1, 1))
        self._programs: dict[object, Program] = {}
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

    def draw_generated(self, program: Program, mode: int, vertices: int) -> None:
        """Draws primitives whose vertices the vertex shader makes from their numbers."""
        if program not in self._bare_arrays:
            self._bare_arrays[program] = self.context.vertex_array(program.handle, [])
        self.timer.submit(self._bare_arrays[program].render, mode, vertices)

    def _compile(
        self, defines: Mapping[str, int], stages: Mapping[str, tuple[str, ...]]
    ) -> Program:
        version = 430 if "compute" in stages else 410
        built = {stage: assemble(list(files), version, defines) for stage, files in stages.items()}
        try:
            if "compute" in built:
                return Program(self.context.compute_shader(built["compute"][0]))
            return Program(
                self.context.program(
                    vertex_shader=built["vertex"][0], fragment_shader=built["fragment"][0]
                )
            )
        except moderngl.Error as error:
            stage = "vertex" if "vertex_shader" in str(error) else list(built)[-1]
            raise InputError(first_mistake(str(error), built[stage][1])) from error


@cache
def headless() -> Gpu:
    """The process's context without a window."""
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    return Gpu(
        newest_opengl(lambda version: moderngl.create_context(version, standalone=True, **options))
    )
