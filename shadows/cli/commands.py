"""The commands. Each reads its options, calls the library and prints the result."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from shadows.cli import terminal
from shadows.cli.options import Options, Passes, whole_numbers, with_options
from shadows.errors import InputError, needed, unknown
from shadows.files import check_writable, distinct_names, unused_path, write_bytes
from shadows.formats import pictures
from shadows.formats.capture import is_capture
from shadows.formats.request import Request, split_layer
from shadows.formats.scenes import build_scene
from shadows.gpu.context import headless
from shadows.lab import console, setups
from shadows.lab.folder import INDEX, check_folder
from shadows.pipeline import offline
from shadows.pipeline.composite import plain
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.plan import Plan
from shadows.scene.description import SceneFile
from shadows.scene.model import Pixels
from shadows.scene.scene import Progress, Shot
from shadows.settings import Settings, changed, layered
from shadows.techniques.plugins import named, split_setups
from shadows.xbox.edram import FORMAT_BYTES, Budget

app = typer.Typer(
    help="Jump-flood soft shadows, beside PCSS and ray-traced truth. With no command: view.",
    epilog="--version prints the version.",
    add_completion=False,
    rich_markup_mode=None,  # plain help comes up sooner
    context_settings={"help_option_names": ["-h", "--help"]},
)

_SCENE_HELP = "A built-in scene's name, a scene .toml, a model file or a capture."
Scene = Annotated[str, Argument(help=_SCENE_HELP)]
Scenes = Annotated[list[str] | None, Argument(help=_SCENE_HELP)]
Techniques = Annotated[str | None, Option(help="Set-ups, as in pcss:16/32,jfa:xbox,jfa-sweep.")]
Rounds = Annotated[int, Option(min=1, max=10_000, help="Timed frames of each set-up.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]


def opened(request: Request, progress: Progress) -> tuple[Shot, Settings]:
    shot, settings = request.open(progress)
    for note in shot.scene.notes:
        terminal.say(note)
    return shot, settings


def opened_apart(requests: Sequence[Request], progress: Progress) -> list[tuple[Shot, Settings]]:
    """Scenes of one name are named by their paths instead."""
    takes = [opened(request, progress) for request in requests]
    names = [shot.scene.name for shot, _ in takes]
    paths = distinct_names([Path(request.source) for request in requests])
    return [
        (
            replace(shot, scene=replace(shot.scene, name=path)) if names.count(name) > 1 else shot,
            own,
        )
        for (shot, own), name, path in zip(takes, names, paths, strict=True)
    ]


def listed_names(listed: str | None) -> list[str]:
    return (
        [named(name).strip().lower() for name in split_setups(listed)] if listed is not None else []
    )


@app.command()
@with_options
def view(
    options: Options,
    scene: Annotated[str | None, Argument(help=_SCENE_HELP)] = None,
    passes: Passes = None,
) -> None:
    """The interactive demo. With no scene, it opens split between jfa-sweep and the 2007 jfa."""
    needed("imgui_bundle", "imgui-bundle", "the window, unlike the other commands,")
    from shadows.viewer.loop import OPENING, run  # the other commands need no window libraries

    request = options.request(scene or "showcase", passes)
    with terminal.progress_bar() as progress:
        shot, (own, source) = request.load(progress)
    run(shot, (own if scene else {**own, **OPENING}, source), request.layers, request)


@app.command()
@with_options
def render(
    options: Options,
    output: Annotated[Path, Option("--output", "-o", help=".png, .jpg, or .npy for exact values.")],
    scene: Scene = "showcase",
    passes: Passes = None,
    frames: Annotated[
        int | None, Option(min=1, max=10_000, help="Animate the light: .gif, .webp, .png or .npy.")
    ] = None,
    turn: Annotated[float, Option(help="Degrees that the light turns in each frame.")] = 0.1,
) -> None:
    """One frame, with no window."""
    request = options.request(scene, passes)
    if not abs(turn) <= 360:
        raise InputError(f"--turn: must be within ±360 degrees (got {turn})")
    pictures.check_output(output, animated=frames is not None)
    with terminal.progress_bar() as progress:
        shot, settings = opened(request, progress)
        check_writable(output)  # now that its inputs are known
        turns = range(frames or 1)  # only the lights move
        takes = [(shot.with_lights_turned(turn * number), settings) for number in turns]
        drawn = offline.pictures(takes, pictures.is_array(output), progress, frames is not None)
        with closing(drawn):
            if frames is None:
                pictures.write_still(output, next(drawn), shot, settings)
            else:
                pictures.write_frames(output, drawn, frames, settings)
    print(f"Wrote {output}")


@app.command()
@with_options
def inspect(
    options: Options,
    pixel: Annotated[str, Option(metavar="X,Y", help="Counted from the top left.")],
    output: Annotated[Path | None, Option("--output", "-o", help=".png, .pdf or .svg.")] = None,
    scene: Scene = "showcase",
    passes: Passes = None,
    as_json: Json = False,
) -> None:
    """Why one pixel has its value: the light as it is and as it is believed to be, and the map."""
    from shadows.lab import diagram, figures, inspection  # slow to import

    request, (x, y) = options.request(scene, passes), whole_numbers("--pixel", pixel, "X,Y")
    if not (output or as_json):
        raise InputError("give -o FILE for the diagram, or --json for the figures")
    format = output.suffix.lower().removeprefix(".") if output else "png"
    if format not in figures.FORMATS:
        raise InputError(f"{output}: {unknown('ending', format, figures.FORMATS)}")
    with terminal.progress_bar() as progress:
        shot, settings = opened(request, progress)
        if output:
            check_writable(output)
        with offline.studio(shot, inspection.inspected_settings(settings)) as (renderer, gpu_scene):
            seen = inspection.inspect(renderer, gpu_scene, shot, (x, y), progress)
    if output:
        write_bytes(output, diagram.diagram_bytes(seen, format))
    print(json.dumps(seen.figures(), indent=2) if as_json else f"Wrote {output}")


@app.command()
@with_options
def compare(
    options: Options,
    scenes: Annotated[list[str] | None, Argument(help="Scenes, or two captures.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The report's folder.")] = Path("report"),
    techniques: Techniques = None,
    passes: Annotated[str | None, Option(help="Pass counts to compare, as in 1-12.")] = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="SECTION.KEY=A,B,C", help="Each set-up at each value; repeatable."),
    ] = None,
    crop: Annotated[
        list[str] | None,
        Option(metavar="X,Y,WIDTH,HEIGHT", help="A place to enlarge on the sheet; up to two."),
    ] = None,
    rounds: Rounds = 3,
    equal_cost: Annotated[
        bool,
        Option("--equal-cost", help="Make each set-up as true as it gets in the first's time."),
    ] = False,
) -> None:
    """Techniques, pass counts or two captures beside the truth, as a page, a sheet and tables."""
    from shadows.lab import comparison, crops, first_look, report  # slow to import

    def check(settings: Settings) -> None:
        """Once the inputs are known, and before the long work."""
        check_folder(output)
        crops.check_crops(boxes, settings.image.size)

    def look_first(pictures: dict[str, Pixels]) -> None:
        if pictures and not early:
            early.append(unused_path(output, "first-look", ".png"))
            at_the_end.callback(early[0].unlink, missing_ok=True)
            write_bytes(early[0], first_look.first_look(pictures))
            print(f"Wrote {early[0]}, to look at until the report takes its place", flush=True)

    early, at_the_end = list[Path](), ExitStack()
    numbers = (whole_numbers("--crop", each, "X,Y,WIDTH,HEIGHT") for each in crop or ())
    boxes = [(x, y, width, height) for x, y, width, height in numbers]
    sources = scenes or ["showcase"]
    names = listed_names(techniques or options.technique)
    one_frame = comparison.ONE_FRAME, "compare"
    requests = [replace(r, layers=[one_frame, *r.layers]) for r in map(options.request, sources)]
    counts = [] if passes is None else setups.parse_passes(passes)
    variations = setups.parse_variations(vary or ())
    for variation in variations:  # refuses a bad name or value early
        setups.parse_setups(
            names, layered([*requests[0].layers, split_layer((variation, "--vary"))[0]])
        )
    pair = len(sources) == 2 and all(map(is_capture, sources))
    others = replace(options, config=None, set=None, plugin=None, size=None)
    if pair and (names or counts or vary or equal_cost or others != Options()):
        raise InputError(
            "two captures are compared as they are; only --size, --crop, --set and --config apply"
        )
    if equal_cost and (vary or counts):
        raise InputError("--equal-cost chooses the budgets itself; leave out --vary and --passes")
    check_folder(output)
    with terminal.progress_bar() as progress, at_the_end:
        if pair:
            result = comparison.compare_captures(
                requests, progress, rounds, check, options.size, look_first
            )
            for note in dict.fromkeys(n for e in result.entries for n in e.shot.scene.notes):
                terminal.say(note)
        else:
            entries: list[comparison.Entry] = []
            scenes_to_compare = opened_apart(requests, progress)
            for (_, base), variation in product(scenes_to_compare, variations or [{}]):
                check(changed(base, *split_layer((variation, "--vary"))[0]))
            for shot, base in scenes_to_compare:
                own = setups.with_rivals(base, names) if equal_cost else names
                chosen = setups.to_compare(plain(base), own, counts)
                result = comparison.compare_setups(
                    shot, base, chosen, progress, variations, rounds, equal_cost, look_first
                )
                entries += result.entries
            result = replace(result, entries=entries)
        progress("Writing the report", 0.99)
        results = report.write_report(result, output, boxes)
    terminal.show_comparison(results)
    print(f"Wrote {output / INDEX}")


@app.command()
@with_options
def bench(
    options: Options,
    scenes: Scenes = None,
    techniques: Techniques = None,
    passes: Passes = None,
    rounds: Rounds = 7,
    as_json: Json = False,
) -> None:
    """Time per pass."""
    from shadows.lab.bench import bench as run_bench  # slow to import

    results, chosen = [], listed_names(techniques or options.technique)
    with terminal.progress_bar() as progress:
        requests = [options.request(scene, passes) for scene in scenes or ["showcase"]]
        takes = opened_apart(requests, progress)
    for shot, base in takes:
        with terminal.progress_bar() as progress:
            names = chosen or setups.real_time(base)
            timed = run_bench(shot, setups.parse_setups(names, base), rounds, progress)
        results += timed
        if not as_json:
            terminal.show_bench(headless().name, timed)
    if as_json:
        print(json.dumps({"renderer": headless().name, "results": results}, indent=2))


@app.command()
@with_options
def edram(
    options: Options,
    scene: Annotated[str | None, Argument(help="A scene whose lights are to be counted.")] = None,
    targets: Annotated[str | None, Option(help=f"Any of {', '.join(FORMAT_BYTES)}.")] = None,
    depth: Annotated[bool, Option(help="Bind a depth buffer with the targets.")] = True,
    msaa: Annotated[int, Option(help="Samples a pixel: 1, 2 or 4.")] = 1,
    passes: Passes = None,
    as_json: Json = False,
) -> None:
    """The Xbox 360's EDRAM budget, for --targets or else for every pass of the demo."""
    settings = layered(options.request("", passes).layers)
    result: dict[str, Any]
    if targets is not None:
        budget = Budget(settings.image.size, tuple(listed_names(targets)), depth, msaa)
        result = budget.as_json()
        if not as_json:
            terminal.show_budget(budget)
    elif not depth or msaa != 1:
        raise InputError(
            "--no-depth and --msaa describe --targets; the demo's passes have their own"
        )
    else:
        shot = build_scene("", SceneFile(), Path(), "").shot()  # under one sun
        if scene:
            shot, settings = options.request(scene, passes).open()
        settings = changed(settings, {"xbox.enabled": True})
        plan = Plan(settings, Lighting.of(shot, settings))
        cost = console.frame_cost(plan, shot)
        result = console.as_json(plan) | cost._asdict()
        if not as_json:
            print(cost.in_words())
            terminal.show_budgets(plan.passes, result["problem"])
            print(console.flood_verdict(plan))
    if as_json:
        print(json.dumps(result, indent=2))
    raise typer.Exit(0 if result["fits"] else 1)
