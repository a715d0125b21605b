"""`boxwood-mpi` writes what `boxwood` does."""

import array
import math
import os
import random
import re
import subprocess
from pathlib import Path

from support import CUBE_FACES, CUBE_VERTICES, CommandTest, npy, ply, ply_elements, table

MPIEXEC = os.environ["MPIEXEC"]
PROGRAM = Path(os.environ["BOXWOOD_MPI"]).resolve()
LITTLE, BIG = "binary_little_endian", "binary_big_endian"
SURVEY = (500000.25, 5000000.5, 100)
XYZ = ["double x", "double y", "double z"]
CURVE = ("--placement", "curve")


def grid(place, side=24):
    """The vertices at place(u, v), and the quads between them."""
    vertices = [place(i / side, j / side) for i in range(side + 1) for j in range(side + 1)]
    firsts = [i * (side + 1) + j for i in range(side) for j in range(side)]
    return vertices, [(a, a + side + 1, a + side + 2, a + 1) for a in firsts]


def hill(u, v):
    return (2 * u - 1, 2 * v - 1, math.sin(5 * u) * math.cos(4 * v) / 8)


def ring(u, v):
    around, across = math.tau * (u % 1), math.tau * (v % 1)
    reach = 0.7 + 0.3 * math.cos(across)
    return (reach * math.cos(around), reach * math.sin(around), 0.3 * math.sin(across))


def halves(quads):
    return [face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))]


def moved(rows, offset):
    return [(*(x + by for x, by in zip(row, offset, strict=False)), *row[3:]) for row in rows]


def scattered(count, width):
    draw = random.Random(width)
    rows = [[draw.uniform(-1, 1) for _ in range(width)] for _ in range(count)]
    rows[7][1] = math.nan
    return rows


def as_npy(rows, fortran=False):
    values = [x for line in (zip(*rows, strict=True) if fortran else rows) for x in line]
    return npy(values, (len(rows), len(rows[0])), fortran=fortran)


class Program(CommandTest):
    def launch(self, ranks, *command, text=b""):
        return subprocess.run(
            [MPIEXEC, "-n", str(ranks), *command],
            cwd=self.folder,
            input=text,
            capture_output=True,
            timeout=300,
            check=False,
        )

    def assert_same(self, ranks, *arguments, placement=CURVE, text="", status=0):
        """Compares both streams, and the file of -o."""
        with self.subTest(ranks=ranks, arguments=arguments):
            alone = self.run_boxwood(*arguments, text=text, status=status)
            name = arguments[-1] if "-o" in arguments else None
            expected = self.read(name) if name and not status else None
            if expected:
                (self.folder / name).unlink()
            shared = self.launch(ranks, PROGRAM, *arguments, *placement, text=text.encode())
            self.assertEqual(shared.returncode, status, shared.stderr)
            if status:
                self.assertIn(alone.stderr.strip(), shared.stderr.decode())
                self.assertEqual(list(self.folder.glob(f"{name}*")), [])
            else:
                self.assertEqual(shared.stderr.decode(), alone.stderr)
                self.assertEqual(shared.stdout.decode(), alone.stdout)
                self.assertEqual(self.read(name) if name else None, expected)
            return alone.stderr

    def test_a_closed_mesh_at_survey_coordinates(self):
        vertices, quads = grid(ring)
        mesh = self.write("m.ply", ply(moved(vertices, SURVEY), halves(quads), LITTLE))
        points = self.write("p.npy", as_npy(moved(scattered(500, 3) + vertices, SURVEY)))
        rays = self.write("r.npy", as_npy(moved(scattered(500, 6), SURVEY), fortran=True))
        for ranks in (1, 2, 3, 4):
            self.assert_same(ranks, "distance", mesh, points, "--signed", "-o", "out.npy")
        self.assert_same(3, "distance", mesh, mesh, "--signed", placement=())
        self.assert_same(4, "raycast", mesh, rays)
        self.assert_same(2, "raycast", mesh, rays, "--quality", "high", "-o", "hits.ply")

    def test_open_meshes_get_the_same_kind_of_sign(self):
        points = self.write("p.ply", ply(scattered(500, 3), [], BIG))
        vertices, quads = grid(hill)
        quads[100] = quads[100][::-1]
        sheet = self.write("sheet.ply", ply(vertices, quads, BIG, "float", "int uint"))
        self.assertIn("disagree", self.assert_same(3, "distance", sheet, points, "--signed"))
        vertices, quads = grid(ring)
        holed = self.write("holed.ply", ply(vertices, halves(quads)[9:], LITTLE, "float"))
        options = ("--max-distance", "0.2", "--transform", "1 0 0 0  0 0 1 0  0 1 0 0.1")
        said = self.assert_same(4, "distance", holed, points, "--signed", *options, "-o", "d.ply")
        self.assertIn("no sheet", said)

    def test_faces_of_any_length_among_other_elements(self):
        vertices, quads = grid(hill, 6)
        # The lengths average that of the first, so the file's size does not give them away.
        faces = [quads[0], *halves(quads[1:9]), (0, 1), *[(*q, q[0] + 2) for q in quads[9:27]]]
        face = ["list uchar int vertex_indices", "list uchar float texture"]
        elements = [
            ("camera", ["float view"], [[1.0]]),
            ("face", face, [[corners, [0.5]] for corners in faces]),
            ("note", ["list uchar uchar text"], [[[1, 2]], [[3]]]),
            ("vertex", [*XYZ, "list uchar int tags"], [[*v, [1] * (v[0] > 0)] for v in vertices]),
            ("edge", ["int a"], [[1]]),
        ]
        rays = self.write("r.csv", table(scattered(300, 6)))
        self.assert_same(4, "raycast", self.write("m.ply", ply_elements(elements, LITTLE)), rays)
        few = self.write("few.ply", ply(CUBE_VERTICES, CUBE_FACES[:2], LITTLE))
        self.assert_same(4, "raycast", few, rays)

    def test_other_formats_and_standard_input(self):
        vertices, quads = grid(ring, 8)
        lines = [f"v {x} {y} {z}" for x, y, z in vertices]
        lines += ["f " + " ".join(str(k + 1) for k in quad) for quad in quads]
        mesh = self.write("m.obj", "\n".join(lines) + "\n")
        points = table(scattered(100, 3))
        self.run_boxwood("build", mesh, "-o", "m.bxw")
        self.assert_same(2, "distance", "m.bxw", "-", "--sign", "side", text=points)
        self.assert_same(3, "distance", "-", self.write("p.csv", points), text="\n".join(lines))
        self.assert_same(2, "distance", "cube.ply", self.write("none.npy", npy([], (0, 3))))

    def test_labels_in_any_order(self):
        # A tetrahedron whose faces have the labels 7, 4000000000, 7 and 2.
        saved = str(Path(__file__).parents[1] / "data" / "labelled.bxw")
        self.assert_same(3, "distance", saved, self.write("p.csv", table(scattered(100, 3))))
        self.assertEqual(self.info(saved)["faces"], 4000000001)

    def test_a_fault_ends_all_ranks_and_leaves_no_output(self):
        points = self.write("p.npy", as_npy(scattered(100, 3)))
        stray = self.write("stray.ply", ply(CUBE_VERTICES, [*CUBE_FACES, (0, 1, 8)], LITTLE))
        cut = self.write("cut.ply", ply(CUBE_VERTICES, CUBE_FACES, LITTLE)[:-5])
        longer = self.write("longer.npy", self.read(points) + b"more")
        for files in ((stray, points), (cut, points), ("no.obj", points), ("cube.ply", longer)):
            self.assert_same(3, "distance", *files, "-o", "out.csv", status=1)
        self.assert_same(2, "raycast", "cube.ply", points, "-o", "no/out.csv", status=1)
        wrong = self.launch(2, PROGRAM, "sdf", "cube.ply")
        self.assertEqual(wrong.returncode, 2)
        self.assertIn(b"Usage: boxwood-mpi", wrong.stderr)

    def test_each_rank_reads_its_part_of_large_files(self):
        count, rows = 600_000, 600_000
        draw = random.Random(0)
        numbers = array.array("d", (draw.random() for _ in range(3 * 997))).tobytes()
        block = (numbers * (1 + count // 997))[: 24 * count]
        faces = [(k, k + 1, count - 1 - k) for k in range(0, 2000, 100)]
        header, body = ply([], faces, LITTLE).split(b"end_header\n")
        header = header.replace(b"vertex 0", b"vertex %d" % count) + b"end_header\n"
        files = self.write("m.ply", header + block + body), "p.npy"
        self.write("p.npy", npy([], (rows, 3)) + block)
        self.run_boxwood("distance", *files, "-o", "alone.npy")
        counted = ("sh", "-c", '"$@" && cat /proc/$$/io', "sh", PROGRAM)
        done = self.launch(4, *counted, "distance", *files, *CURVE, "-o", "shared.npy")
        self.assertEqual(self.read("shared.npy"), self.read("alone.npy"))
        read = [int(number) for number in re.findall(rb"rchar: (\d+)", done.stdout)]
        self.assertEqual(len(read), 4)
        self.assertLess(max(read), 0.5 * 2 * len(block))
