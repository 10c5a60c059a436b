"""What an executable or a library asks of the system, and what it offers."""

import re

from programs import run

LIBC = {"libc", "libm", "libdl", "libpthread", "librt", "ld-linux-x86-64", "ld-linux-aarch64"}


def machine_of(path):
    return re.search(r"Machine: +(.*)", run("llvm-readelf", "--file-header", path).stdout)[1]


def exports_of(path):
    return set(run("llvm-nm", "--dynamic", "--defined-only", "-j", path).stdout.split())


def needed_by(path):
    dynamic = run("llvm-readelf", "--dynamic", path).stdout
    return set(re.findall(r"\(NEEDED\).*\[([^.]+)\.", dynamic))


def newest_glibc_of(path):
    """17 for glibc 2.17."""
    needs = run("llvm-readelf", "--version-info", path).stdout.partition("Version needs")[2]
    return max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs)), default=0)


def assert_needs_only_glibc_2_17(path):
    dynamic = run("llvm-readelf", "--dynamic", path).stdout
    assert {"libc"} <= needed_by(path) <= LIBC
    assert "RPATH" not in dynamic
    assert "RUNPATH" not in dynamic
    versions = re.findall(r"Name: (\S+)", run("llvm-readelf", "--version-info", path).stdout)
    assert all(re.fullmatch(r"GLIBC_2\.[\d.]+", version) for version in versions), versions
    assert 0 < newest_glibc_of(path) <= 17
