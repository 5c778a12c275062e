# The conda package, with the program and the Python module. `make package` builds it.
package:
  name: rackcast
  version: ${{ env.get("RACKCAST_VERSION") }}

source:
  - path: ..
  - path: ../web/node_modules/uplot
    target_directory: uplot
    use_gitignore: false

build:
  number: 0
  script: >-
    CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL="$CPU_COUNT"
    "$PYTHON" -m pip install . -v --no-deps --no-build-isolation --no-index
    -C cmake.define.RACKCAST_UPLOT="$SRC_DIR/uplot" -C build-dir=build

requirements:
  build:
    - gxx_${{ target_platform }} 14.4.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake 4.4.*
    - ninja 1.13.*
    - esbuild 0.28.*
  host:
    - libarrow 25.0.0.* *cpu
    - libparquet 25.0.0.*
    - nlohmann_json 3.12.*
    - yaml-cpp 0.8.*
    - cli11 2.7.*
    - libsqlite 3.54.*
    - libboost-headers 1.91.*
    - python
    - pip 26.*
    - nanobind 2.12.*
    - scikit-build-core 1.1.*
  run:
    - python
    - pyarrow-core
    - pandas >=3.0

tests:
  - script:
      - rackcast init example
      - rackcast run example/experiment.json --summary-only
      - python -c 'import rackcast; assert len(rackcast.run("example/experiment.json").summary) > 0'

about:
  summary: A datacenter simulator for time, energy, carbon and money
  license: MIT
  license_file: [LICENSE, licences/]
