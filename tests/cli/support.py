"""Fixtures, and a test case that runs the program named by $BOXWOOD in a scratch folder."""

import ast
import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

BOXWOOD = Path(os.environ["BOXWOOD"]).resolve()

CUBE_VERTICES = [(i & 1, i >> 1 & 1, i >> 2) for i in range(8)]
CUBE_FACES = [
    *[(0, 2, 3), (0, 3, 1), (4, 5, 7), (4, 7, 6), (0, 1, 5), (0, 5, 4)],
    *[(2, 6, 7), (2, 7, 3), (0, 4, 6), (0, 6, 2), (1, 3, 7), (1, 7, 5)],
]

ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
TYPE_CODES = {
    "char": "b",
    "uchar": "B",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "uint": "I",
    "int64": "q",
    "uint64": "Q",
    "float": "f",
    "double": "d",
}
NPY_CODES = {"f2": "e", "f4": "f", "f8": "d", "u1": "B", "i2": "h", "i4": "i", "i8": "q"}


def typed_values(properties, row):
    for declaration, value in zip(properties, row, strict=True):
        words = declaration.split()
        if words[0] == "list":
            yield words[1], len(value)
            yield from ((words[2], item) for item in value)
        else:
            yield words[0], value


def ply_elements(elements, encoding="ascii", newline="\n"):
    """Encodes (name, property declarations, rows) triples."""
    header = ["ply", f"format {encoding} 1.0", "comment a test fixture"]
    body = []
    for name, properties, rows in elements:
        header += [f"element {name} {len(rows)}"] + [f"property {text}" for text in properties]
        for row in rows:
            values = list(typed_values(properties, row))
            if encoding == "ascii":
                body.append((" ".join(repr(value) for _, value in values) + newline).encode())
            else:
                layout = ENCODINGS[encoding] + "".join(TYPE_CODES[kind] for kind, _ in values)
                body.append(struct.pack(layout, *(value for _, value in values)))
    return newline.join([*header, "end_header", ""]).encode() + b"".join(body)


def ply(vertices, faces, encoding="ascii", real="double", corners="uchar int"):
    return ply_elements(
        [
            ("vertex", [f"{real} {axis}" for axis in "xyz"], vertices),
            ("face", [f"list {corners} vertex_indices"], [[face] for face in faces]),
        ],
        encoding,
    )


def moved_cube(scale, offset):
    return [[scale * vertex[axis] + offset[axis] for axis in range(3)] for vertex in CUBE_VERTICES]


def table(rows):
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


def npy(values, shape, kind="<f8", fortran=False, version=1):
    """`values` are in the order in which they are stored."""
    header = repr({"descr": kind, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    layout = kind[0].replace("|", "<") + NPY_CODES[kind[1:]] * len(values)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + struct.pack(layout, *values)


def decode_npy(data):
    """The shape, and the values with the last index fastest."""
    (length,) = struct.unpack_from("<H", data, 8)
    header = ast.literal_eval(data[10 : 10 + length].decode())
    assert data[:8] == b"\x93NUMPY\1\0"
    assert (10 + length) % 64 == 0
    assert header["fortran_order"] is False
    layout = header["descr"][0] + NPY_CODES[header["descr"][1:]]
    return header["shape"], [value for (value,) in struct.iter_unpack(layout, data[10 + length :])]


def decode_ply(data):
    """The vertices of a binary point cloud, as dictionaries."""
    header, body = data.split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    kinds, names = zip(*(line[1:] for line in lines if line[0] == "property"), strict=True)
    layout = ENCODINGS[lines[1][1]] + "".join(TYPE_CODES[kind] for kind in kinds)
    rows = [dict(zip(names, row, strict=True)) for row in struct.iter_unpack(layout, body)]
    assert ["element", "vertex", str(len(rows))] in lines
    return rows


class CommandTest(unittest.TestCase):
    """Starts each test in a new folder that holds cube.ply."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("cube.ply", ply(CUBE_VERTICES, CUBE_FACES))

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run_boxwood(self, *arguments, status=0, text="", **settings):
        settings.setdefault("stdout", subprocess.PIPE)
        settings.setdefault("encoding", "utf-8")
        result = subprocess.run(
            [BOXWOOD, *arguments],
            cwd=self.folder,
            input=text,
            stderr=subprocess.PIPE,
            errors="replace",
            check=False,
            **settings,
        )
        if status is not None:
            self.assertEqual(result.returncode, status, result.stderr)
        return result

    def assert_fails(self, arguments, message, status=1, **settings):
        self.assertIn(message, self.run_boxwood(*arguments, status=status, **settings).stderr)

    def info(self, mesh, *options):
        output = self.run_boxwood("info", mesh, "--json", *options).stdout
        return json.loads(output, parse_constant=self.fail)

    def query(self, command, mesh, rows, *options):
        lines = self.run_boxwood(command, mesh, "-", *options, text=table(rows)).stdout.splitlines()
        return [tuple(map(float, line.split(","))) for line in lines[1:]]

    def assert_is_cube(self, content, name="m.ply"):
        mesh = self.write(name, content)
        rays = [(0.25, 0.5, 3, 0, 0, -1), (3, 0.75, 0.5, -1, 0, 0)]
        self.assertEqual([hit[:2] for hit in self.query("raycast", mesh, rays)], [(2, 3), (2, 10)])

    def assert_cuts_are_refused(self, name, content, lengths, arguments=("info",)):
        for length in lengths:
            with self.subTest(name=name, length=length):
                self.write(name, content[:length])
                result = self.run_boxwood(*arguments, name, status=1)
                self.assertRegex(result.stderr, rf"^boxwood: {name}: .*cut short.*\n$")
