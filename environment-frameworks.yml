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
  - setuptools-scm # Norse is published only as source, which needs this to build.
  # ./dev has pip install only what is listed. The spiking libraries would otherwise bring
  # torchvision, with a second PyTorch, and drivers for their makers' chips. Nothing resolves
  # these versions, so each is fixed.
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
      - flatbuffers==26.12.11
      - ml_dtypes==0.7.0
      - onnx-ir==1.2.0
      - opt_einsum==3.4.0
      - protobuf==7.37.1
      - scipy==1.18.1
      # What the spiking libraries import.
      - h5py==3.16.0
      - loguru==0.8.0
      - matplotlib==3.11.2
      - nir==1.0.8
      - nirtorch==2.6
      - pbr==7.1.3
      - tqdm==4.70.2
      # What matplotlib imports.
      - contourpy==1.4.0
      - cycler==0.12.1
      - fonttools==4.69.1
      - kiwisolver==1.5.1
      - pillow==13.0.0
      - pyparsing==3.3.4
      - python-dateutil==4.0.0
      - tzdata==2026.6
