"""The Xbox 360's limits: the EDRAM arithmetic, and the mode that renders under it."""
