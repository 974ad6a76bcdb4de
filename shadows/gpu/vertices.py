"""Vertex layouts, derived from numpy structured types so that no offset is typed twice."""

from typing import Any

import moderngl
import numpy as np

from shadows.gpu.shaders import Program


def attributes(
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
