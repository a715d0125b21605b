"""Runs the samples of docs/cli.md, in order and in one folder."""

import os
import re
import subprocess
from pathlib import Path

from support import BOXWOOD, CommandTest

MANUAL = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")


def samples():
    """Each command with its lines that start with "> ", and what it prints."""
    for block in re.findall(r"(?ms)^```console\n(.*?)^```", MANUAL):
        for command, shown in re.findall(r"(?m)^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", block):
            yield command.replace("\n> ", "\n"), shown


class Manual(CommandTest):
    def test_each_sample_prints_what_it_shows(self):
        environment = {**os.environ, "PATH": f"{BOXWOOD.parent}:{os.environ['PATH']}"}
        self.assertEqual(len(list(samples())), MANUAL.count("\n$ "))
        for command, shown in samples():
            with self.subTest(command):
                result = subprocess.run(
                    ["bash", "-e", "-o", "pipefail", "-c", command],
                    cwd=self.folder,
                    env=environment,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    check=False,
                )
                pattern = ".*".join(map(re.escape, shown.split("...")))
                self.assertRegex(result.stdout, rf"(?s)\A{pattern}\Z")
                self.assertEqual(result.returncode, 0)

    def test_every_command_and_option_is_described(self):
        commands = re.findall(r"(?m)^  (\w+) ", self.run_boxwood("--help").stdout)
        self.assertIn("distance", commands)
        for command in commands:
            self.assertIn(f"| `{command}", MANUAL)
            for option in re.findall(r"--[\w-]+", self.run_boxwood(command, "--help").stdout):
                self.assertTrue(option in MANUAL, option)
