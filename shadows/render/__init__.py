"""A frame from top to bottom (renderer.py), and the ways to ask for one and to keep it.

`shadows.render` is also the name of a function, so write `from shadows.render.plan import Plan`.
"""
