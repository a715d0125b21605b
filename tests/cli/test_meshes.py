"""The readers of OBJ, OFF and STL."""

import random
import struct

from support import CUBE_FACES, CUBE_VERTICES, CommandTest, moved_cube, npy, ply

CONCAVE = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]


def words(values):
    return " ".join(map(str, values))


def obj(vertices=CUBE_VERTICES, faces=CUBE_FACES, corner=lambda i: i + 1):
    lines = [f"v {words(vertex)}\n" for vertex in vertices]
    return "".join(lines + [f"f {words(map(corner, face))}\n" for face in faces])


def off(vertices=CUBE_VERTICES, faces=CUBE_FACES, start="OFF\n", end=""):
    rows = [*vertices, *((len(face), *face) for face in faces)]
    return f"{start}{len(vertices)} {len(faces)} 0\n" + "".join(f"{words(r)}{end}\n" for r in rows)


def text_stl(vertices=CUBE_VERTICES, faces=CUBE_FACES):
    loops = ["".join(f"   vertex {words(vertices[i])}\n" for i in face) for face in faces]
    facets = [f" facet normal 0 0 0\n  outer loop\n{loop}  endloop\n endfacet\n" for loop in loops]
    return f"solid a part\n{''.join(facets)}endsolid a part\n"


def binary_stl(title=b""):
    corners = [[x for i in face for x in CUBE_VERTICES[i]] for face in CUBE_FACES]
    facets = [struct.pack("<12fH", 0, 0, 0, *values, 0x7FFF) for values in corners]
    return title.ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


class Formats(CommandTest):
    def test_obj_as_exporters_write_it(self):
        lines = obj().splitlines(keepends=True)
        for name, text in {
            "plain": obj(),
            "CRLF and a byte-order mark": "\ufeff" + obj().replace("\n", "\r\n"),
            "textures and normals": obj(corner=lambda i: f"{i + 1}/9/9"),
            "negative": obj(corner=lambda i: f"{i - 8}//-1") + "v 9 9 9\n",
            "colours": obj([(*vertex, 0.5, 0.5, 0.5) for vertex in CUBE_VERTICES]),
            "continued lines": obj(corner=lambda i: f"\\\n{i + 1}"),
            "faces first": "".join(lines[8:] + lines[:8]),
            "groups": obj().replace("f 5", "g top # 5\nusemtl \ns 1\nl 1 2\nvt 0 0\nf 5"),
            "a path that ends in a backslash": "mtllib C:\\parts\\\n" + obj(),
        }.items():
            with self.subTest(name):
                self.assert_is_cube(text, "m.OBJ")

    def test_off_as_exporters_write_it(self):
        for start in ["OFF\n", "OFF", "OFF ", "COFF\n# note\n\n", "# note\nOFF\n", ""]:
            for end in ["", " 0.5 0.5 0.5 1", " # note"]:
                with self.subTest(start=start, end=end):
                    self.assert_is_cube(off(start=start, end=end), "m.off")

    def test_stl_as_exporters_write_it(self):
        for name, content in {
            "text": text_stl(),
            "upper case": text_stl().upper(),
            "two solids": text_stl(faces=CUBE_FACES[:2]) + text_stl(faces=CUBE_FACES[2:]),
            "binary": binary_stl(),
            "binary that starts like text": binary_stl(b"solid part\nfacet"),
            "binary that starts like PLY": binary_stl(b"plywood"),
            "binary with a last line feed": binary_stl(b"solid") + b"\n",
        }.items():
            with self.subTest(name):
                self.assert_is_cube(content, "m.STL")
                self.assertTrue(self.info("m.STL")["closed"])

    def test_the_format_of_a_pipe_is_found_by_its_content(self):
        for content in ["# note\n" + obj(), off(), text_stl(), binary_stl().decode("latin-1")]:
            result = self.run_boxwood("info", "-", text=content, encoding="latin-1")
            self.assertRegex(result.stdout, "triangles +12")

    def test_text_keeps_survey_coordinates(self):
        vertices = moved_cube(0.125, (500000, 5000000, 100))
        ray = (500000.03125, 5000000.0625, 110, 0, 0, -1)
        for name, encode in {"m.obj": obj, "m.off": off, "m.stl": text_stl}.items():
            hits = self.query("raycast", self.write(name, encode(vertices)), [ray])
            self.assertEqual(hits, [(9.875, 3, 0.25, 0.25)])

    def test_a_concave_polygon_is_one_face(self):
        rays = [(x, y, 1, 0, 0, -1) for x, y in [(1.25, 1.25), (1.5, 0.5), (0.5, 1.5)]]
        for name, encode in {"m.obj": obj, "m.off": off}.items():
            hits = self.query("raycast", self.write(name, encode(CONCAVE, [range(6)])), rays)
            self.assertEqual([hit[1] for hit in hits], [-1, 0, 0])


class Faults(CommandTest):
    def test_a_file_cut_anywhere_is_refused(self):
        self.assert_cuts_are_refused("m.off", off(), range(3, len(off()) - 1, 5))
        self.assert_cuts_are_refused("m.stl", text_stl(), range(3, len(text_stl()) - 9, 23))
        self.assert_cuts_are_refused("m.stl", binary_stl(b"solid"), range(3, 684, 17))

    def test_faults_name_the_file_and_cause(self):
        claim = binary_stl().replace(b"\x0c\0\0\0", b"\xff\xff\xff\xff", 1)
        for name, content, message in [
            ("m.obj", obj() + "f 1 2 9\n", "line 21: a face uses vertex 9, but the file has 8"),
            ("m.obj", obj() + "f 0 1 2\n", "line 21: a face uses vertex 0, but"),
            ("m.obj", obj() + "f 1 2 -9\n", "line 21: a face uses vertex -9, but"),
            ("m.obj", obj() + "f 1 2", "line 21: the file is cut short"),
            ("m.obj", "v 1,5 2 3\n" + obj(), 'line 1: "1,5" is not a number'),
            ("m.obj", "v 1 2\n" + obj(), "line 1: a number is missing"),
            ("m.obj", "v1 2 3\n" + obj(), 'line 1: "v1" is not a keyword'),
            ("m.obj", obj() + "surf 0 1 0 1 1 2\n", "line 21: this is a free-form surface"),
            ("m.obj", obj(faces=[]), "this is a point cloud"),
            ("m.obj", "Not found\n", "this OBJ file has no vertices"),
            ("m.off", off(faces=[(0, 1, 8)]), "line 11: a face uses vertex 8, but"),
            ("m.off", off() + "3 0 1 2\n", "line 23: the file holds more than its header"),
            ("m.off", "OFF\n4000000000 1 0\n0 0 0\n", "line 2: the file is cut short"),
            ("m.off", off(start="4OFF\n"), "line 1: only OFF as text and in three dimensions"),
            ("m.stl", claim, "the file is cut short, or is not STL"),
            ("m.stl", binary_stl() * 2, "the file holds more than its header declares"),
            ("m.stl", text_stl(faces=[(0, 1)]), "line 6: this facet has fewer than 3 vertices"),
            ("m.stl", "<html>\n</html>\n", 'line 1: "<html>" is not a keyword'),
            ("m.step", "ISO-10303-21;\n", "STEP holds surfaces, not triangles"),
        ]:
            with self.subTest(message):
                self.assert_fails(["info", self.write(name, content)], f"{name}: {message}")

    def test_damage_gives_a_result_or_one_message(self):
        generator = random.Random(3)
        for name, original in {
            "m.obj": obj().encode(),
            "m.off": off().encode(),
            "m.stl": binary_stl(),
            "m.ply": ply(CUBE_VERTICES, CUBE_FACES, "binary_little_endian", "float"),
            "m.npy": npy([0.5] * 12, (4, 3)),
        }.items():
            for _ in range(40):
                content = bytearray(original)
                content[generator.randrange(len(content))] = generator.choice(b"\0\xff\n -9e")
                arguments = ["distance", "cube.ply", self.write(name, bytes(content))]
                result = self.run_boxwood(*arguments, status=None)
                self.assertIn(result.returncode, [0, 1], content)
                if result.returncode:
                    self.assertRegex(result.stderr, rf"^boxwood: {name}: .+\n$")
