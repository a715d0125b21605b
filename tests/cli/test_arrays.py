"""Queries and results as NPY and PLY, and progress."""

import math
import os
import pty
import subprocess

from support import (
    BOXWOOD,
    ENCODINGS,
    CommandTest,
    decode_npy,
    decode_ply,
    npy,
    ply,
    ply_elements,
)

POINTS = [(0, 0, 3), (1, 5, 1), (7, 0, 0), (0, 1, 9)]
FLAT = [value for point in POINTS for value in point]
DISTANCES = [2, 4, 6, 8]
RAYS = [(5, 5, 5, 0, 0, 1), (0.25, 0.5, 3, 0, 0, -2)]
LONG = 300_000  # more rows than a chunk


class Input(CommandTest):
    def distances(self, name, content):
        self.run_boxwood("distance", "cube.ply", self.write(name, content), "-o", "out.npy")
        return decode_npy(self.read("out.npy"))[1][::5]

    def test_every_type_order_and_shape_of_npy(self):
        files = {kind: npy(FLAT, (4, 3), kind) for kind in ["<f4", ">f8", "|u1", ">i2", "<i8"]}
        files["version 2"] = npy(FLAT, (4, 3), version=2)
        files["image"] = npy(FLAT, (2, 2, 3))
        files["more columns"] = npy([x for point in POINTS for x in (*point, 9)], (4, 4))
        files["Fortran"] = npy(FLAT[0::3] + FLAT[1::3] + FLAT[2::3], (4, 3), "<f4", fortran=True)
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.distances("p.npy", content), DISTANCES)
        self.assertEqual(self.distances("p.npy", npy(POINTS[0], (3,))), [2])
        self.assertEqual(self.distances("p.npy", npy([], (0, 3))), [])

    def test_long_files_stay_in_order(self):
        xs = [-1 - i for i in range(LONG)]
        rows = npy([value for x in xs for value in (x, 0, 0)], (LONG, 3), "<i4")
        header = ply([], [], "binary_little_endian", "int").replace(b"x 0", b"x %d" % LONG)
        for content in [
            rows,
            npy(xs + [0] * (2 * LONG), (LONG, 3), fortran=True),
            header + rows[-12 * LONG :],
        ]:
            self.assertTrue(self.distances("points", content) == [-x for x in xs])

    def test_points_of_a_cloud_or_a_mesh(self):
        for encoding in ENCODINGS:
            for faces in [[], [(0, 1, 2)]]:
                self.assertEqual(self.distances("p.ply", ply(POINTS, faces, encoding)), DISTANCES)
        obj = "".join(f"v {x} {y} {z}\nvn 0 0 1\n" for x, y, z in POINTS)
        self.assertEqual(self.distances("p.obj", obj), DISTANCES)
        self.assert_fails(["raycast", "cube.ply", "p.obj"], "p.obj: this is a mesh, not a table")

    def test_rays(self):
        flat = [value for ray in RAYS for value in ray]
        properties = [f"float {name}" for name in ["x", "y", "z", "nx", "ny", "nz"]]
        for content in [
            npy(flat, (2, 6)),
            npy(flat, (2, 2, 3)),
            ply_elements([("vertex", properties, RAYS)], "binary_big_endian"),
        ]:
            result = self.run_boxwood("raycast", "cube.ply", self.write("rays", content))
            self.assertEqual(result.stdout, "t,face,u,v\ninf,-1,0,0\n1,3,0.25,0.25\n")

    def test_faults_name_the_file_and_cause(self):
        good = npy(FLAT, (4, 3))
        for content, message in [
            (npy(FLAT, (3, 4)), "the shape is (3, 4), which may be transposed"),
            (npy(FLAT, (6, 2)), "expected 3 columns, but the array's last axis has 2"),
            (npy(FLAT, (12,)), "expected 3 columns, but the array's last axis has 12"),
            (npy(FLAT, (4, 3), "<f2"), "the type is '<f2', but must be"),
            (good.replace(b"'<f8'", b"[('x'"), "this array has named fields"),
            (good.replace(b"shape", b"shade"), "the NPY header is damaged"),
            (npy(FLAT, (10**15, 3)), "the file is cut short"),
            (npy(FLAT, (2**40, 2**40, 3)), "the file is cut short"),
            (b"\x93NUMPY\2\0\xff\xff\xff\xff{", "the NPY header is damaged"),
            (npy(FLAT, (2, 2, 3), fortran=True), "an array in Fortran order must have two axes"),
            (good + good, "the file holds more than its header declares"),
        ]:
            with self.subTest(message):
                arguments = ["distance", "cube.ply", self.write("p.npy", content)]
                self.assert_fails(arguments, f"p.npy: {message}")
        self.assert_cuts_are_refused("p.npy", good, range(6, len(good), 9), arguments[:2])
        self.assert_fails(["info", self.write("p.npy", good)], "this is an array, not a mesh")


class Output(CommandTest):
    def test_npy_has_the_columns_of_the_text(self):
        self.query("raycast", "cube.ply", RAYS, "-o", "hits.NPY")
        expected = [math.inf, -1, 0, 0, 1, 3, 0.25, 0.25]
        self.assertEqual(decode_npy(self.read("hits.NPY")), ((2, 4), expected))

    def test_ply_has_the_points_that_rays_hit(self):
        self.query("raycast", "cube.ply", RAYS, "-o", "hits.ply")
        expected = {"x": 0.25, "y": 0.5, "z": 1, "t": 1, "face": 3, "ray": 1}
        self.assertEqual(decode_ply(self.read("hits.ply")), [expected])

    def test_rows_stay_in_order_while_chunks_are_read_answered_and_written_at_once(self):
        for count in (4 << 18, 4 * LONG):
            rows = [x for row in range(count) for x in (0, 0, row + 1)]
            points = self.write("p.npy", npy(rows, (count, 3), "<f4"))
            self.run_boxwood("distance", "cube.ply", points, "-o", "out.npy")
            shape, values = decode_npy(self.read("out.npy"))
            self.assertEqual(shape, (count, 5))
            self.assertTrue(values[::5] == list(range(count)))

    def test_a_format_that_cannot_be_written_is_refused(self):
        self.assert_fails(["collide", "cube.ply", "-o", "pairs.ply"], "results are not points")
        (self.folder / "null.npy").symlink_to(os.devnull)
        self.assert_fails(["collide", "cube.ply", "-o", "null.npy"], "needs a regular file")

    def test_progress_shows_only_on_a_terminal(self):
        points = self.write("p.npy", npy([0] * (3 * LONG), (LONG, 3), "|u1"))
        arguments = ["distance", "cube.ply", points, "-o", "out.npy"]
        self.assertTrue(self.run_boxwood(*arguments).stderr.startswith("points"))
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run([BOXWOOD, *arguments], cwd=self.folder, stderr=terminal, check=True)
        shown = b""
        while b"points" not in shown:
            shown += os.read(screen, 1000)
        self.assertRegex(shown, rb"^\r 87%  262144 rows\r +\rpoints")
