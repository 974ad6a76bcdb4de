"""The part of glTF 2.0's JSON that is read, with the specification's defaults."""

import math
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt
from pydantic.alias_generators import to_camel

Index = NonNegativeInt
Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]


class Item(BaseModel):
    """What every object of a glTF document has."""

    model_config = ConfigDict(defer_build=True, alias_generator=to_camel, allow_inf_nan=False)
    name: str | None = None
    extensions: dict[str, Any] = {}


class Buffer(Item):
    """Bytes, in a file or in the GLB itself."""

    uri: str | None = None


class BufferView(Item):
    """A stretch of a buffer."""

    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0


class Meshopt(BufferView):
    """Where a view's packed bytes are, and how they were packed."""

    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class Slice(Item):
    """Numbers of one type, somewhere in a view."""

    buffer_view: Index | None = None
    byte_offset: Index = 0
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126] = 5126


class Sparse(Item):
    """The few elements in which an accessor differs from its view."""

    count: Index
    indices: Slice
    values: Slice


class Accessor(Slice):
    """An array of scalars, vectors or matrices."""

    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Item):
    """An encoded image, in a file or a view."""

    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Item):
    """How a texture is filtered and wrapped."""

    mag_filter: int = 9729
    wrap_s: int = 10497
    wrap_t: int = 10497


class Texture(Item):
    """An image and its sampler."""

    source: Index | None = None
    sampler: Index | None = None


class TextureTransform(Item):
    """KHR_texture_transform."""

    offset: Vec2 = (0.0, 0.0)
    rotation: float = 0.0
    scale: Vec2 = (1.0, 1.0)
    tex_coord: Index | None = None


class TextureUse(Item):
    """A material's reference to a texture."""

    index: Index
    tex_coord: Index = 0
    scale: float = 1.0  # of a normal map
    strength: float = 1.0  # of an occlusion map


class Surface(Item):
    """The metallic-roughness part of a material."""

    base_color_factor: Vec4 = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    metallic_roughness_texture: TextureUse | None = None


class SpecularGlossiness(Item):
    """KHR_materials_pbrSpecularGlossiness."""

    diffuse_factor: Vec4 = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: TextureUse | None = None
    specular_factor: Vec3 = (1.0, 1.0, 1.0)
    glossiness_factor: float = 1.0
    specular_glossiness_texture: TextureUse | None = None


class EmissiveStrength(Item):
    """KHR_materials_emissive_strength."""

    emissive_strength: float = 1.0


class Transmission(Item):
    """KHR_materials_transmission."""

    transmission_factor: float = 0.0
    transmission_texture: TextureUse | None = None


class Material(Item):
    """A surface, its alpha mode and its further maps."""

    pbr_metallic_roughness: Surface = Surface()
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_factor: Vec3 = (0.0, 0.0, 0.0)
    emissive_texture: TextureUse | None = None


class Primitive(Item):
    """Geometry of one material."""

    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: int = Field(default=4, ge=0, le=6)
    targets: list[dict[str, Index]] = []


class Mesh(Item):
    """The primitives that a node shows."""

    primitives: list[Primitive]
    weights: list[float] = []


class Node(Item):
    """A place in the tree, and what stands there."""

    children: list[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: list[float] | None = None  # in place of its mesh's
    matrix: list[float] | None = Field(default=None, min_length=16, max_length=16)
    translation: Vec3 = (0.0, 0.0, 0.0)
    rotation: Vec4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vec3 = (1.0, 1.0, 1.0)


class Lens(Item):
    """A perspective camera's."""

    yfov: float


class Camera(Item):
    """It looks down its node's −z."""

    perspective: Lens | None = None


class Cone(Item):
    """A spot's, in radians from its axis."""

    inner_cone_angle: float = 0.0
    outer_cone_angle: float = math.pi / 4


class Light(Item):
    """A light of KHR_lights_punctual, in lux or in candela."""

    type: Literal["directional", "point", "spot"]
    color: Vec3 = (1.0, 1.0, 1.0)
    intensity: float = 1.0
    range: float = Field(default=0.0, ge=0)
    spot: Cone = Cone()


class Lights(Item):
    """KHR_lights_punctual's list."""

    lights: list[Light] = []


class Skin(Item):
    """The joints of a skinned mesh."""

    joints: list[Index] = Field(min_length=1)
    inverse_bind_matrices: Index | None = None


class ChannelTarget(Item):
    """The property that a channel moves."""

    node: Index | None = None
    path: str


class Channel(Item):
    """A curve, and what it moves."""

    sampler: Index
    target: ChannelTarget


class Curve(Item):
    """Keys and their values; glTF calls it a sampler."""

    input: Index
    output: Index
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Animation(Item):
    """One clip."""

    channels: list[Channel]
    samplers: list[Curve]


class Scene(Item):
    """The roots that are shown."""

    nodes: list[Index] = []


class Asset(Item):
    """The file's version."""

    version: str = Field(pattern=r"^2\.")


class Document(Item):
    """The whole JSON."""

    asset: Asset
    extensions_required: list[str] = []
    extensions_used: list[str] = []
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    accessors: list[Accessor] = []
    images: list[Image] = []
    samplers: list[Sampler] = []
    textures: list[Texture] = []
    materials: list[Material] = []
    meshes: list[Mesh] = []
    nodes: list[Node] = []
    cameras: list[Camera] = []
    skins: list[Skin] = []
    animations: list[Animation] = []
    scenes: list[Scene] = []
    scene: Index = 0
