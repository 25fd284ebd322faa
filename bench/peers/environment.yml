name: jointly-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2.5
  - scipy=1.18
  - libblas=*=*openblas
  - libopenblas=*=*pthreads*
  - numba=0.68
  - opt_einsum=3.4
  - jax=0.10
  - pyyaml=6
  - threadpoolctl=3.7
  - ruff=0.16
  - mypy=1.20
