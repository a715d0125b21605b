"""The manual's samples run, and the package is whole."""

import ast
import inspect
import re
from pathlib import Path

import pytest
from support import Place

import boxwood

DOCS = Path(__file__).parents[2] / "docs"


def samples(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("sample", samples("python.md") + samples("porting.md"), ids=lambda _: "")
def test_each_sample_runs_after_the_first(sample, tmp_path, monkeypatch):
    for framework in re.findall(r"^import (torch|cupy)$", sample, re.MULTILINE):
        Place(framework, "cuda" if '"cuda"' in sample else "cpu").need()
    monkeypatch.chdir(tmp_path)
    exec(samples("python.md")[0] + sample, {})


def test_the_porting_table_names_only_what_exists():
    names = {name for own in boxwood.__all__ for name in (own, *dir(getattr(boxwood, own)))} | {
        "ray_depth"
    }
    headers = "".join(path.read_text() for path in Path(boxwood.get_include()).rglob("*.h"))
    rows = re.findall(r"^\|.*\|(.*)\|$", (DOCS / "porting.md").read_text(), re.MULTILINE)
    calls = {call for row in rows for call in re.findall(r"(\w+)\(", row)}
    assert len(calls) > 30
    assert not {call for call in calls - names if f" {call}(" not in headers}


def test_everything_public_has_a_docstring():
    for name in boxwood.__all__:
        own = getattr(boxwood, name)
        members = inspect.getmembers(own, inspect.isroutine) if inspect.isclass(own) else []
        for label, member in [(name, own), *members]:
            assert label.startswith("_") or member.__doc__, f"{name}.{label}"


def test_the_headers_and_types_are_in_the_package():
    assert (Path(boxwood.get_include()) / "boxwood" / "device.h").is_file()
    assert (Path(boxwood.__file__).parent / "py.typed").is_file()


def test_the_stub_names_what_the_extension_has():
    stub = ast.parse((Path(boxwood.__file__).parent / "_core.pyi").read_text())
    names = {getattr(line, "name", None) for line in stub.body}
    names |= {line.target.id for line in stub.body if isinstance(line, ast.AnnAssign)}
    assert names - {None, "_Query"} == {name for name in dir(boxwood._core) if name[0] != "_"}
