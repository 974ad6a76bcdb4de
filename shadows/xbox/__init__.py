"""The Xbox 360's limits: the EDRAM arithmetic, and the profile that passes are held to."""
