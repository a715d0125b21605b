"""Signs, limits, transforms and summaries of `distance`; and `sdf`."""

import itertools
import json
import math
import random
import struct

from support import (
    CUBE_FACES,
    CUBE_VERTICES,
    CommandTest,
    decode_npy,
    decode_ply,
    moved_cube,
    ply,
    table,
)

SHEET = ply([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)], [(0, 1, 2, 3)])
CENTRE_AND_ABOVE = [(0.5, 0.5, 0.5), (0.5, 0.5, 3)]


def cube_distance(point):
    gaps = [abs(value - 0.5) - 0.5 for value in point]
    return math.hypot(*(max(gap, 0) for gap in gaps)) + min(max(gaps), 0)


class Distance(CommandTest):
    def measure(self, mesh, points, *options):
        """The distances, and standard error."""
        result = self.run_boxwood("distance", mesh, "-", *options, text=table(points))
        return [float(line.split(",")[0]) for line in result.stdout.split()[1:]], result.stderr

    def test_a_solid_is_signed_by_winding_whatever_its_defects(self):
        for name, faces in {
            "closed": CUBE_FACES,
            "inside out": [face[::-1] for face in CUBE_FACES],
            "open below": CUBE_FACES[2:],
        }.items():
            with self.subTest(name):
                mesh = self.write("m.ply", ply(CUBE_VERTICES, faces))
                distances, notes = self.measure(mesh, CENTRE_AND_ABOVE, "--signed")
                self.assertEqual(distances, [-0.5, 2])
                self.assertIn("sign by winding (negative inside)", notes)

    def test_a_sheet_is_signed_by_side_unless_asked(self):
        mesh, points = self.write("m.ply", SHEET), [(1, 1, 3), (1, 1, -3)]
        distances, notes = self.measure(mesh, points, "--signed")
        self.assertEqual(distances, [3, -3])
        self.assertIn("sign by side (negative behind the surface), as the mesh is a sheet", notes)
        self.assertEqual(self.measure(mesh, points, "--sign=winding")[0], [3, 3])
        self.assertEqual(self.measure(mesh, points)[0], [3, 3])

    def test_a_solid_on_a_floor_is_no_sheet(self):
        floor = [(-2, -2, 0), (3, -2, 0), (3, 3, 0), (-2, 3, 0)]
        for faces in ([(8, 9, 10, 11), *CUBE_FACES], [*CUBE_FACES, (8, 9, 10, 11)]):
            mesh = self.write("m.ply", ply([*CUBE_VERTICES, *floor], faces))
            self.assertEqual(self.measure(mesh, [(0.5, 0.375, 0.125)], "--signed")[0], [-0.125])

    def test_a_float32_file_far_from_the_origin_keeps_the_points_precision(self):
        corners = [(500000 + 8 * x, 5000000 + 8 * y, 8 * z) for x, y, z in CUBE_VERTICES]
        rows = [[0, 0, 0, *(x for k in face for x in corners[k]), 0] for face in CUBE_FACES]
        facets = b"".join(struct.pack("<12fH", *row) for row in rows)
        mesh = self.write("m.stl", bytes(80) + struct.pack("<I", len(rows)) + facets)
        points = [(500004, 4999999.875, 4), (500004, 5000000.125, 4)]
        self.assertEqual(self.measure(mesh, points, "--signed")[0], [0.125, -0.125])

    def test_signs_far_from_the_origin(self):
        offset = (500000, 5000000, 100)
        points = [[o + x / 8 for o, x in zip(offset, p, strict=True)] for p in CENTRE_AND_ABOVE]
        for faces in [CUBE_FACES, CUBE_FACES[2:], CUBE_FACES[2:4]]:
            mesh = self.write("m.ply", ply(moved_cube(0.125, offset), faces))
            self.assertEqual(self.measure(mesh, points, "--signed")[0], [-0.0625, 0.25])

    def test_the_summary_matches_the_distances(self):
        generator = random.Random(1)
        points = [[generator.uniform(-0.3, 1.3) for _ in range(3)] for _ in range(1000)]
        distances, notes = self.measure("cube.ply", [*points, (math.nan, 0, 0)], "--signed")
        expected = list(map(cube_distance, points))
        for found, wanted in zip(distances, expected, strict=False):
            self.assertAlmostEqual(found, wanted, delta=1e-6)
        summary = {key: float(x) for key, x in map(str.split, notes.splitlines()[1:])}
        sizes = sorted(map(abs, expected))
        for key, wanted in {
            "points": 1001,
            "invalid": 1,
            "mean": sum(expected) / 1000,
            "rms": math.sqrt(sum(x * x for x in expected) / 1000),
            "lowest": min(expected),
            "highest": max(expected),
            "maximum": sizes[-1],
        }.items():
            self.assertAlmostEqual(summary[key], wanted, delta=1e-6, msg=key)
        for percent in [50, 90, 95, 99]:
            ratio = summary[f"percentile_{percent}"] / sizes[10 * percent - 1]
            self.assertAlmostEqual(ratio, 1, delta=0.0015)

    def test_points_beyond_the_limit_are_counted_apart(self):
        distances, notes = self.measure("cube.ply", CENTRE_AND_ABOVE, "--max-distance=1")
        self.assertEqual(distances, [0.5, math.inf])
        self.assertRegex(notes, r"(?s)beyond_limit +1\n.*maximum +0.5\n")

    def test_a_transform_moves_the_points(self):
        rows = [(0, 0, 1, 0), (0, 1, 0, 0), (-1, 0, 0, 10), (0, 0, 0, 1)]
        for matrix in [
            str(rows),
            " ".join(str(value) for row in rows[:3] for value in row),
            self.write("pose.txt", "# pose\n" + table(rows).replace(",", " ")),
        ]:
            found = self.query("distance", "cube.ply", [(7, 0.5, 0.25)], "--transform", matrix)
            self.assertEqual(found, [(2, 3, 0.25, 0.5, 1)])
        for matrix, message in [
            (str(list(zip(*rows, strict=True))), "transpose the matrix"),
            ("1 0 0 0 1 0 0 0 1", "expected 12 or 16 numbers, but found 9"),
            ("0 " * 12, "the matrix is singular"),
            (self.write("short.txt", table(rows[:2])), "expected 3 or 4 rows"),
            ("absent.txt", "absent.txt: No such file"),
        ]:
            self.assert_fails(["distance", "cube.ply", "-", "--transform", matrix], message)

    def test_ply_has_the_points_in_colour(self):
        points = [(0.5, 0.5, 0.5), (0.5, 0.5, 1), (0.5, 0.5, 1.5), (0.5, 0.5, 9)] * 3000
        self.measure("cube.ply", points, "--signed", "--max-distance=0.5", "-o", "out.ply")
        rows = decode_ply(self.read("out.ply"))
        self.assertTrue([(row["x"], row["y"], row["z"]) for row in rows] == points)
        self.assertTrue(rows == rows[:4] * 3000)
        inside, on, outside, beyond = rows[:4]
        self.assertEqual([row["deviation"] for row in rows[:4]], [-0.5, 0, 0.5, math.inf])
        self.assertGreater(inside["blue"], 2 * inside["red"])
        self.assertGreater(outside["red"], 2 * outside["blue"])
        self.assertEqual([on["green"], beyond["green"]], [255, 128])


class Grids(CommandTest):
    def make_grid(self, mesh, *options):
        self.run_boxwood("sdf", mesh, "-o", "grid.npy", *options)
        shape, values = decode_npy(self.read("grid.npy"))
        placement = json.loads(self.read("grid.npy.json"))
        self.assertEqual((list(shape), len(values)), (placement["shape"], math.prod(shape)))
        return placement, values

    def test_cells_lie_where_the_placement_says(self):
        for offset, (option, adjust) in itertools.product(
            [(0, 0, 0), (500000, 5000000, 100)],
            [
                ("--sign=auto", lambda x: x),
                ("--unsigned", abs),
                ("--band=0.1", lambda x: max(-0.1, min(0.1, x))),
            ],
        ):
            with self.subTest(offset=offset, option=option):
                mesh = self.write("m.ply", ply(moved_cube(1, offset), CUBE_FACES))
                grid, values = self.make_grid(mesh, "--resolution=12", "--padding=0.25", option)
                self.assertEqual((grid["shape"], grid["spacing"]), ([12] * 3, 0.125))
                origin = [x - shift for x, shift in zip(grid["origin"], offset, strict=True)]
                for cell, value in zip(itertools.product(range(12), repeat=3), values, strict=True):
                    point = [x + i * 0.125 for x, i in zip(origin, cell, strict=True)]
                    self.assertAlmostEqual(value, adjust(cube_distance(point)), delta=1e-6)

    def test_a_grid_of_several_slabs_over_a_sheet(self):
        sheet = ply([(0, 0, 0), (4, 0, 0), (4, 1, 0), (0, 1, 0)], [(0, 1, 2, 3)])
        options = ["--resolution=1100", "--padding=0.007", "--band=1"]
        grid, values = self.make_grid(self.write("m.ply", sheet), *options)
        self.assertEqual(grid["sign"], "side")
        self.assertGreater(len(values), 2**22)
        _, height, depth = grid["shape"]
        for i, k in itertools.product(range(1100), [0, depth - 1]):
            x, z = (grid["origin"][axis] + n * grid["spacing"] for axis, n in [(0, i), (2, k)])
            expected = math.copysign(math.hypot(max(-x, x - 4, 0), z), z)
            found = values[(i * height + height // 2) * depth + k]
            self.assertAlmostEqual(found, expected, delta=1e-6)

    def test_a_failure_leaves_no_file(self):
        mesh = self.write("m.ply", ply([], []))
        self.assert_fails(["sdf", mesh, "-o", "grid.npy"], "the mesh is empty")
        self.assertEqual(list(self.folder.glob("grid*")), [])
