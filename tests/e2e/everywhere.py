"""Holds compiled code to the bytes of `snncc reference --exact`, on each CPU variant and GPU."""

from aarch64 import check_on_aarch64
from gpu import infer_on_gpu
from gpu_code import gpu_list
from programs import SNNCC, assert_same_bytes, infer, reference, run, run_json

# Between them: dp4a, and both shapes of integer mma.
SMS = [61, 75, 87]


def exact_everywhere(model, inputs, folder, *options, sms=SMS):
    """What the reference gives, once the program has given it too, whole and in chunks."""
    expected = reference(model, inputs, "--exact", *options)
    program = folder / "everywhere"
    run(SNNCC, model, "-o", program, "--gpu", gpu_list(sms), *options)
    for isa in run_json(program, "info")["isas"]:
        assert_same_bytes(infer(program, inputs, "--isa", isa), expected)
        assert_same_bytes(
            infer(program, inputs, "--isa", isa, "--chunk", 3, "--batch", 2), expected
        )
    check_on_aarch64(model, inputs, expected, folder, *options)
    for sm in sms:
        assert_same_bytes(
            infer_on_gpu(program, inputs, "--chunk", 5, "--batch", 2, sm=sm), expected
        )
    return expected
