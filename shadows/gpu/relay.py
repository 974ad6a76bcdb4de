"""Hands a kernel its uniforms through the vertex shader, which spares llvmpipe much work.

Its fragment shaders load each number of a uniform once for every lane, in about 25 instructions.
A flat input takes one. On a GPU there is nothing to gain, and the shaders stay as they are written.
"""

import re

from shadows.gpu.blocks import BLOCK
from shadows.gpu.shaders import Source

_NUMBERS = {"bool": 1, "int": 1, "float": 1, "ivec2": 2, "vec2": 2, "vec3": 4, "vec4": 4}
_NUMBERS |= {"mat3": 12, "mat4": 16}  # of a stage's inputs that each type takes
_MOST_NUMBERS = 120  # OpenGL 4.1 promises 128, and Mesa may crash past that
_DECLARED = rf"({'|'.join(_NUMBERS)}) (\w+(?:, \w+)*);"
_UNIFORMS = re.compile(rf"^{BLOCK.pattern}|^uniform {_DECLARED}", re.MULTILINE | re.DOTALL)
_MEMBER = re.compile(rf"^ *(?:uniform )?{_DECLARED}", re.MULTILINE)
_MAIN = "void main() {"


def relayed(vertex: Source, fragment: Source) -> dict[str, Source]:
    """The same program. Arrays stay uniforms, as does whatever there is no room for."""
    outputs: list[str] = []
    copies: list[str] = []
    taken, room = set(re.findall(r"\w+", vertex.text)), _MOST_NUMBERS

    def relay(uniforms: re.Match[str]) -> str:
        nonlocal room
        text, inputs = uniforms[0], ""
        kinds = {name: kind for kind, names in _MEMBER.findall(text) for name in names.split(", ")}
        numbers = sum(_NUMBERS[kind] for kind in kinds.values())
        if numbers > room or "];" in text or not taken.isdisjoint(kinds):
            return text
        room -= numbers
        taken.update(kinds)
        outputs.append(text)
        for name, kind in kinds.items():
            sent = kind.replace("bool", "int")
            outputs.append(f"flat out {sent} relayed_{name};")
            copies.append(f"relayed_{name} = {sent}({name});")
            inputs += f"flat in {sent} relayed_{name}; {kind} {name} = {kind}(relayed_{name}); "
        return inputs

    fragment = fragment._replace(text=_UNIFORMS.sub(relay, fragment.text))
    text = vertex.text.replace(_MAIN, "\n".join([*outputs, _MAIN, *copies]))
    return {"vertex": vertex._replace(text=text), "fragment": fragment}
