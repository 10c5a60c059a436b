# Everything that building and testing need. ./dev creates it in the user's cache folder.
name: snncc
channels: [conda-forge, nodefaults]
dependencies:
  # The compiler's libraries.
  - mlir=21.1.8
  - llvmdev=21.1.8
  - lld=21.1.8
  - flatbuffers=25.12.19
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - fmt=12.2.0
  - hdf5=1.14.6=nompi*
  - libonnx=1.22.0
  - zlib
  - zstd
  - blosc=1.21
  - libxml2-devel
  # Linked into emitted programs, which read compressed camera files.
  - lz4-c-static
  - zstd-static
  # The toolchain. The old sysroot lets emitted programs run on glibc 2.17.
  - clangxx=21.1.8
  - gxx_impl_linux-64=14.3.0
  - sysroot_linux-64=2.17
  - gxx_impl_linux-aarch64=14.3.0
  - sysroot_linux-aarch64=2.17
  - cmake
  - ninja
  - ccache
  # Tests.
  - catch2=3.16.0
  - compiler-rt=21.1.8
  - lit=22.1.1
  - python=3.12
  - numpy=2.5
  - h5py=3.16
  - pytest=9.1
  - pytest-xdist
