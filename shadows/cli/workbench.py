"""The commands that take the work elsewhere: a film, the porting kit, and a driver's report."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from shadows.cli import terminal
from shadows.cli.commands import Scene, Scenes, Techniques, app, listed_names, opened, opened_apart
from shadows.cli.options import Options, Passes, with_options
from shadows.errors import InputError
from shadows.files import check_writable, write_bytes
from shadows.formats.animation import WRITERS
from shadows.formats.request import Request
from shadows.lab.setups import parse_lists
from shadows.limits import MAX_FRAMES
from shadows.techniques.plugins import named


@app.command()
@with_options
def film(
    options: Options,
    output: Annotated[Path, Option("--output", "-o", help=f"{', '.join(WRITERS)}.")],
    scene: Scene = "showcase",
    seconds: Annotated[float, Option(help="Its length.")] = 4.0,
    fps: Annotated[float, Option(help="Frames a second.")] = 20.0,
    orbit: Annotated[float, Option(help="Degrees that the camera circles in all.")] = 0.0,
    through: Annotated[
        list[str] | None, Option(help="A scene or capture whose camera is a key; repeatable.")
    ] = None,
    animate: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B,C", help="Keys of a setting, light.*, camera.* or passes."),
    ] = None,
    caption: Annotated[
        list[str] | None, Option(help="A line of text; {KEY} shows a value. Several take turns.")
    ] = None,
    still: Annotated[bool, Option(help="Hold the scene's own time.")] = False,
    techniques: Techniques = None,
    errors: Annotated[
        Path | None, Option(help="A .csv for each frame's error; its plot goes beside it.")
    ] = None,
    passes: Passes = None,
) -> None:
    """An animation of time, the camera or any setting, of up to four set-ups side by side."""
    from shadows.lab import film, film_errors  # slow to import

    for name, value, least, most in (
        ("--seconds", seconds, 1e-3, 1e6),
        ("--fps", fps, 0.1, 240),
        ("--orbit", orbit, -1e6, 1e6),
        ("--seconds × --fps", seconds * fps, 0, MAX_FRAMES),
    ):
        if not least <= value <= most:
            raise InputError(f"{name}: must be from {least:,.7g} to {most:,.7g} (got {value:g})")
    if output.suffix.lower() not in WRITERS:
        raise InputError(f"{output}: a film's name must end in {' or '.join(WRITERS)}")
    keys, setups = parse_lists(animate or (), "--animate"), listed_names(techniques)
    request = options.request(scene, passes)
    check_writable(output)
    with terminal.progress_bar() as progress:
        shot, settings = opened(request, progress)
        cameras = [Request(path).load(progress)[0].camera for path in through or ()]
        check_writable(output)  # now that its inputs are known
        if errors:
            film_errors.check_output(errors)
        script = film.Script(seconds, fps, orbit, cameras, keys, caption or (), still, setups)
        film.film(output, shot, settings, script, progress, errors)
    print(f"Wrote {output}")
    if errors:
        print(f"Wrote {errors} and {film_errors.plot_path(errors)}")


@app.command()
@with_options
def export(
    options: Options,
    output: Annotated[Path, Option("--output", "-o", help="The kit's folder.")] = Path("kit"),
    passes: Passes = None,
) -> None:
    """jfa-sweep as a few stand-alone shaders, with a page, a program and test vectors."""
    from shadows.export.kit import SCENE, write_kit

    for note in write_kit(output, options.request(str(SCENE), passes)):
        terminal.say(note)
    print(f"Wrote {output / 'README.md'}")


@app.command()
@with_options
def publish(
    options: Options,
    output: Annotated[Path, Option("--output", "-o", help="The page's .html file.")],
    scenes: Scenes = None,
    passes: Passes = None,
) -> None:
    """The live demo as one page, for any browser with WebGL 2."""
    from shadows.export.page import page_bytes

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: a page's name must end in .html")
    requests = [options.request(scene, passes) for scene in scenes or ["showcase"]]
    with terminal.progress_bar() as progress:
        takes = opened_apart(requests, progress)
        check_writable(output)
        page = page_bytes(output, takes, progress)
    write_bytes(output, page)
    print(f"Wrote {output}, of {len(page) / 1e6:.1f} MB")


@app.command()
def check(
    technique: Annotated[str | None, Option(help="Only this one, or a file of your own.")] = None,
) -> None:
    """Tests this driver against answers known in closed form. Paste it into a bug report."""
    from shadows.lab import self_test

    with terminal.progress_bar() as progress:
        report = self_test.run([named(technique)] if technique else None, progress)
    print(report.text())
    raise typer.Exit(0 if report.passed else 1)
