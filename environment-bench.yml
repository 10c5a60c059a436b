# The frameworks that `./dev bench` times snncc against. Building, testing and linting need none.
name: snncc-bench
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - numpy=2.5
  - h5py=3.16
  - matplotlib-base=3.11
  - pytorch-cpu=2.14.1
  - time=1.10
  - pip
  # Their makers' own builds, which are the ones that people time.
  - pip:
      - jax==0.10.2
      - jaxlib==0.10.2
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - snntorch==1.0.0
