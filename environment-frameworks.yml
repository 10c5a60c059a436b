# The frameworks that tests/python imports models from, and that lint checks python/ against.
name: snncc-frameworks
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - numpy=2.5
  - pytorch-cpu=2.14.1
  - pytest=9.1
  - pytest-xdist
  - pip
  # ./dev has pip install only what is listed. The spiking libraries would otherwise bring
  # torchvision, with a second PyTorch, and drivers for their makers' chips.
  - pip:
      - jax==0.10.2
      - jaxlib==0.10.2
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - onnxscript==0.7.2
      - norse==1.1.0
      - sinabs==3.1.3
      - snntorch==1.0.0
      - spikingjelly==2.0.0
      # What JAX and ONNX import.
      - flatbuffers
      - ml_dtypes
      - onnx-ir
      - opt_einsum
      - protobuf
      - scipy
      # What the spiking libraries import.
      - h5py
      - loguru
      - matplotlib
      - nir==1.0.8
      - nirtorch==2.6
      - pbr
      - tqdm
      # What matplotlib imports.
      - contourpy
      - cycler
      - fonttools
      - kiwisolver
      - pillow
      - pyparsing
      - python-dateutil
      - tzdata
