"""The largest input that is accepted. docs/scenes.md lists these for users."""

MAX_TOML_BYTES = 16 << 20
MAX_MODEL_BYTES = 1 << 30  # each file of a model, and a capture
MAX_MODEL_TRIANGLES = 20_000_000
MAX_SCENE_TRIANGLES = 200_000_000  # counting every instance
MAX_TRACED_TRIANGLES = 40_000_000  # likewise; Embree holds each copy
MAX_INSTANCES = 200_000
MAX_PLACED_MESHES = 2_000_000  # counting every instance
MAX_MORPHED_VERTICES = 50_000_000  # of one mesh, over all its targets
MAX_LIGHTS = 32
MAX_TEXTURE_SIDE = 16384
MAX_NODE_DEPTH = 1024
MAX_COORDINATE = 1e8  # metres
MAX_IMAGE_PIXELS = 8192 * 8192  # a picture with its supersampling, or a shadow map
MAX_ANIMATION_PIXELS = 1_000_000_000  # over all frames
MAX_FRAMES = 10_000
MAX_VARIATIONS = 256  # combinations of --vary
MAX_SECONDS = 1e9
