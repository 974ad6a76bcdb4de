"""The product's shaders as GLSL ES 3.00."""

import re
from collections.abc import Mapping, Sequence

from shadows.gpu.shaders import Source, assemble

_PREAMBLE = "web/preamble.glsl"
_TESTED = re.compile(r"\s*#\s*(?:el)?if\b([^/]*)")
_MACRO = re.compile(r"defined\W*\w+|\b([A-Za-z_]\w*)")
_INITIALISER = re.compile(r"\s*=\s*(?:\w+\s*\([^()]*\)|[^,;]+)")


def web_source(files: Sequence[str]) -> Source:
    """A stage with no version and no defines yet. Each line keeps its origin."""
    text, origins = assemble([_PREAMBLE, *files], 300, {})
    lines = [line.partition("//")[0].rstrip() for line in text.split("\n")[1:]]
    # ES has no defaults for uniforms, and does not take an undefined macro for 0.
    lines = [_INITIALISER.sub("", x) if x.lstrip().startswith("uniform ") else x for x in lines]
    conditions = " ".join(match[1] for line in lines if (match := _TESTED.match(line)))
    own = set(re.findall(r"#\s*define\s+(\w+)", text))
    macros = sorted(set(_MACRO.findall(conditions)) - own - {""})
    zeros = [line for name in macros for line in (f"#ifndef {name}", f"#define {name} 0", "#endif")]
    return Source("\n".join([*zeros, *lines]), origins[:1] * len(zeros) + origins[1:])


def with_defines(source: Source, defines: Mapping[str, int]) -> Source:
    """As the player's device.js completes it."""
    lines = ["#version 300 es", *(f"#define {name} {int(n)}" for name, n in defines.items())]
    return Source(
        "\n".join([*lines, source.text]), source.origins[:1] * len(lines) + source.origins
    )
