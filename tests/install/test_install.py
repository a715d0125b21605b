"""The C package works outside the checkout, in each way that the manual gives."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2]
CMAKE = os.environ["CMAKE"]
ANSWER = "the ray hits face 0 at t = 3\nthe closest point is (2, 1, 0), at distance 5\n"


class InstallTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(SOURCES / "examples/first_query.c", self.folder)
        shutil.copy(SOURCES / "tests/install/CMakeLists.txt", self.folder)
        self.call(CMAKE, "--install", os.environ["BUILD"], "--prefix", "first", "--component", "c")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")

    def call(self, *command, **environment):
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def check_project(self, *options):
        self.call(CMAKE, "-S", ".", "-B", "build", *options)
        self.call(CMAKE, "--build", "build", "--parallel", "2")
        for kind in ("static", "shared"):
            self.assertEqual(self.call(f"build/with_{kind}"), ANSWER)

    def test_find_package(self):
        self.check_project(f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_add_subdirectory(self):
        self.check_project(
            f"-DSOURCES={SOURCES}", "-DBOXWOOD_CUDA=OFF", "-DCMAKE_BUILD_TYPE=MinSizeRel"
        )

    def test_pkg_config(self):
        (description,) = self.prefix.rglob("boxwood.pc")
        libraries = description.parents[1]
        for options in ([], ["--static"]):
            flags = self.call("pkg-config", "--cflags", "--libs", *options, description)
            self.call("cc", "first_query.c", *shlex.split(flags))
            self.assertEqual(self.call("./a.out", LD_LIBRARY_PATH=str(libraries)), ANSWER)
            for shared in libraries.glob("libboxwood.so*"):
                shared.unlink()

    def test_command_line(self):
        (self.folder / "mesh.obj").write_text("v 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2 3\n")
        (self.folder / "points.csv").write_text("1,1,3\n")
        found = self.call(self.prefix / "bin/boxwood", "distance", "mesh.obj", "points.csv")
        self.assertEqual(found.splitlines()[-1], "3,0,1,1,0")

    @unittest.skipUnless("MPIEXEC" in os.environ, "built without MPI")
    def test_mpi(self):
        shutil.copy(Path(os.environ["BUILD"]) / "tests/mpi/sample.c", self.folder)
        self.check_project(f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DWITH_MPI=ON")
        (description,) = self.prefix.rglob("boxwood-mpi.pc")
        paths = {"PKG_CONFIG_PATH": description.parent, "LD_LIBRARY_PATH": description.parents[1]}
        flags = self.call("pkg-config", "--cflags", "--libs", "boxwood-mpi", **paths)
        self.call(os.environ["MPICC"], "-std=c11", "-pedantic", "sample.c", *shlex.split(flags))
        launch = (os.environ["MPIEXEC"], "-n", "2")
        answer = "face 5000000001 is at distance 3\n"
        self.assertEqual(self.call(*launch, "build/with_mpi"), answer)
        self.assertEqual(self.call(*launch, "./a.out", **paths), answer)
        self.assertIn("raycast", self.call(*launch, self.prefix / "bin/boxwood-mpi", "--help"))

    def test_each_header_is_standard_c_and_cpp(self):
        headers = [path for path in self.prefix.glob("include/boxwood/*.h") if path.stem != "mpi"]
        self.assertEqual(len(headers), len(list(SOURCES.glob("include/boxwood/*.h"))))
        flags = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
        for header in headers:
            (self.folder / "user.c").write_text(f"#include <boxwood/{header.name}>\n")
            for compiler, standard in (("cc", "c11"), ("c++", "c++17")):
                with self.subTest(header=header.name, standard=standard):
                    self.call(
                        compiler, f"-std={standard}", *flags, f"-I{self.prefix}/include", "user.c"
                    )
