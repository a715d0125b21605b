#!/usr/bin/env bash
# add_licences.sh WHEEL: gives a repaired wheel the copyright files of the Debian packages whose
# libraries it holds.
set -euo pipefail
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
shopt -s nullglob

wheel unpack --dest "$place" "$1"
for library in "$place"/*/boxwood.libs/*; do
    # auditwheel puts a hash after the name: libassimp-0123abcd.so.5.2.4.
    name=$(basename "$library" | sed -E 's/-[0-9a-f]{8}\.so/.so/')
    package=$(dpkg --search "*/$name" | sed -n '1s/:.*//p')
    cp "/usr/share/doc/$package/copyright" "$(echo "$place"/*/*.dist-info)/licenses/$package.txt"
done
rm "$1"
wheel pack --dest-dir "$(dirname "$1")" "$place"/*
