#!/usr/bin/env bash
# check_wheel.sh PYTHON WHEEL: installs a wheel in a new environment outside the checkout, and runs
# the manual's first sample there.
set -euo pipefail
manual=$(realpath "$(dirname "$0")/../docs/python.md")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT

"$1" -m venv "$place/venv"
"$place/venv/bin/pip" install --quiet --disable-pip-version-check "$2"
cd "$place"
sed -n '/^```python/,/^```$/{/^```$/q;/^```/!p}' "$manual" >sample.py
cat >>sample.py <<'END'
import pathlib
assert (pathlib.Path(boxwood.get_include()) / "boxwood" / "device.h").is_file()
print(f"The wheel works: {mesh} from {boxwood.__file__}")
END
venv/bin/python -I sample.py
