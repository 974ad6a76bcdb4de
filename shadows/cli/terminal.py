"""What the commands print: progress, notes and tables."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from shadows.gpu.passes import Pass
from shadows.lab.moving_costs import MOVES
from shadows.scene.scene import Progress
from shadows.techniques import BASELINE
from shadows.xbox.edram import EDRAM_BYTES, MAX_TILES, TILE_ALIGNMENT, Budget
from shadows.xbox.profile import budget
from shadows.xbox.timing import least_time

Row = Mapping[str, Any]

LOG_SECONDS = 15.0


def say(message: object) -> None:
    """One line on standard error, which leaves standard output to results."""
    print(" ".join(str(message).splitlines()), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
    )
    if not console.is_terminal:
        yield _log()
        return
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda doing, share: bar.update(task, description=doing, completed=share)


def _log() -> Progress:
    """For a file or a pipe: a line now and then, so quick work says nothing."""
    start = last = monotonic()

    def note(doing: str, share: float) -> None:
        nonlocal last
        if monotonic() > last + LOG_SECONDS:
            last = monotonic()
            say(f"{last - start:.0f} s: {doing}, {share:.0%}")

    return note


def _show(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(heading, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    print(title)
    Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 200).print(table)


def show_comparison(results: Row) -> None:
    columns = {"penumbra_error": ".4f", "worst_patch": ".3f", "flicker": ".4f"}
    for name in ("transmittance_error", "indirect_error"):
        if any(name in row for row in results["results"]):
            columns[name] = ".4f"
    columns |= {"flicker_without_history": ".4f", "rmse": ".4f"}
    columns |= {"ssim": ".4f", "maps_ms": ".1f", "shadow_ms": ".1f", "taps_per_pixel": ".1f"}

    def line(title: str, row: Row) -> list[str]:
        return [
            title,
            *("-" if row.get(k) is None else f"{row[k]:{f}}" for k, f in columns.items()),
        ]

    rows = []
    for row in results["results"]:
        lights = () if row["is_truth"] else row.get("lights", ())
        rows.append(line(row["title"] + ", all lights" * bool(lights), row))
        rows += [line(f"  light {number}", each) for number, each in enumerate(lights)]
    if results["verdict"]:
        print(results["verdict"])
    _show(f"{', '.join(results['scenes'])} on {results['renderer']}", ["set-up", *columns], rows)
    for key, (first, second) in results["differences"].items():
        print(f"They differ in {key}: {first} and {second}")


def show_bench(renderer: str, results: Sequence[Row]) -> None:
    """One scene's results. A figure in brackets is the spread between the quartiles."""
    first = results[0]
    passes = dict.fromkeys(name for result in results for name in result["passes"])
    rows = [
        [name, *(f"{r['passes'][name]:.2f}" if name in r["passes"] else "" for r in results)]
        for name in passes
    ]
    for name in ("maps", "shadow", "frame", "python"):
        cells = (f"{r[f'{name}_ms']:.2f} ({r[f'{name}_spread_ms']:.2f})" for r in results)
        rows.append([f"{name.upper()} (spread)", *cells])
    rows.append(["PYTHON, drawing left out", *(f"{r['python_alone_ms']:.2f}" for r in results)])
    rows.append(["taps a pixel", *(r["taps_per_pixel"] or "-" for r in results)])
    rows.append(["targets, MiB", *(f"{r['megabytes']:.0f}" for r in results)])
    moving = [result["moving"] for result in results]
    for kind in (kind for kind in MOVES if any(kind in each for each in moving)):
        cells = (
            f"{m[kind]['total_ms']:.2f} / {m[kind]['frame_ms']:.2f}" if m else "-" for m in moving
        )
        rows.append([f"moving {kind}: shadows / frame", *cells])
        cells = (f"{m[kind]['bounce_ms']:.2f}" if m else "-" for m in moving)
        rows.append([f"moving {kind}: bounce", *cells])
    for key, name in (("gl_calls", "GL calls"), ("waits", "waits"), ("megabytes", "MiB")):
        rows.append([f"moving: {name}", *(f"{m[key]:.0f}" if m else "-" for m in moving)])
    if base := next((r["shadow_ms"] for r in results if r["technique"] == BASELINE), None):
        rows.append([f"SHADOW / {BASELINE}", *(f"{r['shadow_ms'] / base:.2f}" for r in results)])
    width, height = first["size"]
    title = f"{first['scene']} at {width}x{height}, {first['backend']} shaders on {renderer}"
    _show(title, ["median ms", *(result["technique"] for result in results)], rows)


def show_budget(budget: Budget) -> None:
    """The tiling rule, step by step."""
    (width, height), surfaces = budget.size, budget.surfaces
    rows = [(name, each, f"{width * height * each:,}") for name, each in surfaces]
    _show(f"{width}x{height}, MSAA {budget.msaa}", ("surface", "bytes a pixel", "bytes"), rows)
    largest, share = width * budget.column_bytes, budget.share_bytes
    print(f"\nShare of each surface: {EDRAM_BYTES:,} / {len(surfaces)} = {share:,} bytes")
    print(f"Tiles by memory:       ceil({largest:,} / {share:,}) = {budget.tiles_by_memory}")
    if budget.tiles:
        print(
            f"Tiles in multiples of {TILE_ALIGNMENT} pixels: {budget.tiles} of "
            f"{budget.tile_width}x{height}, each {budget.tile_width * budget.column_bytes:,} bytes"
        )
    verdict = f"It fits: {budget.tiles} of at most {MAX_TILES} tiles."
    print(f"It does not fit: it {budget.problem}." if budget.problem else verdict)


def show_budgets(passes: Sequence[Pass], refusal: str | None) -> None:
    rows = [
        (
            step.name,
            "{}x{}".format(*each.size),
            ", ".join(surface for surface, _ in each.surfaces),
            f"{each.total_bytes / 2**20:.1f}",
            each.tiles_by_memory,
            each.tiles or "-",
            each.tile_width,
            "no" if each.problem else "yes",
            f"{least_time(step).ms:.1f}",
        )
        for step, each in zip(passes, map(budget, passes), strict=True)
    ]
    headings = (
        "pass",
        "size",
        "surfaces",
        "MiB",
        "by memory",
        "tiles",
        "tile width",
        "fits",
        "least ms",
    )
    _show(f"Against {EDRAM_BYTES >> 20} MiB of EDRAM and {MAX_TILES} tiles", headings, rows)
    print(f"\nIt does not fit. {refusal}." if refusal else "\nEvery pass fits.")
