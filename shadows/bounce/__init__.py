"""Sky shadows and bounced light, in a lattice of irradiance probes. docs/bounce.md explains it."""
