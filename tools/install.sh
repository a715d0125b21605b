#!/usr/bin/env bash
# Installs what a make target needs and the machine lacks: packages by apt, the rest in .deps/.
set -euo pipefail
cd "$(dirname "$0")/.."

deps=$PWD/.deps
PATH=$deps/venv/bin:$PATH

have() { command -v "$1" >/dev/null; }
have_header() { cc -E -x c -include "$1" /dev/null &>/dev/null; }
have_module() { python3 -c "import $1" &>/dev/null; }

# The same places that cmake/cuda.cmake searches.
have_nvcc() {
    [[ -n ${CUDACXX:-} ]] || PATH=$PATH:/usr/local/cuda/bin:$deps/cuda/bin have nvcc
}

have_gpu() { [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; }

have_package() {
    case $1 in
    gcc) have cc ;;
    g++) have c++ ;;
    libc6-dev) have_header stdio.h ;;
    libpng-dev) have_header png.h ;;
    libassimp-dev) have_header assimp/cimport.h ;;
    libcmocka-dev) have_header cmocka.h ;;
    g++-aarch64-linux-gnu) have aarch64-linux-gnu-g++ ;;
    libclang-rt-22-dev) [[ -f $(clang-22 -rtlib=compiler-rt -print-libgcc-file-name 2>&1) ]] ;;
    libopenmpi-dev) have mpicc && mpicc -E -x c -include mpi.h /dev/null &>/dev/null ;;
    openmpi-bin) have mpirun ;;
    qemu-user) have qemu-aarch64 ;;
    python3-venv) have_module ensurepip ;;
    python3-dev) have python3-config ;;
    *) have "$1" ;;
    esac
}

need_packages() {
    local package missing=() as_root=()
    for package; do
        have_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    if ! have apt-get || ! have "${as_root[0]:-apt-get}"; then
        echo "Please install these Debian packages, or your system's equivalents: ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing ${missing[*]}"
    # One unreachable source fails the update, yet the others may have the packages.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

need_wheels() {
    if [[ ! -x $deps/venv/bin/pip ]]; then
        need_packages python3 python3-venv
        python3 -m venv "$deps/venv"
        hash -r
    fi
    "$deps/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

need_build_tools() {
    need_packages gcc libc6-dev cmake "$@"
    local version
    read -r _ _ version < <(cmake --version)
    printf '%s\n' 3.24 "$version" | sort --version-sort --check=quiet || need_wheels 'cmake>=3.24'
}

need_nvcc() {
    need_packages g++
    have_nvcc && return
    echo "Installing NVIDIA's CUDA 13.0 compiler in .deps/"
    need_wheels nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-runtime,cuda-cccl}'==13.0.*'
    local toolkit=("$deps"/venv/lib/python*/site-packages/nvidia/cu13)
    # Wheels hold no links, and nvcc and CMake look for these two.
    ln -sfn lib "${toolkit[0]}/lib64"
    ln -sf libcudart.so.13 "${toolkit[0]}/lib/libcudart.so"
    ln -sfn "${toolkit[0]}" "$deps/cuda"
}

want_nvcc_for_gpu() {
    if have_gpu; then need_nvcc; fi
}

# Without Embree, the benchmark and the lint each say what they leave out.
want_embree() {
    if [[ ! -d $deps/embree/include/embree4 ]] && have micromamba; then
        echo "Installing Embree 4 in .deps/"
        micromamba create --quiet --yes --prefix "$deps/embree" --override-channels \
            --channel conda-forge 'embree=4' || echo "Embree could not be installed" >&2
    fi
}

# The benchmark's GPU peer. Only its native sources are kept, where bench/peers looks for this version.
want_warp() {
    local version=1.21.0 package=$deps/warp/package
    if [[ ! -d $deps/warp/native-$version ]] && have_nvcc; then
        echo "Installing the sources of Warp $version in .deps/"
        if need_wheels --no-deps --no-compile --target "$package" "warp-lang==$version"; then
            mv "$package/warp/native" "$deps/warp/native-$version"
        else
            echo "Warp could not be installed" >&2
        fi
        rm -rf "$package"
    fi
}

# The interpreter that builds and tests the package. PyPI's PyTorch brings gigabytes of CUDA, so
# without micromamba the tests of PyTorch and JAX are shown as skipped.
need_python() {
    local python=$deps/python/bin/python
    if [[ ! -x $python ]] && have micromamba; then
        echo "Installing Python with PyTorch and JAX for the CPU in .deps/"
        micromamba create --quiet --yes --prefix "$deps/python" --override-channels \
            --channel conda-forge python=3.12 pip pytorch-cpu jax 'jaxlib=*=cpu*'
    elif [[ ! -x $python ]]; then
        need_packages python3 python3-venv python3-dev
        python3 -m venv --upgrade-deps "$deps/python"
    fi
    "$python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
        'nanobind>=3.1,<4' 'scikit-build-core>=1.2,<2' numpy pytest trimesh 'dask[array,distributed]'
}

need_test_tools() {
    need_build_tools libpng-dev libassimp-dev libcmocka-dev pkg-config python3
    need_packages libopenmpi-dev openmpi-bin
    need_nvcc
    need_python
}

# With lists of its own, so that the system gains no second architecture.
need_arm_cmocka() {
    [[ ! -d $deps/arm/usr ]] || return 0
    mkdir -p "$deps/arm/lists/partial"
    local package options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::Lists="$deps/arm/lists" -o Dir::Cache="$deps/arm")
    apt-get "${options[@]}" update || true
    (cd "$deps/arm" && apt-get "${options[@]}" download libcmocka0 libcmocka-dev)
    for package in "$deps"/arm/*.deb; do dpkg --extract "$package" "$deps/arm"; done
}

need_formatters() {
    need_packages git clang-format-22
    need_wheels ruff==0.17.8
}

case ${1:-} in
demo)
    need_build_tools libpng-dev libassimp-dev
    want_nvcc_for_gpu
    ;;
test) need_test_tools ;;
test-arm)
    need_build_tools g++-aarch64-linux-gnu qemu-user
    need_arm_cmocka
    ;;
sanitize | fuzz)
    need_build_tools g++ libpng-dev libassimp-dev libcmocka-dev python3
    need_packages clang-22 libclang-rt-22-dev
    ;;
bench)
    need_build_tools python3
    have_module numpy || need_wheels numpy
    want_nvcc_for_gpu
    want_embree
    want_warp
    ;;
wheel)
    need_build_tools libassimp-dev
    need_nvcc
    need_python
    need_wheels auditwheel patchelf wheel
    ;;
format) need_formatters ;;
lint)
    need_test_tools
    need_formatters
    need_packages clang-tidy-22
    need_wheels mypy==2.5.0 numpy
    # Clang's CUDA prelude includes a header of cuRAND.
    [[ ! -d $deps/cuda ]] || need_wheels 'nvidia-curand==10.4.0.*'
    want_embree
    ;;
*)
    echo "usage: $0 demo|test|test-arm|sanitize|fuzz|bench|wheel|format|lint" >&2
    exit 2
    ;;
esac
