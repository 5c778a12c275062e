# What `pip install` needs to build rackcast, and what rackcast then needs to run.
name: rackcast
channels: [conda-forge]
dependencies:
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - nodejs=26
  - esbuild=0.28
  - libarrow=25.0.0=*cpu
  - libparquet=25.0.0
  - nlohmann_json=3.12
  - yaml-cpp=0.8
  - cli11=2.7
  - libsqlite=3.54
  - libboost-headers=1.91
  - python=3.12
  - pip=26
  - nanobind=2.12
  - scikit-build-core=1.1
  - pyarrow-core=25.0.0
  - pandas=3.0
  # For the plots of the manual, and for the notebook.
  - matplotlib-base=3.11
  - jupyterlab
