"""The table of techniques. docs/adding-a-technique.md walks through a new line in it."""

from shadows.techniques.hard import Hard
from shadows.techniques.jfa import Jfa
from shadows.techniques.jfa_sweep import JfaSweep
from shadows.techniques.pcf import Pcf
from shadows.techniques.pcss import Pcss
from shadows.techniques.reference import Reference
from shadows.techniques.technique import Technique

TECHNIQUES: dict[str, type[Technique]] = {
    "jfa-sweep": JfaSweep,
    "jfa": Jfa,
    "pcss": Pcss,
    "pcf": Pcf,
    "hard": Hard,
    "reference": Reference,
}
