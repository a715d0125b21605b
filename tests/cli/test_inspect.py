"""`info`: its description, comparison and export of trees."""

import csv
import itertools
import math

from support import CUBE_FACES, CommandTest, moved_cube, ply

SIDE = 8
TRIANGLE_COUNT = 2 * SIDE * SIDE
HILL_VERTICES = [(x, y, x * y % 3) for y in range(SIDE + 1) for x in range(SIDE + 1)]
HILL_QUADS = [
    (first, first + 1, first + SIDE + 2, first + SIDE + 1)
    for first in (y * (SIDE + 1) + x for y in range(SIDE) for x in range(SIDE))
]
PAIRS = [
    *itertools.product(["lbvh", "ploc", "sah"], ["binary", "wide4", "wide8"]),
    ("layered", "compact"),
]
PHASES = ["order_ms", "hierarchy_ms", "improve_ms", "layout_ms"]


class HillTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("hill.ply", ply(HILL_VERTICES, HILL_QUADS, "binary_little_endian", "float"))

    def hill(self, options=""):
        return self.info("hill.ply", *options.split())

    def export(self, table, options):
        output = self.run_boxwood("info", "hill.ply", "--export", table, *options.split()).stdout
        rows = csv.DictReader(output.splitlines())
        return [{key: float(value) for key, value in row.items()} for row in rows]


class Description(HillTest):
    def test_levels_cover_every_tree(self):
        for builder, layout in PAIRS:
            with self.subTest(builder=builder, layout=layout):
                info = self.hill(f"--builder={builder} --layout={layout}")
                self.assertEqual((info["builder"], info["layout"]), (builder, layout))
                self.assertIs(info["valid"], True)
                offsets = info["level_offsets"]
                self.assertEqual(offsets[:2], [0, 1])
                self.assertEqual(offsets[-1], info["nodes"] + info["leaves"])
                self.assertEqual(len(info["level_areas"]), len(offsets) - 1)
                self.assertEqual(info["level_areas"][0], 1)
                self.assertEqual(info.get("mesh_bytes", 0) > 0, layout == "compact")

    def test_phases_are_measured_within_the_build(self):
        info = self.hill("--quality=high")
        self.assertGreater(sum(info[phase] for phase in PHASES), 0)
        self.assertLessEqual(sum(info[phase] for phase in PHASES), info["build_ms"] + 0.003)

    def test_text_has_the_keys_of_json(self):
        lines = self.run_boxwood("info", "hill.ply", "--layout=compact").stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines], list(self.hill("--layout=compact")))
        self.assertEqual(lines[-1].split(), ["valid", "true"])

    def test_leaf_options_reach_the_builder(self):
        binary = "--builder=sah --layout=binary --pairing=off"
        self.assertEqual(self.hill(f"{binary} --leaf-size=1")["leaves"], TRIANGLE_COUNT)
        loose, strict = (self.hill(f"{binary} --leaf-size=16 --cost-limit={x}") for x in [9, 0.01])
        self.assertLess(strict["leaves"], loose["leaves"])

    def test_pairs_are_counted_only_with_pairing(self):
        for builder in ["lbvh", "ploc", "sah"]:
            with self.subTest(builder):
                self.assertEqual(self.hill(f"--builder={builder} --pairing=off")["pairs"], 0)
                paired = self.hill(f"--builder={builder} --pairing=on")
                self.assertGreater(paired["pairs"], TRIANGLE_COUNT / 4)
                self.assertLessEqual(paired["pairs"], TRIANGLE_COUNT / 2)
                self.assertEqual((paired["triangles"], paired["valid"]), (TRIANGLE_COUNT, True))

    def test_triangles_that_share_no_edge_are_not_paired(self):
        apart = self.write("apart.ply", ply(HILL_VERTICES, [(0, 1, 9), (1, 2, 11)]))
        text = self.run_boxwood("info", apart, "--pairing=on").stdout
        self.assertRegex(text, r"(?m)^pairs +0$")

    def test_fixed_groups_of_two_make_a_full_tree(self):
        info = self.hill("--builder=layered --group-size=2 --fixed-groups")
        self.assertEqual(info["level_offsets"], [2**level - 1 for level in range(9)])


class Export(HillTest):
    def test_rows_form_a_tree_around_their_faces(self):
        for options in ["--quality=low", "--quality=high", "--builder=layered"]:
            with self.subTest(options):
                nodes, order = self.export("nodes", options), self.export("order", options)
                self.assertEqual(len(nodes), self.hill(options)["level_offsets"][-1])
                self.assertEqual(sorted(row["triangle"] for row in order), [*range(TRIANGLE_COUNT)])
                self.assertEqual((nodes[0]["parent"], nodes[0]["triangle_count"]), (-1, len(order)))
                for index, node in enumerate(nodes):
                    children = [i for i, other in enumerate(nodes) if other["parent"] == index]
                    first, count = int(node["first_child"]), int(node["child_count"])
                    self.assertEqual(children, [*range(first, first + count)])
                    for row in order[int(node["first_place"]) :][: int(node["triangle_count"])]:
                        self.assert_holds_square(node, int(row["face"]))

    def assert_holds_square(self, node, face):
        """Either triangle of a square spans all of it in x and y."""
        for axis, lower in [("x", face % SIDE), ("y", face // SIDE)]:
            self.assertLessEqual(node[f"lower_{axis}"], lower)
            self.assertGreaterEqual(node[f"upper_{axis}"], lower + 1)

    def test_empty_mesh_has_no_order(self):
        result = self.run_boxwood("info", self.write("none.ply", ply([], [])), "--export=order")
        self.assertEqual(result.stdout, "triangle,face\n")


class Comparison(HillTest):
    def test_lists_each_quality_and_pair_as_info_describes_it(self):
        trees = self.hill("--compare")["trees"]
        self.assertEqual([tree["choice"] for tree in trees[:3]], ["low", "medium", "high"])
        self.assertEqual([(tree["builder"], tree["layout"]) for tree in trees[3:]], PAIRS)
        for tree, options in [(trees[0], "--quality=low"), (trees[-1], "--layout=compact")]:
            info = {"mesh_bytes": 0, **self.hill(options)}
            for key in ["builder", "layout", "bytes", "mesh_bytes", "sah_cost"]:
                self.assertEqual(tree[key], info[key], key)
        for tree in trees:
            self.assertGreater(min(tree["rays_per_second"], tree["points_per_second"]), 0)

    def test_build_options_add_a_row(self):
        text = self.run_boxwood("info", "hill.ply", "--compare", "--builder=sah", "--bins=2").stdout
        self.assertRegex(text, r"\npair +layered +compact .*\ncustom +sah +\w+( +[\d.]+){5}\n")
        self.assertIn("include the copies", text)

    def test_half_the_rays_enter_a_cube_wherever_it_is(self):
        far = self.write("far.ply", ply(moved_cube(0.125, (5e5, 5e6, 100)), CUBE_FACES))
        for mesh in ["cube.ply", far]:
            result = self.info(mesh, "--compare")
            self.assertAlmostEqual(result["hits"] / result["rays"], 0.5, delta=0.02)

    def test_needs_a_finite_triangle(self):
        for content in [ply([], []), ply([(0, 0, 0), (1, 0, 0), (math.nan, 0, 0)], [(0, 1, 2)])]:
            mesh = self.write("none.ply", content)
            self.assert_fails(["info", mesh, "--compare"], "no finite triangle")
