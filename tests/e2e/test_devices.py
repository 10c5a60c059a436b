"""Choosing a device, loading code on it, and all that can go wrong there, on the simulator."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from gpu import GPUSIM, INCOMPLETE_GPUSIM, infer_on_gpu, simulated, trace_on_gpu, without_driver
from handwritten import random_spikes, write_model
from programs import SNNCC, assert_same_bytes, infer, refusal, run, run_json

# For each stage, a call of it, and its errors with words from the cause and from the cure.
DRIVER_ERRORS = {
    "cuInit": {
        34: ("stub library", "LD_LIBRARY_PATH"),
        46: ("busy", "exclusive"),
        100: ("finds no GPU", "CUDA_VISIBLE_DEVICES"),
        101: ("number", "CUDA_VISIBLE_DEVICES"),
        802: ("not ready", "fabricmanager"),
        803: ("different versions", "reboot"),
        804: ("compatibility package", "cuda-compat"),
        999: ("does not give", "nvidia_uvm"),
        4321: ("does not know", "dmesg"),
    },
    "cuModuleLoadDataEx": {
        200: ("cannot read", "--ptxas"),
        209: ("no code for this GPU", "--gpu"),
        218: ("cannot compile", "update the driver"),
        221: ("PTX compiler", "reinstall"),
        222: ("too old", "update the driver"),
        223: ("disabled", "CUDA_DISABLE_PTX_JIT"),
    },
    "cuModuleGetFunction": {500: ("kernel is missing", "compile the model again")},
    "cuMemAlloc": {2: ("out of memory", "nvidia-smi")},
    "cuLaunchKernel": {
        1: ("invalid", "report"),
        2: ("out of memory", "nvidia-smi"),
        701: ("more resources", "--gpu"),
        700: ("illegal address", "restart"),
        702: ("timeout", "--chunk"),
        715: ("illegal instruction", "restart"),
        716: ("misaligned address", "restart"),
        719: ("failed while it ran", "restart"),
    },
}


@dataclass
class Net:
    """A compiled layer of spiking neurons, an input, and the CPU's output for it."""

    program: Path
    input: Path
    expected: np.ndarray

    @classmethod
    def build(cls, folder, *options, inputs=21, neurons=5, threshold=1.0):
        takes, currents, gives = f"{inputs} x spikes", f"{neurons} x f32", f"{neurons} x spikes"
        body = f"""%i = snn.linear %x, %w : <{takes}> -> <{currents}>
    %y = snn.lif "hidden" %i decay(0.8) threshold({threshold:.1f}) reset(subtract, immediate)
        : <{currents}> -> <{gives}>"""
        weights = np.random.default_rng(0).normal(0.05, 0.4, (inputs, neurons))
        program, x = folder / "net", folder / "x.npy"
        run(SNNCC, write_model(folder, takes, gives, body, w=weights), "-o", program, *options)
        np.save(x, random_spikes((11, 12, inputs)))
        return cls(program, x, infer(program, x, "--device", "cpu"))

    def check_runs(self, folder, env, *options, on):
        """Checks that `run` gives the CPU's bytes on that device. Returns its standard error."""
        output = folder / "y.npy"
        result = run(self.program, "run", self.input, "-o", output, "--json", *options, env=env)
        assert json.loads(result.stdout)["device"] == on
        assert_same_bytes(np.load(output), self.expected)
        return result.stderr

    def check_unusable(self, folder, env, cause, cure, *options):
        """`cuda` must stop and leave nothing, `auto` must go on, and both must say why."""
        output = folder / "old.npy"
        output.write_text("old")
        before = sorted(folder.iterdir())
        command = [self.program, "run", self.input, "-o", output, "--json", *options]
        result = run(*command, "--device", "cuda", env=env, status=3)
        error, note = own_lines(result.stderr)
        assert re.match(r"cuda(:0)?: error: ", error)
        assert cause in error
        assert cure in note
        assert not result.stdout
        assert output.read_text() == "old"
        assert sorted(folder.iterdir()) == before

        (line,) = own_lines(self.check_runs(folder, env, *options, on="cpu"))
        assert "using the CPU" in line
        assert cause in line
        assert cure in line


def own_lines(stderr):
    return [line for line in stderr.splitlines() if not line.startswith("gpusim:")]


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    built = Net.build(tmp_path_factory.mktemp("net"), "--gpu", "sm_61,sm_86")
    assert built.expected.any()
    return built


def call_number(net, call, share, *options):
    """The number of a call that comes after the self-test, so far through a run."""
    of_one = trace_on_gpu(net.program, np.load(net.input)[:1, :1], *options)[1].calls[call]
    of_all = trace_on_gpu(net.program, net.input, *options)[1].calls[call]
    assert of_all > of_one
    return of_one + round(share * (of_all - of_one))


# Choosing a device


@pytest.mark.parametrize("options", [[], ["--device", "auto"], ["--device", "cuda"]])
def test_takes_the_gpu_quietly(net, options, tmp_path):
    assert net.check_runs(tmp_path, simulated(), *options, on="cuda:0") == ""


def test_gpus_are_chosen_by_number(net, tmp_path):
    env = simulated(devices=2)
    net.check_runs(tmp_path, env, "--device", "cuda:1", on="cuda:1")
    result = run(net.program, "run", net.input, "--device", "cuda:2", env=env, status=3)
    assert "cuda:2: error: there is no such device" in result.stderr
    assert "2 GPUs" in result.stderr


def test_auto_goes_on_to_the_next_gpu(net, tmp_path):
    env = simulated(devices=2, fail="cuDevicePrimaryCtxRetain:46@1")
    (line,) = net.check_runs(tmp_path, env, on="cuda:1").splitlines()
    assert "using cuda:1 instead of cuda:0: the GPU is busy" in line
    run(net.program, "run", net.input, "--device", "cuda", env=env, status=3)


def test_the_driver_is_not_opened_for_the_cpu(net, tmp_path):
    trace = tmp_path / "trace.json"
    env = simulated(trace=trace)
    isa = run_json(net.program, "info", env=env)["isas"][0]
    assert net.check_runs(tmp_path, env, "--device", "cpu", on="cpu") == ""
    assert net.check_runs(tmp_path, env, "--isa", isa, on="cpu") == ""

    without_code = Net.build(tmp_path, "--gpu", "none")
    assert without_code.check_runs(tmp_path, env, on="cpu") == ""
    result = run(without_code.program, "run", net.input, "--device", "cuda", env=env, status=3)
    assert "no GPU code" in result.stderr
    assert not trace.exists()


@without_driver
def test_without_a_driver(net, tmp_path):
    assert net.check_runs(tmp_path, None, on="cpu") == ""
    result = run(net.program, "run", net.input, "--device", "cuda", status=3)
    assert "no NVIDIA driver is installed" in result.stderr
    assert "install the driver" in result.stderr


def test_other_cuda_libraries_have_no_effect(net, tmp_path):
    libraries = tmp_path / "lib"
    libraries.mkdir()
    names = "cuda.so cudart.so.12 cudnn.so.9 cublas.so.12 nvrtc.so.12 torch_cuda.so stdc++.so.6"
    for name in names.split():
        (libraries / f"lib{name}").write_text("loading this would fail")
    env = simulated() | {"LD_LIBRARY_PATH": f"{libraries}:{GPUSIM}"}
    assert net.check_runs(tmp_path, env, on="cuda:0") == ""


# Loading code


def test_a_refused_cubin_gives_way_to_ptx(net):
    if not run_json(net.program, "info")["gpu_code"]["sm_86"]["cubin"]:
        pytest.skip("snncc found no ptxas")
    output, trace = trace_on_gpu(net.program, net.input, sm=86)
    assert_same_bytes(output, net.expected)
    assert [(m["kind"], m["result"]) for m in trace.modules] == [("cubin", 209), ("ptx", 0)]


@pytest.mark.parametrize(
    "settings",
    [{"sm": 130}, {"sm": 87}, {"sm": 86, "driver": 11040}],
    ids=["newer GPU", "integrated GPU", "older driver"],
)
def test_only_ptx_is_offered_where_no_cubin_suits(net, settings):
    output, trace = trace_on_gpu(net.program, net.input, **settings)
    assert_same_bytes(output, net.expected)
    assert [(m["kind"], m["result"]) for m in trace.modules] == [("ptx", 0)]
    assert trace.executed("mma") > 0


def test_an_old_driver_takes_older_ptx(net):
    output, trace = trace_on_gpu(net.program, net.input, driver=10020)
    assert_same_bytes(output, net.expected)
    assert [module["result"] for module in trace.modules] == [222, 0]
    assert trace.modules[-1]["sm"] == 61


def test_a_driver_too_old_for_any_ptx(tmp_path):
    newer = Net.build(tmp_path, "--gpu", "sm_86")
    cause = "too old for this program's PTX: it supports CUDA 10.2, but PTX 7."
    newer.check_unusable(tmp_path, simulated(driver=10020), cause, "update the driver")
    # This is what a real driver of that age says.
    env = simulated(driver=10020, fail="cuModuleLoadDataEx:218")
    newer.check_unusable(tmp_path, env, cause, "update the driver")


def test_the_ptx_compilers_log_is_shown(net, tmp_path):
    damaged = Net(tmp_path / "net", net.input, net.expected)
    shutil.copy(f"{net.program}.snnw", tmp_path)
    shutil.copy(net.program, tmp_path)
    damaged.program.write_bytes(net.program.read_bytes().replace(b"ld.param", b"xy.param"))
    damaged.check_unusable(tmp_path, simulated(), "xy", "update the driver")


def test_a_gpu_without_code(net, tmp_path):
    net.check_unusable(tmp_path, simulated(sm=53), "compiled for sm_61, sm_86", "--gpu sm_53")


# Failures


@pytest.mark.parametrize(
    ("call", "code"), [(call, code) for call, codes in DRIVER_ERRORS.items() for code in codes]
)
def test_each_error_has_a_cause_and_a_cure(net, call, code, tmp_path):
    net.check_unusable(tmp_path, simulated(fail=f"{call}:{code}"), *DRIVER_ERRORS[call][code])


def test_no_call_fails_unnoticed(net, tmp_path):
    calls = trace_on_gpu(net.program, net.input)[1].calls.keys()
    for call in calls - {"cuMemFree_v2", "cuModuleUnload", "cuGetErrorName"}:
        net.check_unusable(tmp_path, simulated(fail=f"{call}:999"), call, "reboot")


def test_the_stub_is_named(net, tmp_path):
    net.check_unusable(tmp_path, simulated(fail="cuInit:34"), f"{GPUSIM}/libcuda.so.1", "stubs")


def test_a_driver_that_lacks_a_symbol(net, tmp_path):
    env = simulated(INCOMPLETE_GPUSIM)
    net.check_unusable(tmp_path, env, "lacks the symbol cuMemGetInfo_v2", "reinstall")


def test_a_driver_that_cannot_be_loaded(net, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("cut short")
    net.check_unusable(tmp_path, simulated(tmp_path), f"{tmp_path}/libcuda.so.1", "reinstall")


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 1])
@pytest.mark.parametrize("call", ["cuLaunchKernel", "cuMemcpyDtoH_v2"])
def test_a_gpu_that_fails_part_way(net, call, share, tmp_path):
    options = ["--batch", 4, "--chunk", 5]
    env = simulated(fail=f"{call}:716@{call_number(net, call, share, *options)}")
    net.check_unusable(tmp_path, env, "misaligned address", "restart", *options)


def test_every_command_finishes_on_the_cpu(net, tmp_path):
    options = ["--batch", 4, "--chunk", 5]
    env = simulated(fail=f"cuLaunchKernel:700@{call_number(net, 'cuLaunchKernel', 0.5, *options)}")
    np.save(tmp_path / "y.npy", net.expected)

    def printed(*command):
        assert not run(
            net.program, *command, *options, "--device", "cuda", env=env, status=3
        ).stdout
        result = run(net.program, *command, *options, env=env)
        (line,) = result.stderr.splitlines()
        assert "using the CPU instead of cuda:0" in line
        return result.stdout

    assert printed("run", net.input) == run(net.program, "run", net.input).stdout
    compare = ["compare", net.input, tmp_path / "y.npy", "--json"]
    assert printed(*compare) == run(net.program, *compare).stdout
    assert json.loads(printed("bench", net.input, "--json"))["device"] == "cpu"


# The self-test


def test_the_self_test_catches_a_wrong_kernel(net, tmp_path):
    net.check_unusable(tmp_path, simulated(miscompute="mma"), "self-test failed", "--device cpu")


def test_the_self_test_sees_through_a_silent_output(tmp_path):
    silent = Net.build(tmp_path, "--gpu", "sm_86", threshold=1e9)
    assert not silent.expected.any()
    silent.check_unusable(tmp_path, simulated(miscompute="mma"), "of layer 'hidden'", "report")


def test_a_model_that_overflows_in_the_self_test(tmp_path):
    body = """%i = snn.linear %x, %w : <3 x counts> -> <2 x f32>
    %y = snn.lif "eager" %i decay(0.5) threshold(1.0) fire(multi) reset(subtract, immediate)
        : <2 x f32> -> <2 x counts>"""
    model = write_model(tmp_path, "3 x counts", "2 x counts", body, w=np.full((3, 2), 100))
    program = tmp_path / "net"
    run(SNNCC, model, "-o", program, "--gpu", "sm_86")
    x = np.zeros((5, 4, 3), np.uint8)
    x[:, :, 1] = 2
    assert_same_bytes(infer_on_gpu(program, x), infer(program, x))

    x[3, 2] = 1
    np.save(tmp_path / "x.npy", x)
    command = [program, "run", tmp_path / "x.npy", "--batch", 2]
    assert refusal(*command, env=simulated(), naming=["sample 3", "eager"]) in refusal(*command)
    result = run(*command, "--device", "cuda", env=simulated(miscompute="mma"), status=3)
    assert "self-test failed" in result.stderr


# Memory and copies


def test_odd_sizes(tmp_path):
    odd = Net.build(tmp_path, "--gpu", "sm_86", inputs=301, neurons=37)
    odd.check_runs(tmp_path, simulated(), "--batch", 11, "--chunk", 7, on="cuda:0")


def test_copies_are_few_and_packed(net):
    def traced(samples, steps, *options):
        return trace_on_gpu(net.program, random_spikes((samples, steps, 21)), *options)[1]

    short, long = traced(300, 1), traced(300, 21)
    assert long.launches == short.launches == traced(1, 1).launches
    assert long.calls == short.calls
    assert long.bytes_to_device - short.bytes_to_device == 300 * 20 * 4
    assert long.bytes_from_device - short.bytes_from_device == 300 * 20 * 5
    sums = ["--readout", "sum"]
    assert traced(3, 21, *sums).bytes_from_device == traced(3, 1, *sums).bytes_from_device


def test_memory_and_modules_are_freed(net):
    calls = trace_on_gpu(net.program, net.input, sm=87)[1].calls
    assert calls["cuMemFree_v2"] == calls["cuMemAlloc_v2"]
    assert calls["cuModuleUnload"] == calls["cuModuleLoadDataEx"]


def test_a_gpu_whose_memory_is_mostly_taken(net, tmp_path):
    np.save(tmp_path / "x.npy", random_spikes((1000, 3, 21)))
    many = Net(net.program, tmp_path / "x.npy", infer(net.program, tmp_path / "x.npy"))
    env = simulated(memory=32 << 10)
    (line,) = many.check_runs(tmp_path, env, "--device", "cuda", on="cuda:0").splitlines()
    assert "too little free memory for a batch of 1000" in line

    few = tmp_path / "few.npy"
    np.save(few, random_spikes((4, 3000, 21)))
    output, trace = trace_on_gpu(net.program, few, memory=32 << 10)
    assert_same_bytes(output, infer(net.program, few))
    assert trace.launch_count > trace_on_gpu(net.program, few)[1].launch_count

    net.check_unusable(tmp_path, simulated(memory=1000), "out of memory", "stop other programs")


def test_bench_names_the_gpu(net):
    report = run_json(net.program, "bench", net.input, env=simulated())
    assert (report["device"], report["batch"]) == ("cuda:0", 11)
