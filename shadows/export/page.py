"""Writes the live demo as one page. Its player, in player/, only runs what is written here."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2

from shadows.errors import InputError
from shadows.export import page_light, page_scene
from shadows.export.page_passes import Library
from shadows.export.page_plans import MOST_PASSES, VIEWS, plans, tiers, web_plan
from shadows.export.web_shaders import web_source, with_defines
from shadows.formats.capture import KEYWORD, record_of, ways_to
from shadows.gpu.blocks import Layout, block_layouts
from shadows.gpu.context import headless
from shadows.gpu.passes import MASK_TILE, Format
from shadows.gpu.programs import kernel_program
from shadows.pipeline import uniforms
from shadows.pipeline.composite import plain, sides
from shadows.pipeline.history import History
from shadows.pipeline.shadow_views import scene_fit_distance
from shadows.scene import cascades, light_space
from shadows.scene.instances import WIND_PERIOD
from shadows.scene.light import Spot, Sun, perspective
from shadows.scene.scene import Progress, Shot, quietly
from shadows.settings import Settings, changed, flatten
from shadows.techniques import CLASSIC, DEFAULT, ON_THE_PAGE, TECHNIQUES, plugins
from shadows.techniques.technique import Technique

MAX_PAGE_BYTES = 256 << 20  # before compression; a browser holds it several times over

_PLAYER = Path(__file__).parent / "player"
_BLOCKS = (
    "frame",
    "look",
    "probes",
    "light",
    "history",
    "plane",
    "map",
    "view",
    "regions",
    "draw",
    "atlas",
)
_AS_THE_PAGE = {"image.samples": 1, "image.supersample": 1, "image.backend": "auto"}
_AS_THE_PAGE |= {"shadow.half_floats": False}  # the player switches them on


def page_bytes(
    path: Path, takes: Sequence[tuple[Shot, Settings]], progress: Progress = quietly
) -> bytes:
    """The page that is to lie at `path`. A scene that it would not show whole is refused."""
    for shot, settings in takes:
        if lost := list(_losses(shot, settings)):
            raise InputError(f"{shot.scene.name}: a page would lose {', and '.join(lost)}")
    library, store, scenes = Library(), page_scene.Store(), []
    for number, (shot, settings) in enumerate(takes):
        progress(f"Planning {shot.scene.name}", number / len(takes))
        scenes.append(_scene(path, shot, settings, library, store))
    if len(store.data) > MAX_PAGE_BYTES:
        raise InputError(f"publish: the models are past the limit of {MAX_PAGE_BYTES >> 20} MiB")
    bundle = {
        **library.as_json(),
        "scenes": scenes,
        "views": VIEWS,
        "mostPasses": MOST_PASSES,
        "layouts": page_scene.layouts(),
        "blocks": dict(map(_block, _BLOCKS)),
        "keyword": KEYWORD,
        "constants": _constants(),
    }
    modules = {
        f"player/{path.name}": f"data:text/javascript;base64,{_base64(path.read_bytes())}"
        for path in sorted(_PLAYER.glob("*.js"))
    }
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_PLAYER), autoescape=True)
    page = templates.get_template("index.html").render(
        title=", ".join(shot.scene.name for shot, _ in takes),
        several=len(takes) > 1,
        imports={"imports": modules},
        bundle=_base64(gzip.compress(json.dumps(bundle, allow_nan=False).encode(), mtime=0)),
        store=_base64(gzip.compress(store.data, 6, mtime=0)),
    )
    return page.encode(errors="replace")


def _losses(shot: Shot, settings: Settings) -> Iterator[str]:
    light = shot.light
    if len(shot.lights) > 1:
        yield f"all but one of its {len(shot.lights)} lights"
    elif not isinstance(light, Sun | Spot):
        yield f"its {light.kind} light, which is neither a sun nor a spot"
    elif not light.shadows:
        yield "`shadows = false` of its light"
    if light.follows or shot.camera.follows or getattr(light, "swing", None):
        yield "the motion of its light or camera"
    if any(batch.part.morph and batch.group.clip for batch in shot.scene.batches):
        yield "its morph targets' animation"
    if settings.xbox.enabled:
        yield "Xbox mode"
    elif not _is_playable(shot, settings, settings.technique):
        yield f"the technique {settings.technique}, which needs more than WebGL 2 can play"
    if settings.shadow.half_floats and settings.technique != CLASSIC:
        yield f"half floats, which it has for {CLASSIC} alone"
    if settings.split.enabled:
        left, right = sides(settings)
        is_plain = changed(right, {"shadow.technique": left.shadow.technique}) == left
        if not (is_plain and _is_playable(shot, left, right.technique)):
            yield f"the right side of its split, {settings.split.right}"
    if settings.image.view not in VIEWS:
        yield f"the view {settings.image.view}"


def _is_playable(shot: Shot, settings: Settings, technique: str) -> bool:
    chosen = changed(settings, {"shadow.technique": technique, "image.view": "visibility"})
    plan = web_plan(shot, chosen)
    targets = [target for step in plan.passes for target in step.targets]
    has_plain_targets = not any(t.history or t.format is Format.UINT4 for t in targets)
    return has_plain_targets and type(plan.technique).resolve is Technique.resolve


def _check_as_es(shot: Shot, settings: Settings) -> None:
    """A user's shader that the desktop takes may still be too loose for a browser."""
    for step in web_plan(shot, settings).passes:
        if Path(step.shader).is_absolute() and not step.draw:
            defines, stages = kernel_program(step, "fragment")
            sources = {key: with_defines(web_source(f), defines) for key, f in stages.items()}
            with headless().context:
                headless().check_as_es(sources)


def _scene(
    path: Path, shot: Shot, settings: Settings, library: Library, store: page_scene.Store
) -> dict[str, Any]:
    base, scene = changed(plain(settings), _AS_THE_PAGE), shot.scene
    own = [name for name in plugins.offered() if _is_playable(shot, base, name)]
    shown = [side.technique for side in sides(settings)]
    techniques = list(dict.fromkeys([*ON_THE_PAGE, *shown, *own]))
    for name in own:
        _check_as_es(shot, changed(base, {"shadow.technique": name}))
    ambience, ambient = page_light.ambient(shot, base, store)
    blocks = uniforms.frame_block(shot, base, History(), 0)
    blocks |= uniforms.look_block(shot, base, 0, ambience)
    blocks |= uniforms.probes_block(ambience.probes, shot.eye)
    blocks |= uniforms.light_block(shot, 0, is_further=False)
    usual = changed(base, {"shadow.technique": DEFAULT})
    record = record_of(path, shot, usual).model_dump(mode="json")
    record |= {"settings": flatten(record["settings"])}
    return {
        "name": scene.name,
        "description": scene.file.description,
        "record": record,
        "techniques": {name: _technique(path, name) for name in techniques},
        "technique": base.technique,
        "view": base.image.view,
        "split": shown[1] if settings.split.enabled else "",
        "divider": settings.split.position,
        "halves": settings.shadow.half_floats,
        "halfBias": settings.shadow.half_bias,
        "tiers": {name: tier.scale for name, tier in tiers(base).items()},
        "plans": plans(shot, base, techniques, library),
        "blocks": {name: store.add(data) for name, data in blocks.items()},
        "batches": page_scene.batches(shot, store),
        "ambient": ambient,
        "moves": bool(scene.moves or shot.light.turn_degrees_per_second),
        "hull": scene.hull.tolist(),
        "origin": shot.origin,
        "sphere": scene.sphere,
        "levels": scene.levels,
        "fadeDistance": base.shadow.distance,
        "fitDistance": scene_fit_distance(shot, base),
        "edgeTexels": base.flood.edge_texels,
        "leafThreshold": base.leaves.threshold,
    }


def _technique(page: Path, name: str) -> dict[str, Any]:
    kind = TECHNIQUES[name]
    ways = ways_to(page, kind.file) if kind.file else []
    return {"summary": kind.summary, "floods": bool(kind.flood_unit_texels), "files": ways}


def _block(file: str) -> tuple[str, dict[str, Any]]:
    def described(layout: Layout) -> dict[str, Any]:
        members = {m.name: (m.kind, m.offset) for m in layout.members}
        return {"size": layout.size, "end": layout.codes.size, "members": members}

    name, layout, entry = block_layouts(file)
    return name, described(layout) | {"entry": entry and described(entry)}


def _constants() -> dict[str, float]:
    """The numbers of the modules whose arithmetic the player repeats."""
    modules = vars(cascades) | vars(light_space) | vars(perspective)
    numbers = {
        k.lstrip("_"): v for k, v in modules.items() if k.isupper() and type(v) in (int, float)
    }
    return numbers | {"MASK_TILE": MASK_TILE, "WIND_PERIOD": WIND_PERIOD}


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
