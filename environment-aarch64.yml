# The libraries that programs for AArch64 are linked with. ./dev creates it for linux-aarch64.
name: snncc-aarch64
channels: [conda-forge, nodefaults]
dependencies:
  - zlib=1.3
  # Opened on demand, because there are no static builds.
  - lz4-c
  - zstd
