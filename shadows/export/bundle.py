"""Turns a shader and its includes into one file that holds only what it uses."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pcpp import Preprocessor

from shadows.gpu.blocks import BLOCK
from shadows.gpu.shaders import assemble

_COMMENT = re.compile(r"//.*")
_OF_THE_VIEW = re.compile(r"^(?=(?:float|vec\d|mat4) \w+;)", re.MULTILINE)
_EMPTY = "/*empty*/"
_WORD = re.compile(r"[A-Za-z_]\w*")


class Declaration(NamedTuple):
    """A function, a struct or a line of constants, with the comment above it."""

    text: str

    @property
    def code(self) -> str:
        return _COMMENT.sub("", self.text).strip()

    @property
    def names(self) -> list[str]:
        if self.code.startswith("const"):
            return re.findall(r"(\w+) =", self.code)
        return _WORD.findall(re.split(r"[({;]", self.code)[0])[-1:]


class Bundle(NamedTuple):
    """A shader's body, and the uniforms that it leaves to be declared, with their types."""

    text: str
    uniforms: dict[str, str]


def bundle(
    files: Sequence[str],
    defines: Mapping[str, int],
    constants: Mapping[str, Any],
    stand_ins: Mapping[str, str],
) -> Bundle:
    """Uniforms among the `constants` become `const`."""
    text = assemble(list(files), 410, {}, stand_ins).text
    loose = BLOCK.sub(lambda block: re.sub(r"(?m)^ +(?=[a-z])", "uniform ", block[2]), text)
    loose = _OF_THE_VIEW.sub("uniform ", loose)  # there is only one
    conditions = set(_WORD.findall(" ".join(re.findall(r"(?m)^#(?:el)?if.*", loose))))
    tested = {name: int(value) for name, value in defines.items() if name in conditions}
    lines = _preprocessed(loose.partition("\n")[2], tested).split("\n")
    declarations = list(_declarations(lines))
    types = {
        name: words[1]
        for each in declarations
        if (words := _WORD.findall(each.code))[0] == "uniform"
        for name in words[2:]
    }
    kept = _needed([each for each in declarations if not each.code.startswith("uniform")])
    used = {word for each in kept for word in re.findall(r"(?<![.\w])\w+", each.code)}
    fixed = [f"const int {name} = {int(defines[name])};" for name in defines if name in used]
    fixed += [
        f"const {kind} {name} = {_literal(kind, constants[name])};"
        for name, kind in types.items()
        if name in used and name in constants
    ]
    left = {name: kind for name, kind in types.items() if name in used - constants.keys()}
    return Bundle("\n\n".join(filter(None, ["\n".join(fixed), *(d.text for d in kept)])), left)


class _Preprocessor(Preprocessor):  # type: ignore[misc]
    """It keeps the comments."""

    def on_comment(self, token: object) -> bool:
        return True


def _preprocessed(text: str, defines: Mapping[str, object]) -> str:
    preprocessor, written = _Preprocessor(), io.StringIO()
    preprocessor.line_directive, preprocessor.compress = None, 0
    for name, value in defines.items():
        preprocessor.define(f"{name} {value}")
    text = re.sub(r"(?m)^(#(?!define).*?)\s*//.*", r"\1", text)
    preprocessor.parse(re.sub(r"(?m)^$", _EMPTY, text))  # pcpp would drop empty lines
    preprocessor.write(written)
    lines = (line.rstrip() for line in written.getvalue().split("\n") if line.strip(" ;"))
    return "\n".join(lines).replace(_EMPTY, "")


def _declarations(lines: Sequence[str]) -> Iterator[Declaration]:
    """A comment that an empty line follows was about its whole file, and is dropped."""
    gathered: list[str] = []
    for line in lines:
        gathered.append(line)
        code = Declaration("\n".join(gathered)).code
        if not code and not line.strip():
            gathered = []
        elif code.endswith((";", "}")) and code.count("{") == code.count("}"):
            yield Declaration("\n".join(gathered))
            gathered = []


def _needed(declarations: Sequence[Declaration]) -> list[Declaration]:
    """Those that `main` uses, however indirectly."""
    wanted: set[str] = {"main"}
    while True:
        kept = [each for each in declarations if wanted.intersection(each.names)]
        more = {word for each in kept for word in _WORD.findall(each.code)} - wanted
        if not more:
            return kept
        wanted |= more


def _literal(kind: str, value: Any) -> str:
    if kind in ("float", "int", "bool"):
        return {"float": repr(float(value)), "int": str(int(value))}.get(kind, str(value).lower())
    return f"{kind}({', '.join(map(str, value))})"
