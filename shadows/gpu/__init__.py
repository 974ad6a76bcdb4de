"""Passes as data, and their executor. It is all of the package that calls OpenGL."""
