# The tool through which the tests build a program with an emitted library. Building needs none.
name: snncc-pkg-config
channels: [conda-forge, nodefaults]
dependencies:
  - pkg-config=0.29
