"""The table of techniques. docs/own-technique.md says how to add one."""

from shadows.settings import CATALOG
from shadows.techniques.hard import Hard
from shadows.techniques.jfa import Jfa
from shadows.techniques.jfa_eye import JfaEye
from shadows.techniques.jfa_sweep import JfaSweep
from shadows.techniques.moments import Moments
from shadows.techniques.pcf import Pcf
from shadows.techniques.pcss import Pcss
from shadows.techniques.raytraced import Raytraced
from shadows.techniques.reference import Reference
from shadows.techniques.smrt import Smrt
from shadows.techniques.technique import Technique

TECHNIQUES: dict[str, type[Technique]] = {
    "jfa-sweep": JfaSweep,
    "jfa": Jfa,
    "jfa-eye": JfaEye,
    "pcss": Pcss,
    "smrt": Smrt,
    "moments": Moments,
    "pcf": Pcf,
    "hard": Hard,
    "reference": Reference,
    "raytraced": Raytraced,
}

# The parts that some of them play in the viewer and the lab.
DEFAULT = "jfa-sweep"
CLASSIC = "jfa"  # the console's default, whose flood stands in for a technique that has none
BASELINE = "pcss"  # times are given as a ratio to it
RAY_TRACER = "raytraced"  # the only truth of bounced light
ON_THE_PAGE = DEFAULT, CLASSIC, "jfa-eye", BASELINE, "hard"

CATALOG.techniques, CATALOG.default, CATALOG.console_default = TECHNIQUES, DEFAULT, CLASSIC
