# NVIDIA's assembler and disassembler, with which the tests check GPU code. Building needs neither.
# Release 12.9 is the one that knows the most of our targets: all but sm_110.
name: snncc-cuda
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-version=12.9
  - cuda-nvcc-tools=12.9.86
  - cuda-nvdisasm
