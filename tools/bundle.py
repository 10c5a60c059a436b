"""Completes an installation: copies the shared libraries that snncc takes from the build
environment, and the licences of all that comes from there. `cmake --install` runs it."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

Package = dict[str, Any]  # A record of conda-meta.

# These packages are inside snncc or its link kits, so no list of shared libraries shows them.
LINKED_IN = [
    *("llvmdev", "mlir", "lld", "cli11", "flatbuffers", "fmt", "nlohmann_json", "zlib"),
    *("lz4-c-static", "zstd-static"),
    *(
        f"{name}_linux-{architecture}"
        for name in ("sysroot", "libgcc-devel", "libstdcxx-devel")
        for architecture in ("64", "aarch64")
    ),
]

INDEX = """\
snncc is distributed with parts of these conda-forge packages, unchanged but for their debug
information. Each one's recipe, in its conda-forge feedstock, names its source code. The folders
beside this file hold the licences.

"""


def shared_libraries(program: Path, environment: Path) -> list[Path]:
    """Returns the libraries that `program` loads from the environment. The others are glibc's."""
    variables = {"LD_TRACE_LOADED_OBJECTS": "1"}
    listing = subprocess.run([program], env=variables, capture_output=True, text=True, check=True)
    paths = [Path(path) for path in re.findall(r"=> (.+) \(0x", listing.stdout)]
    return [path for path in paths if path.resolve().is_relative_to(environment)]


def licence_files(package: Package, packages: dict[str, Package], environment: Path) -> list[Path]:
    def unpacked(record: Package) -> Path:
        return Path(record.get("extracted_package_dir", "")) / "info/licenses"

    files = [path for path in unpacked(package).rglob("*") if path.is_file()]
    pattern = re.compile(r"share/doc/glibc[^/]*/(COPYING.*|LICENSES)$")
    files += [environment / name for name in package["files"] if pattern.search(name)]
    if "GCC-exception" in package["license"]:  # GCC's packages come without the GPL's text.
        files += (environment / "share/licenses/gcc").iterdir()
        files += unpacked(packages["binutils"]).glob("COPYING3")
    return files


def copy_licences(libraries: list[Path], environment: Path, folder: Path) -> None:
    records = (json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json"))
    packages: dict[str, Package] = {record["name"]: record for record in records}
    bundled = {str(path.resolve().relative_to(environment)) for path in libraries}
    names = {name for name, package in packages.items() if bundled.intersection(package["files"])}

    index = INDEX
    for name in sorted(names.union(LINKED_IN)):
        package = packages[name]
        index += f"{name} {package['version']} ({package['build']}): {package['license']}\n"
        (folder / name).mkdir(parents=True)
        files = licence_files(package, packages, environment)
        for path in files:
            shutil.copyfile(path, folder / name / path.name)
        if not files:
            print(
                f"warning: conda's cache has lost the licence of {name}; before you distribute "
                f"snncc, delete {environment} and let ./dev create it again",
                file=sys.stderr,
            )
    (folder / "README").write_text(index)


def make_empty(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snncc", type=Path, help="the compiler in the build folder")
    parser.add_argument("environment", type=Path)
    parser.add_argument("prefix", type=Path)
    arguments = parser.parse_args()
    environment = arguments.environment.resolve()

    libraries = shared_libraries(arguments.snncc, environment)
    folder = make_empty(arguments.prefix / "lib/snncc/bundled")
    for library in libraries:
        strip = [environment / "bin/llvm-objcopy", "--strip-debug", library, folder / library.name]
        subprocess.run(strip, check=True)
    copy_licences(libraries, environment, make_empty(arguments.prefix / "share/doc/snncc/licences"))


if __name__ == "__main__":
    main()
