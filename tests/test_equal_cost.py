"""`compare --equal-cost`. Its clock is replaced by a known cost, so nothing here is timed."""

import math

import pytest
from helpers import refusal
from test_lab import results

from shadows.lab import equal_cost
from shadows.lab.bench import Timing
from shadows.lab.setups import to_compare, with_rivals
from shadows.settings import defaults
from shadows.techniques import TECHNIQUES
from shadows.techniques.setups import parse_setup

SMALL = "--size", "96x54", "--map-size", "256", "--rounds", "1", "--set", "raytraced.samples=64"


def cost(settings):
    taps = settings.get("pcss.filter_taps") if settings.technique == "pcss" else 100
    return settings.map_size + taps


def test_each_further_set_up_gets_the_truest_budget_that_fits(command, folder, monkeypatch):
    monkeypatch.setattr(equal_cost, "time_frame", lambda r, *_: Timing({}, cost(r.settings), 0, 0))
    monkeypatch.setattr(equal_cost, "_TIE", math.inf)
    options = "--equal-cost", "--techniques", "jfa-sweep,pcss,hard"
    status, out, _ = command("compare", "contact", *SMALL, *options)
    report = results()
    _, first, pcss, hard = report["results"]
    assert status == 0
    assert [row["chosen_for"] for row in (first, pcss, hard)] == ["jfa-sweep", "pcss", "hard"]
    assert first["label"] == "jfa-sweep"
    assert pcss["label"] in ("pcss:32/64:shadow.map_size=256", "pcss:64/128:shadow.map_size=192")
    assert cost(parse_setup(pcss["label"], defaults()).settings) <= 356
    assert hard["label"].endswith(f"={hard['settings']['shadow']['map_size']}")
    assert report["verdict"].startswith("In the time of jfa-sweep, the least penumbra error is")
    assert out.startswith(report["verdict"])
    page = (folder / "report/index.html").read_text(encoding="utf-8")
    assert page.index(report["verdict"]) < page.index('class="controls"')


def test_the_verdict_leaves_out_what_cannot_keep_to_the_time():
    def row(name, error, milliseconds):
        named = {"chosen_for": name, "label": f"{name}:1", "is_truth": False}
        return named | {"penumbra_error": error, "total_ms": milliseconds}

    rows = [row("a", 0.02, 10), row("b", 0.01, 9), row("c", 0.001, 30)]
    assert equal_cost.verdict(rows) == (
        "In the time of a, the least penumbra error is that of b:1 (0.0100 in 9.0 ms), "
        "ahead of a:1 (0.0200 in 10.0 ms)."
    )
    assert equal_cost.verdict(rows[::2]).endswith("as no other is that quick.")
    assert "Too few pixels" in equal_cost.verdict([row("a", None, 1)])


def test_with_no_rivals_named_it_takes_the_usual_ones():
    assert with_rivals(defaults(), []) == ["jfa-sweep", "pcss", "smrt", "moments"]
    assert with_rivals(defaults(), ["pcss:8/8"]) == ["pcss:8/8", "jfa-sweep", "smrt", "moments"]
    for name, kind in TECHNIQUES.items():
        assert to_compare(defaults(), [name, *(f"{name}:{each}" for each in kind.efforts)], [])


@pytest.mark.parametrize("option", [("--passes", "3"), ("--vary", "shadow.map_size=64,128")])
def test_it_chooses_the_budgets_itself(command, option):
    assert "--equal-cost" in refusal(command, "compare", "contact", "--equal-cost", *option)
