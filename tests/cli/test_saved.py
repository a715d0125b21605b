"""`build`, and saved trees in place of meshes."""

from pathlib import Path

from support import CUBE_FACES, CUBE_VERTICES, CommandTest, moved_cube, ply

OFFSET = (500000.1, 5000000.1, 100)


class SavedTrees(CommandTest):
    def test_every_command_gives_the_results_of_the_mesh(self):
        self.write("rays.csv", "500000.35,5000000.7,103,0,0,-1\n0.25,0.6,3,0,0,-1\n")
        meshes = {
            "--quality=high": ply(moved_cube(1, OFFSET), CUBE_FACES),
            "--layout=compact": ply(CUBE_VERTICES, CUBE_FACES, "binary_little_endian", "float"),
        }
        shift = "1,0,0,0.5,0,1,0,0.25,0,0,1,0.125"
        for option, content in meshes.items():
            self.run_boxwood("build", self.write("m.ply", content), "-o", "m.bxw", option)
            for command in [
                "raycast {0} rays.csv",
                "raycast {0} rays.csv --layout=binary",
                "distance {0} rays.csv --signed",
                "sdf {0} --resolution=4 -o -",
                "collide {0} {0}",
                "collide {0} {0} --transform " + shift,
                "info {0} --export=order " + option,
            ]:
                with self.subTest(option=option, command=command):
                    plain, saved = (
                        self.run_boxwood(*command.format(name).split(), encoding="latin-1").stdout
                        for name in ["m.ply", "m.bxw"]
                    )
                    self.assertEqual(saved, plain)

    def test_the_saved_tree_is_used_unless_options_ask_for_another(self):
        self.run_boxwood("build", "cube.ply", "-o", "tree", "--builder=sah", "--layout=wide4")
        saved, built = self.info("tree"), self.info("tree", "--layout=binary")
        keys = ["builder", "layout", "triangles", "vertices", "vertex_type", "closed"]
        self.assertEqual([saved[key] for key in keys], ["sah", "wide4", 12, 8, "float64", True])
        self.assertEqual(("load_ms" in saved, "build_ms" in saved), (True, False))
        self.assertEqual((built["layout"], "build_ms" in built), ("binary", True))
        self.assertEqual(self.info("tree", "--compare")["triangles"], 12)

    def test_a_large_tree_goes_through_pipes(self):
        vertices = [(i, i % 2, 0) for i in range(30_002)]
        mesh = self.write("m.ply", ply(vertices, [(i, i + 1, i + 2) for i in range(30_000)]))
        self.run_boxwood("build", mesh, "-o", "m.bxw")
        with (self.folder / "piped.bxw").open("wb") as file:
            self.run_boxwood("build", mesh, "-o", "-", stdout=file)
        self.assertTrue(self.read("piped.bxw") == self.read("m.bxw"))
        rays = self.write("rays.csv", "30000,0.5,2,0,0,-1\n")
        text = self.read("m.bxw").decode("latin-1")
        result = self.run_boxwood("raycast", "-", rays, text=text, encoding="latin-1")
        self.assertIn("\n2,29999,", result.stdout)

    def test_polygons_keep_their_numbers(self):
        mesh = self.write("m.ply", ply(CUBE_VERTICES, [(0, 2, 3, 1), (4, 5, 7), (0, 1, 5, 4)]))
        points = self.write("p.csv", "0.1,0.2,-1\n0.9,0.8,-1\n0.9,0.5,3\n0.2,-1,0.6\n")
        self.assertEqual(self.run_boxwood("build", mesh, "-o", "m.bxw").stderr, "")
        expected = self.run_boxwood("distance", mesh, points).stdout
        self.assertEqual([row.split(",")[1] for row in expected.split()[1:]], list("0012"))
        for options in ([], ["--quality", "low"]):
            found = self.run_boxwood("distance", "m.bxw", points, *options).stdout
            self.assertEqual(found, expected)

    def test_faults_name_the_file_and_cause(self):
        self.run_boxwood("build", "cube.ply", "-o", "m.bxw")
        content = self.read("m.bxw")
        self.assert_fails(["distance", "cube.ply", "m.bxw"], "m.bxw: this is a saved tree, not a")
        self.assert_cuts_are_refused("cut.bxw", content, range(16, len(content), 52))
        self.write("m.bxw", content[:200] + bytes([content[200] ^ 1]) + content[201:])
        self.assert_fails(["info", "m.bxw"], "m.bxw: the saved tree is damaged")
        scene = Path(__file__).parents[1] / "data" / "version1.bxw"
        self.assert_fails(["info", scene], "this tree is not one mesh of triangles")
        with Path("/dev/full").open("w") as full:
            self.assert_fails(["build", "cube.ply", "-o", "-"], "No space left", stdout=full)
