"""Where results go, and what a failure leaves behind."""

import os
import resource
import signal
import subprocess
from pathlib import Path

from support import BOXWOOD, CommandTest

RESULT = b"distance,face,x,y,z\n2,3,0.25,0.5,1\n"
DISTANCE = ["distance", "cube.ply", "points.csv"]


class Output(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("points.csv", "0.25,0.5,3\n")
        self.write("out.csv", "old\n")

    def assert_nothing_changed(self):
        self.assertEqual(self.read("out.csv"), b"old\n")
        names = sorted(path.name for path in self.folder.iterdir())
        self.assertEqual(names, ["cube.ply", "out.csv", "points.csv"])

    def test_a_file_is_replaced_and_keeps_its_mode(self):
        (self.folder / "out.csv").chmod(0o640)
        self.assertEqual(self.run_boxwood(*DISTANCE, "-o", "out.csv").stdout, "")
        self.assertEqual(self.read("out.csv"), RESULT)
        self.assertEqual((self.folder / "out.csv").stat().st_mode & 0o777, 0o640)

    def test_a_new_file_follows_the_umask(self):
        self.run_boxwood(*DISTANCE, "-o", "new.csv", umask=0o022)
        self.assertEqual((self.folder / "new.csv").stat().st_mode & 0o777, 0o644)

    def test_a_failure_changes_nothing(self):
        self.write("points.csv", "0.25,0.5,3\n" * 300_000 + "1,2\n")
        for name in ["out.csv", "new.csv"]:
            self.assert_fails([*DISTANCE, "-o", name], "line 300001")
        self.assert_nothing_changed()

    def test_a_failed_write_changes_nothing(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        message = "cannot write out.csv: File too large"
        self.assert_fails([*DISTANCE, "-o", "out.csv"], message, preexec_fn=limit_file_size)
        self.assert_nothing_changed()

    def test_a_signal_changes_nothing(self):
        command = [BOXWOOD, "distance", "cube.ply", "-", "-o", "out.csv"]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE) as process:
            # More than a pipe holds, so the program is at work when the write returns.
            process.stdin.write(b"\n" * 2_000_000)
            process.stdin.flush()
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assert_nothing_changed()

    def test_an_input_is_never_overwritten(self):
        (self.folder / "link").symlink_to("cube.ply")
        for name in ["./points.csv", "link"]:
            self.assert_fails([*DISTANCE, "-o", name], f"{name} is also an input")
        with (self.folder / "points.csv").open() as points:
            arguments = ["distance", "cube.ply", "-", "-o", "points.csv"]
            self.assert_fails(arguments, "is also an input", text=None, stdin=points)
        self.assertEqual(self.read("points.csv"), b"0.25,0.5,3\n")

    def test_a_link_is_written_through(self):
        for target in ["out.csv", "absent.csv"]:
            link = self.folder / f"to-{target}"
            link.symlink_to(target)
            self.run_boxwood(*DISTANCE, "-o", link.name)
            self.assertTrue(link.is_symlink())
            self.assertEqual(self.read(target), RESULT)

    def test_a_named_pipe_is_written_in_place(self):
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.run_boxwood(*DISTANCE, "-o", "pipe")
        self.assertEqual(os.read(reader, 1000), RESULT)

    def test_dev_stdout_appends_where_the_shell_does(self):
        with (self.folder / "out.csv").open("a") as log:
            self.run_boxwood(*DISTANCE, "-o", "/dev/stdout", stdout=log)
        self.assertEqual(self.read("out.csv"), b"old\n" + RESULT)

    def test_a_full_disk_is_an_error(self):
        for arguments in [DISTANCE, ["info", "cube.ply"], ["--help"]]:
            with Path("/dev/full").open("w") as full:
                self.assert_fails(arguments, "standard output: No space left", stdout=full)

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assert_fails(DISTANCE, "standard output: Broken pipe", stdout=writer)

    def test_a_missing_folder_is_named(self):
        self.assert_fails([*DISTANCE, "-o", "no/out.csv"], "cannot write no/out.csv: No such file")
