# The decoders that `./dev bench-cameras` times snncc against. Building and testing need none.
name: snncc-cameras
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - numpy=2.5
  - pip
  - pip:
      - expelliarmus==1.1.12
      - faery==0.7.1
