"""Scene files, models, animation, camera and light. Nothing here needs OpenGL."""
