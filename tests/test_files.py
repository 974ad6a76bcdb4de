"""Model files as they are found in the wild."""

import json
import struct
import sys
import unicodedata

import DracoPy
import numpy as np
import pytest
from gltf_writer import CARD, CARD_INDICES, CARD_UV, Gltf
from helpers import FLOOR, OVERHEAD_SUN, SMALL, looking_down, make_shot, run_with_memory, visibility
from PIL import Image
from test_models import OBJ, QUARTERS, quarters, textured

from shadows import InputError, limits
from shadows.formats.models import read_model
from shadows.formats.models.gltf_file import GltfFile
from shadows.gpu.scene import GpuScene

OBJ = OBJ.replace("my card.mtl", "m.mtl").encode()
MTL = b"newmtl card\nKd 1 1 1\nmap_Kd tex.png\n"
SJIS = "# モデル表".encode("shift_jis") + b"\n"  # its last byte is a backslash
COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "bois é") for form in ("NFC", "NFD"))


def obj(folder, obj=OBJ, mtl=MTL, texture="tex.png"):
    QUARTERS.save(folder / texture)
    (folder / "m.mtl").write_bytes(mtl)
    (folder / "m.obj").write_bytes(obj)
    return folder / "m.obj"


def mtl(lines):
    return {"mtl": b"newmtl card\n" + lines}


@pytest.mark.parametrize(
    "files",
    [
        {"obj": SJIS + OBJ, "mtl": SJIS + MTL},
        {"obj": OBJ.replace(b"\n", b"\r"), "mtl": MTL.replace(b"\n", b"\r")},
        {"obj": OBJ.decode().encode("utf-16"), "mtl": MTL.decode().encode("utf-16")},
        {"obj": OBJ.replace(b"\n", b" # so \xe9\n"), "mtl": MTL.replace(b"\n", b" # so\n")},
        {"obj": OBJ.replace(b"m.mtl", b"m.mtl M.MTL")},
        {"obj": OBJ.replace(b"m.mtl", b"C:\\My work\\m.mtl")},
        {"obj": OBJ.replace(b"m.mtl", b"/home/artist/m.mtl")},
        {"obj": OBJ.replace(b"card", b"CARD")},
        {
            "obj": OBJ.replace(b"card", COMPOSED.encode()),
            "mtl": MTL.replace(b"card", DECOMPOSED.encode()),
        },
        {"obj": OBJ.replace(b"card", COMPOSED.encode()), "mtl": MTL.replace(b"card", b"bois \xe9")},
        mtl(f"map_Kd {DECOMPOSED}.PNG".encode()) | {"texture": f"{COMPOSED}.png"},
        mtl(b"map_Kd bois \xe9.png") | {"texture": f"{COMPOSED}.png"},
        mtl(b"Kd 0 0 0\nmap_Kd tex.png"),
        mtl(b"Kd 1,0 1,0 0,99\nmap_Kd tex.png"),
        mtl(b"map_Kd -blendu on -blendv off -bm 1 -boost 2 -cc off tex.png"),
        mtl(b"map_Kd -colorspace sRGB -imfchan l tex.png"),
        mtl(
            b"map_Kd -mm 0 1 -o 0 0 0 -s 1 1 1 -t 0 0 0 -texres 512 -clamp on -type sphere tex.png"
        ),
    ],
)
def test_an_obj_gives_the_same_as_a_clean_one(tmp_path, files):
    path = obj(tmp_path, **files)
    assert (quarters(path), read_model(path).notes) == ("rgby", [])


@pytest.mark.parametrize(
    ("files", "expected", "words"),
    [
        (mtl(b"Kd 1 0 0\nmap_Kd gone.png"), "rrrr", "gone.png is missing"),
        (mtl(b"Kd 0 0 0\nmap_Kd m.obj"), "wwww", "no image format"),
        (mtl(b"Kd red"), "wwww", "Kd red is not readable"),
        (mtl(b"Kd 1 0 0\nNs spectral a.rfl"), "rrrr", "Ns spectral"),
        ({"obj": OBJ.replace(b"card", b"other")}, "wwww", "material other"),
        (
            {"obj": OBJ.replace(b"\nvt", b"\n#")} | mtl(b"Kd 0 0 1"),
            "bbbb",
            "vt lines that are absent",
        ),
        ({"obj": OBJ.replace(b"1/1 2/2 3/3 4/4", b"1/1/1 2/2/2 3/3/3 4/4/-9")}, "rgby", "vn lines"),
        (
            {
                "obj": OBJ.replace(
                    b"f 1/1 2/2 3/3 4/4",
                    b"vn -1.#IND00 1.#QNAN -nan(ind)\nf 1/1/1 2/2/1 3/3/1 4/4/1",
                )
            },
            "rgby",
            "vn lines hold no number",
        ),
    ],
)
def test_an_obj_is_drawn_without_what_it_lacks(tmp_path, files, expected, words):
    path = obj(tmp_path, **files)
    (note,) = read_model(path).notes
    assert words in note
    assert quarters(path) == expected


def test_a_clamped_texture_does_not_repeat(tmp_path):
    assert quarters(obj(tmp_path, **mtl(b"map_Kd -o 1 0 tex.png"))) == "rgby"
    assert quarters(obj(tmp_path, **mtl(b"map_Kd -o 1 0 -clamp on tex.png"))) == "ggyy"


@pytest.mark.parametrize("start", range(6))
def test_a_concave_polygon_keeps_its_notch(tmp_path, start):
    outline = np.roll([(-1, -1), (-1, 1), (1, 1), (1, 0), (0, 0), (0, -1)], start, axis=0)
    lines = [f"v {x} 0 {z}" for x, z in outline]
    (tmp_path / "m.obj").write_text("\n".join([*lines, "f 1 2 3 4 5 6"]))
    mesh = read_model(tmp_path / "m.obj").parts[0].mesh
    a, b, c = mesh.vertices["position"][mesh.triangles.T]
    assert np.abs(np.cross(b - a, c - a)).sum() / 2 == pytest.approx(3)
    assert quarters(tmp_path / "m.obj") == "w.ww"


def ply(path, encoding, header, *rows):
    """Each row is a struct's format and its values."""
    order = {"binary_little_endian": "<", "binary_big_endian": ">"}.get(encoding)
    body = b"".join(
        struct.pack(order + kinds, *row) if order else " ".join(map(str, row)).encode() + b"\r\n"
        for kinds, *row in rows
    )
    head = f"ply\nformat {encoding} 1.0\ncomment Andr\xe9\n{header}\nend_header\n"
    path.write_bytes(head.encode("cp1252") + body)
    return path


XYZ = "property float x\nproperty float y\nproperty float z"
CORNERS = "property list uchar int vertex_indices"
POINTS = [("3f", *point) for point in CARD.tolist()]
WEDGES = (CARD_UV * (1, -1) + (0, 1)).tolist()


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_in_its_rarer_forms(tmp_path, encoding):
    path, vertices = tmp_path / "m.ply", f"element vertex 4\n{XYZ}"
    QUARTERS.save(tmp_path / "my tex.png")
    named = "comment TextureFile  My Tex.png \n"

    header = f"{named}{vertices}\nelement face 1\n{CORNERS}\nproperty list uchar float texcoord"
    face = ("B4iB8f", 4, 0, 1, 2, 3, 8, *np.ravel(WEDGES).tolist())
    assert quarters(ply(path, encoding, header, *POINTS, face)) == "rgby"
    (tmp_path / "my tex.png").rename(tmp_path / "other.png")
    assert (quarters(path), "is missing" in read_model(path).notes[0]) == ("wwww", True)

    header = f"comment TextureFile other.png\n{vertices}\nproperty float s\nproperty float t\n"
    rows = [("5f", *p[1:], *uv) for p, uv in zip(POINTS, WEDGES, strict=True)]
    header += f"element face 1\n{CORNERS}"
    assert quarters(ply(path, encoding, header, *rows, ("B4i", 4, 0, 1, 2, 3))) == "rgby"

    header = f"{vertices}\nelement tristrips 1\nproperty list int int vertex_indices"
    ply(path, encoding, header, *POINTS, ("9i", 8, 0, 1, 3, 2, -1, 0, 1, 3))
    assert read_model(path).parts[0].mesh.triangles.tolist() == [[0, 1, 3], [1, 2, 3], [0, 1, 3]]

    colors = "\n".join(f"property uchar {name}" for name in ("red", "green", "blue"))
    points = [("3f", x, 0, z) for z in (-1, 0, 1) for x in (-1, 0, 1)]
    faces = [("B3i3B", 3, 0, 4, 1, 255, 0, 0), ("B3i3B", 3, 0, 3, 4, 255, 0, 0)]
    faces += [("B4i3B", 4, 4, 7, 8, 5, 0, 0, 255)]
    header = f"element vertex 9\n{XYZ}\nelement face 3\n{CORNERS}\n{colors}"
    assert quarters(ply(path, encoding, header, *points, *faces)) == "r..b"
    path.write_bytes(path.read_bytes()[:-7])
    with pytest.raises(InputError, match="cut off"):
        read_model(path)


def stl(triangles, header=b"solid binary", count=None):
    facets = b"".join(bytes(12) + each.astype("<f4").tobytes() + bytes(2) for each in triangles)
    return header.ljust(80) + struct.pack("<I", len(triangles) if count is None else count) + facets


def test_stl_with_bytes_to_spare_or_too_few(tmp_path):
    path, triangles = tmp_path / "m.stl", CARD[CARD_INDICES].reshape(2, 3, 3)
    for data in (stl(triangles) + b"\r\n", stl(triangles, count=0)):
        path.write_bytes(data)
        assert quarters(path) == "wwww"
    for data, words in ((stl(triangles)[:-9], "cut off"), (stl(triangles * 1e37), "limit of 100,")):
        path.write_bytes(data)
        with pytest.raises(InputError, match=words):
            read_model(path)


def test_draco_with_16_bit_colours(tmp_path, monkeypatch):
    """DracoPy cannot write these, and reads them as 32 bits."""
    gltf = Gltf(nodes=[{"mesh": 0}])
    gltf.mesh(COLOR_0=np.zeros((4, 4), "u2"))
    gltf.document["accessors"][1]["normalized"] = True
    draco = {"bufferView": 0, "attributes": {"COLOR_0": 0}}
    gltf.document["meshes"][0]["primitives"][0]["extensions"] = {
        "KHR_draco_mesh_compression": draco
    }

    class Decoded:
        faces = CARD_INDICES

        def get_attribute_by_unique_id(self, number):
            return {"data": np.uint32([(65535, 65535, 0, 65535)] * 4)}

    monkeypatch.setattr(DracoPy, "decode", lambda data: Decoded())
    assert quarters(gltf.save(tmp_path / "m.glb")) == "yyyy"


def morphing(**node):
    """A card at x < 0, whose target moves it to x > 0, and a clip that goes there in a second."""
    gltf = Gltf()
    gltf.add(
        "nodes",
        {"mesh": gltf.mesh(CARD * np.float32([0.5, 1, 1]) - np.float32([0.5, 0, 0]))} | node,
    )
    moved = gltf.accessor(np.float32([(1, 0, 0)] * 4))
    gltf.document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": moved}]
    keys = gltf.accessor(np.float32([0, 1]))
    channel = {"sampler": 0, "target": {"node": 0, "path": "weights"}}
    gltf.add(
        "animations",
        {"name": "go", "channels": [channel], "samplers": [{"input": keys, "output": keys}]},
    )
    return gltf


def test_a_nodes_own_morph_weights(tmp_path):
    assert quarters(morphing().save(tmp_path / "m.glb")) == "w.w."
    assert quarters(morphing(weights=[1]).save(tmp_path / "m.glb")) == ".w.w"


@pytest.mark.parametrize("technique", ["hard", "raytraced"])
@pytest.mark.parametrize("time", [0, 0.5, 0.9])
def test_a_morph_moves_the_shadow(tmp_path, technique, time):
    card = {"model": str(morphing(weights=[0.3]).save(tmp_path / "m.glb")), "position": (0, 3, 0)}
    shot = make_shot(
        [FLOOR, card | {"animation": "go"}], OVERHEAD_SUN, looking_down(2, 0.1), time=time
    )
    dark = np.flatnonzero(visibility(shot, technique, size=(240, 20))[10] < 0.5)
    assert (dark[[0, -1]] - 119.5) / 100 == pytest.approx((time - 1, time), abs=0.015)


def test_gpu_instancing(tmp_path):
    gltf = Gltf(extensionsRequired=["EXT_mesh_gpu_instancing"])
    own = {
        "TRANSLATION": [(-1, 0, -1), (1, 0, 1), (1, 0, -1)],
        "SCALE": [(1, 1, 1)] * 2 + [(-1, 1, 1)],
    }
    attributes = {name: gltf.accessor(np.float32(rows)) for name, rows in own.items()}
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.add("nodes", {"mesh": gltf.mesh(), "scale": (0.5, 0.5, 0.5), "extensions": extensions})
    assert quarters(gltf.save(tmp_path / "m.glb")) == "ww.w"


def test_a_mirrored_skin_keeps_its_front(tmp_path):
    gltf = Gltf(nodes=[{"mesh": 0, "skin": 0}, {"scale": (-1, 1, 1)}], skins=[{"joints": [1]}])
    gltf.mesh(JOINTS_0=np.zeros((4, 4), "u1"), WEIGHTS_0=np.float32([(1, 0, 0, 0)] * 4))
    assert quarters(gltf.save(tmp_path / "m.glb")) == "wwww"


def test_a_gltf_is_drawn_without_what_it_lacks(tmp_path):
    coated, unsent = textured(), textured()
    coated.document["extensionsRequired"] = ["KHR_materials_clearcoat"]
    unsent.document["images"] = [{"uri": "not%20sent.png"}]
    for gltf, expected, words in (
        (coated, "rgby", "without KHR_materials_clearcoat"),
        (unsent, "wwww", "not sent.png is missing"),
    ):
        path = gltf.save(tmp_path / "m.glb")
        assert quarters(path) == expected
        assert words in read_model(path).notes[0]


def test_a_shared_image_is_decoded_and_uploaded_once(tmp_path, gpu, monkeypatch):
    gltf, decoded, opened = textured(), [], Image.open
    for _ in range(5):
        image = gltf.add("images", gltf.document["images"][0])
        use = {"index": gltf.add("textures", {"source": image, "sampler": 0})}
        material = {"pbrMetallicRoughness": {"baseColorTexture": use}}
        gltf.add("nodes", {"mesh": gltf.mesh(material=material, TEXCOORD_0=CARD_UV)})
    monkeypatch.setattr(Image, "open", lambda file: decoded.append(1) or opened(file))
    with GpuScene(
        gpu, make_shot([{"model": str(gltf.save(tmp_path / "m.glb"))}]).scene
    ) as gpu_scene:
        assert len(decoded) == len(gpu_scene._textures) == 1


def requiring(name):
    return json.dumps({"asset": {"version": "2.0"}, "extensionsRequired": [name]}).encode()


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("m.gltf", b'{"asset": {"version": "1.0"}, "meshes": {}}', "glTF 1.0; `gltf-pipeline"),
        ("m.glb", b"glTF" + struct.pack("<4I", 1, 20, 0, 0), "glTF 1.0"),
        ("m.gltf", requiring("KHR_texture_basisu"), "KTX2; `gltf-transform"),
        ("m.FBX", b"Kaydara FBX Binary", "FBX.*export it as glTF"),
        ("m.splat", bytes(32), "Gaussian splats"),
        (
            "m.ply",
            b"ply\nformat ascii 1.0\nelement vertex 1\nproperty float f_dc_0\nend_header\n1",
            "splats",
        ),
    ],
)
def test_another_kind_of_file_is_named(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_model(tmp_path / name)


@pytest.mark.parametrize("node", [{"translation": (1e308, 0, 0)}, {"scale": (1e200, 1e200, 1)}])
def test_a_huge_transform(tmp_path, node):
    gltf = Gltf(nodes=[{"children": [1]} | node, {"mesh": 0} | node])
    gltf.mesh()
    with pytest.raises(InputError, match="past the limit of 100,000,000 m"):
        read_model(gltf.save(tmp_path / "m.glb"))


def test_a_strip_is_counted_before_it_is_expanded(tmp_path, monkeypatch):
    gltf = Gltf(nodes=[{"mesh": 0}])
    gltf.mesh()
    gltf.document["meshes"][0]["primitives"][0]["mode"] = 5
    gltf.document["accessors"][1]["count"] = limits.MAX_MODEL_TRIANGLES + 3
    monkeypatch.delattr(GltfFile, "array")
    with pytest.raises(InputError, match="20,000,001 triangles are past the limit"):
        read_model(gltf.save(tmp_path / "m.glb"))


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory as Linux does")
@pytest.mark.parametrize("suffix", ["obj", "stl", "ply"])
def test_too_many_triangles_are_refused_under_a_cap_on_memory(tmp_path, suffix):
    path, count = tmp_path / f"m.{suffix}", limits.MAX_MODEL_TRIANGLES + 1
    if suffix == "obj":
        path.write_bytes(b"v 0 0 0\n" + (b"f" + b" 1" * 102 + b"\n") * (count // 100 + 1))
    elif suffix == "ply":
        ply(path, "binary_big_endian", f"element vertex 4\n{XYZ}\nelement face {count}\n{CORNERS}")
    else:
        with path.open("wb") as file:
            file.write(stl([], count=count))
            file.truncate(84 + 50 * count)
    spare = path.stat().st_size + (200 << 20)
    done = run_with_memory(spare, "render", path, "-o", tmp_path / "x.png")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "triangles are past the limit" in done.stderr


def test_more_joints_than_the_driver_holds(tmp_path, gpu, monkeypatch):
    gltf = Gltf(nodes=[{"mesh": 0, "skin": 0}, *[{}] * 9], skins=[{"joints": list(range(1, 10))}])
    gltf.mesh(JOINTS_0=np.zeros((4, 4), "u1"), WEIGHTS_0=np.float32([(1, 0, 0, 0)] * 4))
    monkeypatch.setattr(gpu, "max_texture_size", 8)
    with pytest.raises(InputError, match="9 joints is past this driver's limit"):
        GpuScene(gpu, make_shot([{"model": str(gltf.save(tmp_path / "m.glb"))}]).scene)


def test_a_capture_says_when_a_file_of_its_model_has_changed(command, folder):
    command("render", obj(folder), *SMALL, "-o", "shot.png")
    assert command("render", "shot.png", "-o", "x.png")[2] == ""
    QUARTERS.rotate(90).save("tex.png")
    status, _, err = command("render", "shot.png", "-o", "x.png")
    assert (status, err) == (0, "shot.png: tex.png has changed since, so the picture may differ\n")
