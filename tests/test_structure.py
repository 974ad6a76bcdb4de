"""The rules of the architecture."""

import ast

import pytest
from helpers import ROOT

from shadows.gpu.blocks import block_layouts
from shadows.gpu.shaders import assemble
from shadows.techniques import TECHNIQUES

pytestmark = pytest.mark.quick

# Each folder, and those that it imports itself. It may also import whatever those do.
BELOW = {
    "scene": [],
    "settings": [],
    "builtin": ["scene"],
    "bounce": ["scene", "settings"],
    "gpu": ["bounce"],
    "techniques": ["gpu"],
    "xbox": ["gpu"],
    "formats": ["builtin", "techniques"],
    "pipeline": ["techniques", "xbox"],
    "lab": ["pipeline", "formats"],
    "export": ["pipeline", "formats"],
    "viewer": ["lab"],
    "cli": ["viewer", "export"],
}


def allowed(folder):
    return {folder}.union(*map(allowed, BELOW[folder]))


def nodes(folder, kind):
    for path in (ROOT / "shadows" / folder).rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def imports(folder):
    for path, node in nodes(folder, ast.Import | ast.ImportFrom):
        start = [node.module] if isinstance(node, ast.ImportFrom) else []
        yield from ((path, ".".join([*start, alias.name]).split(".")) for alias in node.names)


def test_every_folder_has_its_place():
    assert {path.parent.name for path in (ROOT / "shadows").glob("*/__init__.py")} == BELOW.keys()


@pytest.mark.parametrize("folder", BELOW)
def test_imports_run_one_way(folder):
    imported = {name[1] for _, name in imports(folder) if name[0] == "shadows" and name[1:]}
    shared = {"errors", "files", "interrupts", "limits", "validation", "__version__"}
    assert imported <= shared | allowed(folder)


@pytest.mark.parametrize("folder", ["scene", "bounce", "pipeline"])
def test_the_scene_and_the_frame_touch_no_files(folder):
    assert ["shadows", "files"] not in [name[:2] for _, name in imports(folder)]


def test_only_gpu_and_the_window_import_moderngl():
    paths = {path for path, name in imports("") if name[0].startswith("moderngl")}
    others = {path.name for path in paths if path.parent.name != "gpu"}
    assert others == {"window.py", "gui.py", "example.py"}  # the last is the kit's own program


def test_nothing_outside_the_techniques_tests_a_techniques_name():
    for path, comparison in nodes("", ast.Compare):
        written = {node.value for node in ast.walk(comparison) if isinstance(node, ast.Constant)}
        assert not written & TECHNIQUES.keys(), path


@pytest.mark.parametrize("path", sorted(ROOT.glob("shaders/uniforms/*")), ids=lambda p: p.stem)
def test_a_block_is_packed_to_the_size_that_the_driver_gives_it(gpu, path):
    name, layout, _ = block_layouts(path.stem)
    program = gpu.context.program(assemble([str(path), "gpu/screen.vert"], 410, {}).text)
    assert program[name].size == layout.size
