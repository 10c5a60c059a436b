"""The build's check of the dependencies between folders."""

import pytest
from programs import ROOT, run


def check(root, file, line, status):
    (root / file).parent.mkdir(parents=True)
    (root / file).write_text(f"#include <vector>\n{line}\n")
    script = ROOT / "cmake/CheckIncludes.cmake"
    return " ".join(run("cmake", f"-DROOT={root}", "-P", script, status=status).stderr.split())


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("dialect/Ops.cpp", "compiler/Aliases.h"),
        ("dialect/Ops.td", "compiler/transforms/Passes.td"),
        ("compiler/reference/ops/Cell.cpp", "compiler/transforms/utils/IntWeights.h"),
        ("compiler/reference/ops/Cell.cpp", "compiler/code/Code.h"),
        ("compiler/reference/ops/Cell.cpp", "../transforms/IntWeights.h"),
        ("compiler/codegen/cpu/kernels/Cells.h", "compiler/codegen/gpu/Target.h"),
        ("compiler/driver/pipeline/Compile.cpp", "runtime/session/Session.h"),
        ("compiler/unlisted/New.cpp", "dialect/Ops.h"),
        ("runtime/formats/npy/Npy.cpp", "llvm/ADT/StringRef.h"),
        ("runtime/formats/npy/Npy.cpp", "hdf5.h"),
        ("runtime/runner/report/Report.cpp", "runtime/session/Session.h"),
        ("runtime/support/Text.cpp", "runtime/formats/array/Port.h"),
        ("runtime/formats/events/Events.h", "runtime/formats/csv/CsvReader.h"),
        ("runtime/device/cuda/Gpu.cpp", "runtime/model/Model.h"),
        ("runtime/device/cuda/Gpu.cpp", "runtime/device/cpu/CpuDevice.h"),
        ("runtime/device/Program.cpp", "runtime/device/cuda/Gpu.h"),
        ("runtime/model/Model.cpp", "runtime/session/Session.h"),
        ("runtime/runner/compare/Cause.h", "runtime/runner/commands/Commands.h"),
        ("tests/gpusim/isa/Mma.cpp", "compiler/target/Gpu.h"),
    ],
)
def test_a_breach_is_named(tmp_path, file, header):
    assert f"{file} includes {header}" in check(tmp_path, file, f'#include "{header}"', status=1)


def test_an_allowed_include_passes(tmp_path):
    assert not check(
        tmp_path, "compiler/import/nir/graph/Read.cpp", '#include "runtime/support/Text.h"', 0
    )
