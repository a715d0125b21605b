"""The formats that assimp reads."""

import json
import struct
import zlib

from support import CUBE_FACES, CUBE_VERTICES, CommandTest

# Each position is followed by a number that is not one.
VERTICES = b"".join(struct.pack("<4f", *vertex, 99) for vertex in CUBE_VERTICES)
BUFFER = VERTICES + b"".join(struct.pack("<3H", *face) for face in CUBE_FACES)

COLLADA = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="a" count="9">0 0 3 1 0 3 0 2 3</float_array>
<technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>
"""
DXF = (
    "0 SECTION 2 ENTITIES 0 3DFACE 8 0 10 0 20 0 30 3 11 1 21 0 31 3 12 0 22 2 32 3 "
    "13 0 23 2 33 3 0 ENDSEC 0 EOF "
).replace(" ", "\n")
FBX_VERSION = 7400


def chunk(kind, *parts):
    body = b"".join(parts)
    return struct.pack("<HI", kind, len(body) + 6) + body


def triangle_3ds():
    vertices = chunk(0x4110, struct.pack("<H9f", 3, 0, 0, 3, 1, 0, 3, 0, 2, 3))
    faces = chunk(0x4120, struct.pack("<5H", 1, 0, 1, 2, 0))
    return chunk(0x4D4D, chunk(0x3D3D, chunk(0x4000, b"a\0", chunk(0x4100, vertices, faces))))


def fbx_value(value):
    if isinstance(value, bytes):
        return b"S" + struct.pack("<I", len(value)) + value
    if isinstance(value, int):
        return (
            b"I" + struct.pack("<i", value)
            if value == FBX_VERSION
            else b"L" + struct.pack("<q", value)
        )
    kind = "d" if isinstance(value[0], float) else "i"
    packed = zlib.compress(struct.pack(f"<{len(value)}{kind}", *value))
    return kind.encode() + struct.pack("<3I", len(value), 1, len(packed)) + packed


def fbx_records(records, start):
    """Each is (name, values, records), and holds the offset of its end in the file."""
    content = b""
    for name, values, inner in records:
        body = b"".join(map(fbx_value, values))
        end = start + len(content) + 13 + len(name) + len(body)
        nested = fbx_records(inner, end) if inner else b""
        content += struct.pack("<3IB", end + len(nested), len(values), len(body), len(name))
        content += name + body + nested
    return content + bytes(13)


def binary_fbx():
    corners = [index for a, b, c in CUBE_FACES for index in (a, b, ~c)]
    arrays = [
        (b"Vertices", [[float(x) for vertex in CUBE_VERTICES for x in vertex]], []),
        (b"PolygonVertexIndex", [corners], []),
    ]
    objects = [
        (b"Geometry", [1, b"cube\0\1Geometry", b"Mesh"], arrays),
        (b"Model", [2, b"cube\0\1Model", b"Mesh"], [(b"Properties70", [], [])]),
    ]
    records = [
        (b"FBXHeaderExtension", [], [(b"FBXVersion", [FBX_VERSION], [])]),
        (b"Objects", [], objects),
        (b"Connections", [], [(b"C", [b"OO", 1, 2], []), (b"C", [b"OO", 2, 0], [])]),
    ]
    head = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", FBX_VERSION)
    return head + fbx_records(records, len(head))


def gltf(nodes, vertex_count=8, **buffer):
    """The first node is the root, and mesh 0 is the cube."""
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": nodes,
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": vertex_count, "type": "VEC3"},
                {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
            ],
            "bufferViews": [
                {"buffer": 0, "byteLength": len(VERTICES), "byteStride": 16},
                {"buffer": 0, "byteOffset": len(VERTICES), "byteLength": 72},
            ],
            "buffers": [{"byteLength": len(BUFFER), **buffer}],
        }
    ).encode()


def glb(nodes, data=BUFFER, **settings):
    text = gltf(nodes, **settings)
    parts = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": data}
    body = b"".join(struct.pack("<I", len(part)) + kind + part for kind, part in parts.items())
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


class Formats(CommandTest):
    def test_glb_and_gltf_with_a_buffer_beside_it(self):
        self.assert_is_cube(glb([{"mesh": 0}]), "m.glb")
        (self.folder / "parts").mkdir()
        self.write("parts/cube.bin", BUFFER)
        self.assert_is_cube(gltf([{"mesh": 0}], uri="cube.bin"), "parts/m.gltf")

    def test_binary_fbx(self):
        self.assert_is_cube(binary_fbx(), "m.fbx")

    def test_nodes_place_each_instance(self):
        nodes = [
            {"children": [1, 2], "translation": [10, 0, 0]},
            {"mesh": 0, "scale": [2, 2, 2]},
            {"mesh": 0, "translation": [0, 5, 0], "rotation": [0, 0, 1, 0]},
        ]
        info = self.info(self.write("m.glb", glb(nodes)))
        self.assertEqual(info["triangles"], 24)
        self.assertEqual(info["lower"] + info["upper"], [9, 0, 0, 12, 5, 2])

    def test_a_mirror_image_keeps_its_outside(self):
        mesh = self.write("m.glb", glb([{"mesh": 0, "scale": [-1, 1, 1]}]))
        [row] = self.query("distance", mesh, [(-0.5, 0.5, 3)], "--sign=side")
        self.assertEqual(row[0], 2)

    def test_axes_stay_those_of_the_file(self):
        for name, content in {"m.dae": COLLADA, "m.dxf": DXF, "m.3ds": triangle_3ds()}.items():
            with self.subTest(name):
                info = self.info(self.write(name, content))
                self.assertEqual(info["lower"] + info["upper"], [0, 0, 3, 1, 2, 3])


class Faults(CommandTest):
    def test_a_file_cut_anywhere_is_refused(self):
        content = glb([{"mesh": 0}])
        self.assert_cuts_are_refused("m.glb", content, range(12, len(content), 61))

    def test_faults_name_the_file_and_cause(self):
        far = {"mesh": 0, "translation": [500000.1, 5000000.1, 0]}
        for name, content, message in [
            ("m.gltf", gltf([{"mesh": 0}], uri="absent.bin"), "absent.bin"),
            ("m.glb", glb([{"mesh": 0}], vertex_count=2**30), "assimp cannot read it"),
            ("m.glb", glb([{"mesh": 0}], BUFFER[:-2] + b"\x09\0"), "out-of-range indices"),
            ("m.glb", glb([{"mesh": 0, "children": [0]}]), "assimp cannot read it"),
            ("m.glb", glb([far]), "where assimp's float32 may move it by 0.3"),
            ("m.dae", COLLADA[:500], "assimp cannot read it"),
            ("m.txt", "some text", "not a mesh in a known format"),
        ]:
            with self.subTest(message):
                result = self.run_boxwood("info", self.write(name, content), status=1)
                self.assertRegex(result.stderr, rf"^boxwood: {name}: .*{message}.*\n$")

    def test_a_crash_of_assimp_does_not_end_the_program(self):
        depth = 200_000  # Version 5.2 overflows its stack on this.
        nodes = [{"children": [i + 1]} for i in range(depth)] + [{"mesh": 0}]
        result = self.run_boxwood("info", self.write("m.glb", glb(nodes)), status=None)
        self.assertIn(result.returncode, [0, 1])
        self.assertRegex(result.stdout + result.stderr, "triangles +12|^boxwood: m.glb: ")
