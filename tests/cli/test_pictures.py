"""`render` and `demo`."""

import struct
import zlib
from pathlib import Path

from support import CUBE_FACES, CommandTest, moved_cube, ply

BLACK = (0, 0, 0)


def predict(method, left, above, corner):
    paeth = min([left, above, corner], key=lambda value: abs(left + above - corner - value))
    return [0, left, above, (left + above) // 2, paeth][method]


def decode_png(data):
    """Rows of (red, green, blue) from an 8-bit RGB file."""
    width, height = struct.unpack_from(">II", data, 16)
    position, packed = 8, b""
    while position < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IDAT":
            packed += data[position + 8 : position + 8 + length]
        position += length + 12
    stream = iter(zlib.decompress(packed))
    rows, above = [], [0] * (3 * width + 3)
    for _ in range(height):
        method, row = next(stream), [0, 0, 0]
        for i in range(3 * width):
            row.append((next(stream) + predict(method, row[i], above[i + 3], above[i])) % 256)
        rows.append([tuple(row[i : i + 3]) for i in range(3, len(row), 3)])
        above = row
    return rows


def colours(rows):
    return [pixel for row in rows for pixel in row]


class Pictures(CommandTest):
    def render(self, mesh, *options):
        self.run_boxwood("render", mesh, "-o", "out.png", "--size=64x48", *options)
        return decode_png(self.read("out.png"))

    def assert_alike(self, first, second, levels):
        first, second = sum(colours(first), ()), sum(colours(second), ())
        difference = sum(abs(value - second[i]) for i, value in enumerate(first))
        self.assertLess(difference / len(first), levels)

    def test_the_camera_frames_the_mesh(self):
        for size, width, height in [("64x48", 64, 48), ("30x90", 30, 90), ("40", 40, 40)]:
            rows = self.render("cube.ply", "--mode=depth", "--size", size)
            self.assertEqual((len(rows[0]), len(rows)), (width, height))
            ys = [y for y in range(height) if set(rows[y]) != {BLACK}]
            xs = [x for x in range(width) if {row[x] for row in rows} != {BLACK}]
            self.assertTrue(0 < xs[0] < xs[-1] < width - 1 and 0 < ys[0] < ys[-1] < height - 1)
            self.assertGreater(max(len(xs) / width, len(ys) / height), 0.8)

    def test_the_up_axis_is_on_top(self):
        for up, colour in [("x", (255, 128, 128)), ("y", (128, 255, 128)), ("-z", (128, 128, 0))]:
            column = [row[32] for row in self.render("cube.ply", "--mode=normals", f"--up={up}")]
            self.assertEqual([pixel for pixel in column if pixel != BLACK][2], colour)

    def test_a_slice_of_a_grid_is_blue_inside_and_red_outside(self):
        self.run_boxwood("sdf", "cube.ply", "-o", "grid.npy", "--resolution=16", "--padding=0.5")
        rows = decode_png(self.read("grid.npy.png"))
        (red, _, blue), corner = rows[256][256], rows[0][0]
        self.assertGreater(blue, 2 * red)
        self.assertGreater(corner[0], 2 * corner[2])

    def test_a_saved_tree_looks_like_its_mesh(self):
        self.run_boxwood("build", "cube.ply", "-o", "cube.bxw")
        self.assertEqual(self.render("cube.bxw"), self.render("cube.ply"))

    def test_near_is_brighter_than_far(self):
        row = [red for red, _, _ in self.render("cube.ply", "--mode=depth")[24] if red]
        self.assertGreater(max(row), row[2] + 40)

    def test_heat_is_brighter_on_the_mesh(self):
        rows = self.render("cube.ply", "--mode=heat")
        self.assertGreater(sum(rows[24][32]), sum(rows[0][0]))

    def test_a_corner_is_occluded_and_a_convex_face_is_not(self):
        front = [row[28] for row in self.render("cube.ply")[18:34]]
        self.assertEqual(len(set(front)), 1)
        # With only its back and bottom, the cube is a wall that faces the same way, on a floor.
        corner = ply(moved_cube(1, (0, 0, 0)), CUBE_FACES[0:2] + CUBE_FACES[4:6])
        wall = [row[36] for row in self.render(self.write("corner.ply", corner))]
        self.assertEqual(wall[10], front[0])
        self.assertLess(min(red for red, _, _ in wall[10:40]), 0.75 * front[0][0])

    def test_scale_offset_and_unused_vertices_change_nothing(self):
        expected = self.render("cube.ply")
        for scale, offset in [(1e-30, 0), (1e30, -1e30), (0.125, 5e9)]:
            vertices = [*moved_cube(scale, [offset] * 3), (1e35, 0, 0)]
            self.assert_alike(
                self.render(self.write("m.ply", ply(vertices, CUBE_FACES))), expected, 0.1
            )

    def test_many_batches_give_the_same_picture(self):
        self.assert_alike(self.render("cube.ply", "--samples=1024"), self.render("cube.ply"), 1)

    def test_an_empty_mesh_is_all_background(self):
        self.assertEqual(len(set(colours(self.render(self.write("m.ply", ply([], [])))))), 1)

    def test_a_full_disk_is_an_error(self):
        with Path("/dev/full").open("w") as full:
            arguments = ["render", "cube.ply", "--size=300", "--samples=4", "-o", "-"]
            self.assert_fails(arguments, "No space left", stdout=full)

    def test_demo_reports_the_device_and_times(self):
        log = self.run_boxwood("demo", "cube.ply", "--size=32", "--device=cpu").stderr
        self.assertRegex(log, r"device +cpu: CPU")
        for line in ["build tree.* 12 triangles", "first hit.* 4096 rays", " 125000 points"]:
            self.assertRegex(log, line)
        self.assertEqual(len(decode_png(self.read("demo.png"))), 32)

    def test_demo_makes_its_own_mesh(self):
        log = self.run_boxwood("demo", "-o", "knot.png", "--size=32", "--mode=normals").stderr
        self.assertIn(" 480000 triangles", log)
        self.assertGreater(len(set(colours(decode_png(self.read("knot.png"))))), 200)
