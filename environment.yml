# What it takes to build, check and run Fluxscope. `./run` installs it into .env/main.
channels: [conda-forge]
dependencies:
  # Build
  - gxx=14
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  - pkg-config
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  # Window and pictures
  - qt6-main=6.10
  - ffmpeg=*=gpl*  # the build that has the H.264 encoder
  - font-ttf-ubuntu
  - vtk-base=9.6
  - vtk-io-ffmpeg=9.6  # VTK's CMake package does not load without it
  - libgl-devel
  - libegl-devel
  - libopengl-devel
  - expat
  - eigen
  # Data
  - libnetcdf=4.9.3  # the 4.10.0 build has no filter plugins, so zstd files fail
  - hdf5=1.14
  - libgdal-core=3.12
  - libgdal-grib
  - libgdal-hdf4
  - libgdal-hdf5
  - libgdal-jp2openjpeg  # some GRIB2 files are packed as JPEG 2000
  - blosc
  - udunits2
  - libdeflate
  - isa-l
  - zstd
  - libcurl
  - xxhash
  - openssl
  - geos
  - libduckdb=1.5  # has no headers, so it is reached through ADBC
  - duckdb-extension-httpfs  # for pixel tables in a bucket
  - libadbc-driver-manager
  # Computing
  - libhwy=1.4
  - tbb-devel
  - libboost-headers
  - muparser
  - cli11
  - nlohmann_json
  # Tests and linters
  - rapidcheck
  - benchmark
  - clang-tools=22
  - clang-22  # clang-tidy needs its headers
  - shellcheck
  - ruff
  - mypy
