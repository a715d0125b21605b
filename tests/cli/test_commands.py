"""Answers, options and help."""

import math
import os

from support import CUBE_FACES, CUBE_VERTICES, CommandTest, moved_cube, ply

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


class Answers(CommandTest):
    def test_raycast_prints_hits_and_misses(self):
        rays = "0.25,0.5,3,0,0,-1\n0.25,0.5,3,0,0,-4\n5,5,5,0,0,1\n0,0,3,0,0,0\nnan,0,3,0,0,-1\n"
        result = self.run_boxwood("raycast", "cube.ply", "-", text=rays)
        hits = "t,face,u,v\n2,3,0.25,0.25\n0.5,3,0.25,0.25\n"
        self.assertEqual(result.stdout, hits + "inf,-1,0,0\n" * 3)

    def test_distance_prints_closest_points(self):
        result = self.run_boxwood("distance", "cube.ply", "-", text="0.25,0.5,3\n-3,-4,0\nnan,0,0")
        self.assertEqual(
            result.stdout, "distance,face,x,y,z\n2,3,0.25,0.5,1\n5,0,0,0,0\ninf,-1,nan,nan,nan\n"
        )

    def test_survey_coordinates_need_no_option(self):
        vertices = moved_cube(0.125, (500000, 5000000, 100))
        origin = (500000.03125, 5000000.0625, 110)
        for encoding, real in [("binary_little_endian", "double"), ("ascii", "float")]:
            with self.subTest(encoding):
                mesh = self.write("far.ply", ply(vertices, CUBE_FACES, encoding, real))
                hits = self.query("raycast", mesh, [(*origin, 0, 0, -1)])
                self.assertEqual(hits, [(9.875, 3, 0.25, 0.25)])
                closest = self.query("distance", mesh, [origin])
                self.assertEqual(closest, [(9.875, 3, *origin[:2], 100.125)])

    def test_queries_keep_their_digits_on_a_float32_mesh(self):
        cube = ply(moved_cube(1, (0, 0, 0)), CUBE_FACES, "binary_little_endian", "float")
        [closest] = self.query("distance", self.write("f.ply", cube), [(0.25, 0.5, 3.000000001)])
        self.assertAlmostEqual(closest[0], 2.000000001, places=14)

    def test_tree_options_change_no_answer(self):
        for options in [
            "--quality=low",
            "--quality=high",
            "--builder=lbvh --layout=wide4",
            "--builder=ploc --radius=64",
            "--pairing=on",
            "--quality=high --pairing=off",
            "--builder=sah --bins=2 --layout=binary --leaf-size=16 --cost-limit=0.5",
            "--builder=layered --group-size=3 --fixed-groups",
        ]:
            with self.subTest(options):
                hits = self.query(
                    "raycast", "cube.ply", [(0.25, 0.5, 3, 0, 0, -1)], *options.split()
                )
                self.assertEqual(hits, [(2, 3, 0.25, 0.25)])

    def test_info_describes_the_tree_asked_for(self):
        for layout in ["binary", "wide8"]:
            info = self.info("cube.ply", "--layout", layout, "--device", "cpu")
            self.assertEqual(
                [info[key] for key in ["layout", "device", "vertices", "triangles", "upper"]],
                [layout, "cpu", 8, 12, [1, 1, 1]],
            )
            self.assertGreaterEqual(info["nodes"], info["depth"])
            self.assertGreaterEqual(info["depth"], 1)
            self.assertGreater(info["bytes"], 96)
            self.assertGreater(info["sah_cost"], 1)
        self.assertRegex(self.run_boxwood("info", "cube.ply").stdout, r"(?m)^triangles +12$")

    def test_empty_mesh_with_an_awkward_name_gives_json_and_misses(self):
        mesh = self.write('"\\\t\udcff.ply', ply([], []))
        info = self.info(mesh)
        self.assertEqual((info["triangles"], info["lower"], info["upper"]), (0, None, None))
        self.assertEqual(self.query("raycast", mesh, [(0, 0, 1, 0, 0, -1)]), [(math.inf, -1, 0, 0)])

    def test_info_reports_defects(self):
        keys = ["edges", "open_edges", "zero_area_faces", "closed"]
        for faces, expected in [
            (CUBE_FACES, [18, 0, 0, True]),
            (CUBE_FACES[2:], [17, 4, 0, False]),
        ]:
            info = self.info(self.write("m.ply", ply(CUBE_VERTICES, faces)))
            self.assertEqual([info[key] for key in keys], expected)
        faces = [CUBE_FACES[0][::-1], *CUBE_FACES[1:], (0, 0, 1)]
        info = self.info(self.write("m.ply", ply(CUBE_VERTICES, faces)))
        self.assertGreater(info["flipped_faces"], 0)
        self.assertEqual((info["zero_area_faces"], info["closed"]), (1, False))

    def test_info_counts_triangles_that_are_not_finite(self):
        vertices = [(0, 0, 0), (4, 0, 0), (0, 4, 0), (math.nan, 0, 0)]
        info = self.info(self.write("nan.ply", ply(vertices, [(0, 1, 2), (0, 1, 3)])))
        self.assertEqual((info["inactive_triangles"], info["upper"]), (1, [4, 4, 0]))


class Options(CommandTest):
    def test_auto_uses_the_cpu_when_there_is_no_gpu(self):
        listing = self.run_boxwood("devices", env=NO_GPU).stdout
        self.assertRegex(listing, r"^cpu +CPU.*\ncuda +none: .+\nauto +cpu, ")

    def test_a_named_gpu_that_is_missing_is_an_error(self):
        self.assert_fails(["info", "cube.ply", "--device=cuda"], "cannot use cuda:0: ", env=NO_GPU)
        self.assert_fails(["info", "cube.ply", "--device=cuda:99"], "cannot use cuda:99: ")

    def test_usage_errors_say_what_is_valid(self):
        for arguments, message in [
            ("info cube.ply --layout wide", "choose from auto|binary|wide4|wide8|compact"),
            ("info cube.ply --builder x", "choose from auto|lbvh|ploc|sah|layered"),
            ("info cube.ply --quality best", "choose from low|medium|high"),
            ("info cube.ply --pairing yes", "choose from auto|off|on"),
            ("info cube.ply --radius 0", "1 to 64"),
            ("info cube.ply --bins 2.5", "give a whole number"),
            ("info cube.ply --cost-limit nan", "give a number above 0"),
            ("info cube.ply --cost-limit 1e-60", "give a number above 0"),
            ("info cube.ply --export leaves", "choose from nodes|order"),
            ("info cube.ply --export nodes --json", "--export writes a table"),
            ("info cube.ply --export order --compare", "--export writes a table"),
            ("info cube.ply --device cuda:-1", "choose from auto|cpu|cuda[:N]"),
            ("info cube.ply --samples 4", "--samples"),
            ("info cube.ply --device", "--device"),
            ("render cube.ply", "render needs -o FILE"),
            ("render cube.ply -o a.png --size 10x0", "WIDTHxHEIGHT"),
            ("render cube.ply -o a.png --samples 1e3", "1 to 4096"),
            ("raycast cube.ply", "too few files; usage: boxwood raycast MESH RAYS"),
            ("info cube.ply cube.ply", "too many files"),
            ("sdf cube.ply", "sdf needs -o FILE"),
            ("sdf cube.ply -o a.npy --resolution 0", "give 1 to 4096"),
            ("sdf cube.ply -o a.npy --unsigned --sign side", "--sign or --unsigned, not both"),
            ("distance cube.ply - --max-distance -1", "give a number from 0 up"),
            ("collide cube.ply --transform pose.txt", "there is only one"),
            ("distance - -", "only one file can be standard input"),
            ("rendre", '"rendre" is not a command'),
            ("", "Usage: boxwood COMMAND"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(arguments.split(), message, status=2)

    def test_a_bad_build_option_is_named_before_any_file_is_read(self):
        for options, message in [
            ("--builder=ploc --radius=65", "--radius is 65; it must be from 1 to 64"),
            ("--builder=sah --bins=129", "--bins is 129; it must be from 2 to 128"),
            ("--layout=binary --leaf-size=17", "--leaf-size is 17; it must be from 1 to 16"),
            ("--builder=layered --group-size=9", "--group-size is 9; it must be from 2 to 8"),
            ("--cost-limit=inf", "--cost-limit is inf; it must be finite"),
            ("--builder=lbvh --bins=8", "--bins is for builder sah"),
            ("--layout=compact --pairing=on", "--pairing is for"),
            ("--fixed-groups", "--fixed-groups is for builder layered"),
            ("--builder=sah --layout=compact", "it makes binary, wide4 and wide8"),
        ]:
            with self.subTest(options):
                self.assert_fails(["info", "missing.ply", *options.split()], message, status=2)

    def test_every_command_has_help(self):
        overview = self.run_boxwood("--help").stdout
        for command in [
            "info",
            "render",
            "raycast",
            "distance",
            "sdf",
            "collide",
            "build",
            "devices",
            "demo",
        ]:
            self.assertIn(f"\n  {command} ", overview)
            text = self.run_boxwood(command, "--help").stdout
            self.assertIn(f"Usage: boxwood {command} ", text)
            self.assertEqual("--samples" in text, command in ["render", "demo"])

    def test_version(self):
        self.assertRegex(self.run_boxwood("--version").stdout, r"^boxwood \d+\.\d+\.\d+\n$")
