"""The frame (frame.py), and the renderer that draws it.

`shadows.render` is also the name of a function, so write `from shadows.render.plan import Plan`.
"""
