"""The PLY reader and the splitting of polygons."""

import itertools
import math
import random

from support import CUBE_FACES, CUBE_VERTICES, ENCODINGS, TYPE_CODES, CommandTest, ply, ply_elements

CUBE = ply(CUBE_VERTICES, CUBE_FACES)


def contains(outline, x, y):
    """The even-odd rule."""
    edges = [(outline[i - 1], end) for i, end in enumerate(outline)]
    crossings = [
        ax + (y - ay) * (bx - ax) / (by - ay)
        for (ax, ay), (bx, by) in edges
        if (ay > y) != (by > y)
    ]
    return sum(crossing > x for crossing in crossings) % 2 == 1


class Formats(CommandTest):
    def test_every_type_in_every_encoding(self):
        for encoding, kind in itertools.product(ENCODINGS, TYPE_CODES):
            with self.subTest(encoding=encoding, kind=kind):
                x = 200 if kind.startswith("u") else -100
                vertices = [(10, 1, 2), (x, 3, 2), (10, 4, 5)]
                mesh = self.write(
                    "m.ply", ply(vertices, [(0, 1, 2)], encoding, kind, f"{kind} {kind}")
                )
                info = self.info(mesh)
                self.assertEqual(
                    info["lower"] + info["upper"], [min(x, 10), 1, 2, max(x, 10), 4, 5]
                )
                is_float32 = kind == "float" and encoding != "ascii"
                self.assertEqual(info["vertex_type"], "float32" if is_float32 else "float64")

    def test_extra_properties_and_elements_in_any_order(self):
        face = ["uchar red", "list ushort uint vertex_index", "list uchar float texcoord"]
        vertex = ["float z", "list uchar short tags", "double x", "uchar red", "int y"]
        elements = [
            ("camera", ["float x"], [[9.5]]),
            ("face", face, [(10, corners, [0.5] * 6) for corners in CUBE_FACES]),
            ("edge", ["list uchar int vertex_indices"], [[(0, 99)]]),
            ("vertex", vertex, [(z, [1] * x, x, 13, y) for x, y, z in CUBE_VERTICES]),
        ]
        for encoding, newline in itertools.product(ENCODINGS, ["\n", "\r\n"]):
            with self.subTest(encoding=encoding, newline=newline):
                self.assert_is_cube(ply_elements(elements, encoding, newline))

    def test_binary_data_may_start_with_a_line_feed(self):
        vertices = [(10, 0, 0), (14, 0, 0), (10, 4, 0)]
        content = ply(vertices, [(0, 1, 2)], "binary_little_endian", "uchar", "ushort uint")
        self.assertIn(b"end_header\n\n", content)
        self.assertEqual(self.info(self.write("m.ply", content))["upper"], [14, 4, 0])

    def test_sized_type_names_and_blank_lines(self):
        content = CUBE.replace(b"double", b"float64").replace(b"uchar int", b"uint8 int32")
        self.assert_is_cube(content.replace(b"\n", b" \n\n"))

    def test_a_text_row_may_end_with_more_colours_than_declared(self):
        content = ply([(0, 0, 0), (4, 0, 0), (0, 4, 0)], [(0, 1, 2)]).rstrip() + b" 9 1 1\n"
        content = content.replace(b"end_header", b"property uchar red\nend_header")
        self.assertEqual(self.info(self.write("m.ply", content))["upper"], [4, 4, 0])

    def test_a_mesh_larger_than_the_read_buffer(self):
        vertices = [(i, i % 2, 0) for i in range(30_002)]
        faces = [(i, i + 1, i + 2) for i in range(30_000)]
        for encoding in ["ascii", "binary_big_endian"]:
            mesh = self.write("m.ply", ply(vertices, faces, encoding))
            [hit] = self.query("raycast", mesh, [(30_000, 0.5, 2, 0, 0, -1)])
            self.assertEqual(hit[:2], (2, 29_999))

    def test_a_mesh_from_standard_input(self):
        self.assertRegex(self.run_boxwood("info", "-", text=CUBE.decode()).stdout, "triangles +12")


class Polygons(CommandTest):
    def test_face_is_the_number_in_the_file(self):
        vertices = [(x, y, 0) for x in range(4) for y in range(2)]
        faces = [(0, 2, 3, 1), (0, 1), (), (2, 4, 5, 3), (4, 6, 7)]
        mesh = self.write("m.ply", ply(vertices, faces))
        points = [(0.25, 0.75, 1), (1.25, 0.75, 1), (1.75, 0.25, 1), (2.75, 0.25, 1)]
        hits = self.query("raycast", mesh, [(*point, 0, 0, -1) for point in points])
        self.assertEqual([hit[1] for hit in hits], [0, 3, 3, 4])
        self.assertEqual([row[1] for row in self.query("distance", mesh, points)], [0, 3, 3, 4])
        info = self.info(mesh)
        self.assertEqual((info["faces"], info["triangles"]), (5, 5))

    def test_concave_polygons_cover_their_inside_and_no_more(self):
        generator = random.Random(1)
        star = [(generator.uniform(0.3, 2), i * math.tau / 40) for i in range(40)]
        outlines = [
            [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)],
            [
                (0, 0),
                (1, 0),
                (2, 0),
                (4, 0),
                (4, 4),
                (3, 4),
                (3, 1),
                (2, 1),
                (1, 1),
                (1, 4),
                (0, 4),
            ],
            # A square with a hole, joined to the outline by a cut.
            [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)],
            # Cuts of no width that bend, and a spike of none.
            [
                *[(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (1, 1), (2, 1), (2, 0), (4, 0), (3, 2)],
                *[(3, 3), (3, 2), (4, 4), (2, 3), (2, 4), (2, 4), (2, 3), (0, 4)],
            ],
            [(2 + r * math.cos(angle), 2 + r * math.sin(angle)) for r, angle in star],
        ]
        probes = [(generator.uniform(0, 4), generator.uniform(0, 4)) for _ in range(300)]
        for outline, axis, winding in itertools.product(outlines, range(3), [1, -1]):
            with self.subTest(outline=outline, axis=axis, winding=winding):
                self.check_outline(outline, axis, winding, probes)

    def check_outline(self, outline, axis, winding, probes):
        """Stacks one copy for each choice of first corner, side by side along the axis."""

        def place(*point):
            return point[axis:] + point[:axis]

        size = len(outline)
        vertices = [place(x, y, copy) for copy in range(size) for x, y in outline[::winding]]
        faces = [[copy * size + (copy + i) % size for i in range(size)] for copy in range(size)]
        cases = list(itertools.product(range(size), probes))
        rays = [place(x, y, copy + 0.5) + place(0, 0, -1) for copy, (x, y) in cases]
        hits = self.query("raycast", self.write("m.ply", ply(vertices, faces)), rays)
        expected = [copy if contains(outline, x, y) else -1 for copy, (x, y) in cases]
        self.assertTrue([hit[1] for hit in hits] == expected)

    def test_a_spiral_of_many_corners_covers_its_inside_and_no_more(self):
        angles = [i / 20 for i in range(50_000)]
        bank = [(1 + angle, angle) for angle in angles]
        outline = [(r + 3, angle) for r, angle in bank] + bank[::-1]

        def place(r, angle, z):
            return r * math.cos(angle), r * math.sin(angle), z

        vertices = [place(r, angle, 0) for r, angle in outline]
        mesh = ply(vertices, [range(len(vertices))], "binary_little_endian", corners="int int")
        cases = [(r + gap, angle) for r, angle in bank[1:-1:997] for gap in [1.5, 4.5]]
        rays = [(*place(r, angle, 1), 0, 0, -1) for r, angle in cases]
        hits = self.query("raycast", self.write("m.ply", mesh), rays)
        self.assertEqual([hit[1] for hit in hits], [0, -1] * (len(rays) // 2))

    def test_a_polygon_that_crosses_itself_still_loads(self):
        generator = random.Random(2)
        vertices = [(generator.random(), generator.random(), 0) for _ in range(200)]
        self.assertEqual(
            self.info(self.write("m.ply", ply(vertices, [range(200)])))["triangles"], 198
        )


class Faults(CommandTest):
    def test_a_file_cut_anywhere_is_refused(self):
        for encoding in ["ascii", "binary_little_endian"]:
            content = ply(CUBE_VERTICES, CUBE_FACES, encoding, "float")
            self.assert_cuts_are_refused("cut.ply", content, range(3, len(content) - 1, 7))

    def test_faults_name_the_file_and_cause(self):
        binary = ply(CUBE_VERTICES, CUBE_FACES, "binary_big_endian", corners="int int64")
        for content, message in [
            (binary.replace(b"face 12", b"face 900000000000"), "the file is cut short: its header"),
            (
                binary.replace(b"vertex 8", b"vertex 4000000000"),
                "the file is cut short: its header",
            ),
            (CUBE.replace(b"vertex 8", b"vertex -8"), 'line 4: "-8" is not a valid count'),
            (CUBE.replace(b"double y", b"real y"), 'line 6: unknown property type "real"'),
            (CUBE.replace(b"double y", b"double w"), "the vertex element needs the properties"),
            (CUBE.replace(b"vertex_indices", b"corners"), "the face element needs a list"),
            (CUBE.replace(b"\n1 0 0\n", b"\n1 0\n"), "line 12: vertex 1 has fewer values"),
            (CUBE.replace(b"\n1 0 0\n", b"\n1 0 0 7\n"), "line 12: vertex 1 has more values"),
            (CUBE.replace(b"\n1 0 0\n", b"\n1,5 0 0\n"), 'line 12: vertex 1 has "1,5", which'),
            (CUBE.replace(b"3 0 3 1", b"-3 0 3 1"), "line 20: face 1 has a list of length -3"),
            (CUBE.replace(b"3 0 3 1", b"3 0 3 8"), "line 20: face 1 uses vertex 8, but"),
            (CUBE.replace(b"3 0 3 1", b"3 0 3 -1"), "line 20: face 1 uses vertex -1, but"),
            (binary[:-8] + (2**32 + 2).to_bytes(8, "big"), "face 11 uses vertex 4294967298"),
            (ply(CUBE_VERTICES, []), "this is a point cloud"),
            (b"", "the file is empty"),
            (b"1,2,3\n", "not a "),
        ]:
            with self.subTest(message):
                self.assert_fails(["info", self.write("m.ply", content)], f"m.ply: {message}")

    def test_undeclared_data_is_refused(self):
        mesh = self.write("m.ply", CUBE.replace(b"face 12", b"face 11"))
        self.assert_fails(["info", mesh], "m.ply: the file holds more than its header declares")
