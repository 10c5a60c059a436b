# The emulator in which the tests run AArch64 programs. It lives apart because it asks for a newer
# AArch64 sysroot than the one that those programs are built for.
name: snncc-qemu
channels: [conda-forge, nodefaults]
dependencies:
  - qemu-execve-aarch64=10.2
