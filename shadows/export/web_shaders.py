"""The product's shaders as GLSL ES 3.00."""

import re
from collections.abc import Mapping, Sequence

from shadows.gpu.shaders import Source, assemble

_PREAMBLE = "web/preamble.glsl"
_INITIALISER = re.compile(r"\s*=\s*(?:\w+\s*\([^()]*\)|[^,;]+)")


def web_source(files: Sequence[str]) -> Source:
    """A stage with no version and no defines yet. Each line keeps its origin."""
    source = assemble([_PREAMBLE, *files], 300, {})
    lines = [line.partition("//")[0].rstrip() for line in source.text.split("\n")[1:]]
    # ES has no defaults for uniforms.
    lines = [_INITIALISER.sub("", x) if x.lstrip().startswith("uniform ") else x for x in lines]
    return Source("\n".join(lines), source.origins[1:])


def with_defines(source: Source, defines: Mapping[str, int]) -> Source:
    """As the player's device.js completes it."""
    lines = ["#version 300 es", *(f"#define {name} {int(n)}" for name, n in defines.items())]
    return Source(
        "\n".join([*lines, source.text]), source.origins[:1] * len(lines) + source.origins
    )
