#!/usr/bin/env bash
# Prints the rows of bench/results/mpi.tsv. Traffic and memory do not depend on the count of cores.
set -euo pipefail

program=${1:?usage: $0 build/boxwood_mpi_bench}
launch() { mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -n "$1" "$program" "${@:2}"; }

{
    for ranks in 2 4 8 16; do launch $ranks 250000 10000 curve given; done
    launch 64 50000 2000 curve
    launch 2 2000000 200000 curve replicate
} | awk 'NR == 1 || $1 != "scene"'
