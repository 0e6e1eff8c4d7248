# Sourced. The flags and settings of every native build for the tests, so that they share one.

natively=(--locked --workspace --exclude=gigaplate-{api,app,bindgen,bindings,fuzz} --features gigaplate/mpi)
# As maturin would, so that one build of the engine serves the tests and the Python package.
export PYO3_BUILD_EXTENSION_MODULE=1 PYO3_NO_PYTHON=1

source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"
ls /usr/bin/{mpicc,mpirun} /usr/lib/llvm-*/lib/libclang.so >/dev/null 2>&1 || install_packages libopenmpi-dev openmpi-bin libclang-dev
