# The linters. They live apart because clang-tidy 22 is three times as fast on MLIR code as
# version 21, and cannot share an environment with LLVM 21.
name: snncc-lint
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
