"""Thread counts and CPU kernels of the numerical libraries."""

import os
import sys
import time


def configure(threads: int) -> None:
    """Sets what OpenBLAS and numba read once, as they load. Call before importing NumPy."""
    if "numpy" in sys.modules:
        raise RuntimeError("NumPy is already loaded, so its BLAS kernel is already chosen")
    # An inherited core type can hold OpenBLAS to AVX2, and the cache size goes with that type.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[name] = str(threads)


def about() -> str:
    """Names the library versions, and the BLAS kernel that was in fact loaded."""
    import jax
    import numba
    import numpy
    import opt_einsum
    import threadpoolctl

    kernels = [
        f"{pool['internal_api'].replace('openblas', 'OpenBLAS')} {pool.get('architecture', '')}"
        for pool in threadpoolctl.threadpool_info()
        if pool["user_api"] == "blas"
    ]
    blas = ", ".join(kernel.strip() for kernel in kernels) or "unknown BLAS"
    return (
        f"numpy {numpy.__version__} ({blas}), numba {numba.__version__}, "
        f"opt_einsum {opt_einsum.__version__}, JAX {jax.__version__}"
    )


def wait_until_idle() -> None:
    """Returns once this process has stopped using the CPU, or after two seconds.

    Worker threads spin for a while after a job. That makes the peers faster, so it is left on,
    but it must be over before anything else is timed.
    """
    pause = 0.02
    deadline = time.monotonic() + 2
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < 0.02 * pause:
            return
