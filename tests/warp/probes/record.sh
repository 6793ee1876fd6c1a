#!/bin/sh
# Records the probes' results again. Needs nvcc 12.1 or later and a GPU of compute capability 8.0 or more.
set -eu
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
"${NVCC:-nvcc}" -std=c++17 -arch="${ARCH:-native}" -w "$here/record.cu" -o "$scratch/record"
"$scratch/record" > "$scratch/recorded.txt"
mv "$scratch/recorded.txt" "$here/recorded.txt"
