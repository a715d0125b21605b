"""Any allocation of a reader may fail."""

import subprocess

from support import BOXWOOD, ENCODINGS, CommandTest, npy, ply, table
from test_assimp import glb
from test_meshes import CONCAVE, binary_stl, obj, off, text_stl

# Enough for every buffer to grow.
VERTICES = CONCAVE * 50
FACES = [range(first, first + 6) for first in range(0, len(VERTICES), 6)] * 2
VALUES = [x for vertex in VERTICES for x in vertex]


class Allocations(CommandTest):
    def test_a_reader_without_memory_says_so_and_leaks_nothing(self):
        files = {
            **{f"{encoding}.ply": ply(VERTICES, FACES, encoding) for encoding in ENCODINGS},
            "m.obj": obj(VERTICES, FACES, corner=lambda i: f"\\\n{i + 1}"),
            "m.off": off(VERTICES, FACES),
            "text.stl": text_stl(),
            "binary.stl": binary_stl(),
            "rows.npy": npy(VALUES, (len(VERTICES), 3)),
            "columns.npy": npy(VALUES, (len(VERTICES), 3), fortran=True),
            "plain.csv": table(VERTICES),
            "named.csv": f"# {'-' * 2**20}\nx,y,z\n{table(VERTICES)}",
            "m.glb": glb([{"mesh": 0}]),
        }
        names = [self.write(name, content) for name, content in files.items()]
        program = BOXWOOD.with_name("cli_allocation_test")
        result = subprocess.run(
            [program, *names], cwd=self.folder, capture_output=True, check=False
        )
        self.assertEqual((result.returncode, result.stdout), (0, b""), result.stderr)
