# Ballast's dependencies, for machines without root. `./bootstrap` uses this file if apt is unusable.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - ninja
  - python>=3.11
  - openmpi
  - hdf5
  - eigen
  - yaml-cpp
  - libboost-devel
  - cgal-cpp
  - gudhi
  - libhwy
  - cli11
  - fmt
  - libarchive
  - libcurl
  - libpng
  - libtiff>=4.5
  - zlib
  - fast_float
  - xxhash
  - libutf8proc
  - libsvm
