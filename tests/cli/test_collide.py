"""`collide`."""

import json

from support import CUBE_FACES, CUBE_VERTICES, CommandTest, decode_npy, moved_cube, ply

# Two walls of one face each, which cross in a line that meets all four triangles.
FLOOR = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)]
WALL = [(0.5, 1, -1), (1.5, 1, -1), (1.5, 1, 1), (0.5, 1, 1)]


class Collide(CommandTest):
    def summary(self, *arguments):
        return json.loads(self.run_boxwood("collide", *arguments, "--json").stdout)

    def test_neighbours_do_not_intersect(self):
        corners = [CUBE_VERTICES[i] for face in CUBE_FACES for i in face]
        unwelded = self.write("m.ply", ply(corners, [range(i, i + 3) for i in range(0, 36, 3)]))
        for mesh in ["cube.ply", unwelded]:
            self.assertEqual(self.run_boxwood("collide", mesh).stdout, "face_a,face_b\n")

    def test_each_pair_of_polygons_is_listed_once(self):
        both = self.write("m.ply", ply(FLOOR + WALL, [(0, 1, 2, 3), (4, 5, 6, 7)]))
        result = self.run_boxwood("collide", both)
        self.assertEqual(result.stdout, "face_a,face_b\n0,1\n")
        self.assertRegex(result.stderr, r"^pairs +1\n$")
        floor = self.write("a.ply", ply(FLOOR, [(), (), (0, 1, 2, 3)]))
        wall = self.write("b.ply", ply(WALL, [(0, 1, 2, 3)]))
        self.run_boxwood("collide", floor, wall, "-o", "pairs.npy")
        self.assertEqual(decode_npy(self.read("pairs.npy")), ((1, 2), [2, 0]))
        self.assertEqual(self.summary(floor, wall)["distance"], 0)

    def test_the_gap_between_meshes_far_from_the_origin(self):
        mesh = self.write("m.ply", ply(moved_cube(1, (500000.1, 5000000.1, 0)), CUBE_FACES))
        found = self.summary(mesh, mesh, "--transform", "1 0 0 4 0 1 0 5 0 0 1 13")
        self.assertEqual((found["pairs"], found["solids_overlap"]), (0, False))
        self.assertAlmostEqual(found["distance"], 13, delta=1e-8)
        expected = [500001.1, 5000001.1, 1, 500004.1, 5000005.1, 13]
        for value, wanted in zip(found["point_a"] + found["point_b"], expected, strict=True):
            self.assertAlmostEqual(value, wanted, delta=1e-8)
        self.assertIn(7, CUBE_FACES[found["faces"][0]])
        self.assertIn(0, CUBE_FACES[found["faces"][1]])

    def test_a_solid_wholly_inside_another(self):
        inner = self.write("m.ply", ply(moved_cube(0.5, [0.25] * 3), CUBE_FACES))
        found = self.summary("cube.ply", inner)
        self.assertEqual([found[key] for key in ["pairs", "distance"]], [0, 0.25])
        self.assertTrue(found["solids_overlap"])

    def test_an_empty_mesh_is_nowhere(self):
        found = self.summary("cube.ply", self.write("m.ply", ply([], [])))
        self.assertEqual([found[key] for key in ["pairs", "distance", "faces"]], [0, None, None])
