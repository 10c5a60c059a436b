# The tool that packs the wheel. `pip install` fetches its own copy, as pyproject.toml tells it to.
name: snncc-wheel
channels: [conda-forge, nodefaults]
dependencies:
  - hatchling=1.32
