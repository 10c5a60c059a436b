"""Holds compiled code to the bytes of `snncc reference --exact`, on each CPU variant and GPU."""

from aarch64 import QEMU, infer_emulated
from gpu import infer_on_gpu
from gpu_code import GENERATIONS, gpu_list
from programs import assert_same_bytes, infer, reference, runnable_isas, snncc


def exact_everywhere(model, inputs, *options, sms=(61, 75, 87), schedules=("auto",), folder=None):
    """What the reference gives, once the program has given it too, whole and in pieces.

    Between them, the default GPUs have dp4a and both shapes of integer mma. The program stays in
    `folder`, by default the model's, under the model's name without its suffix.
    """
    expected = reference(model, inputs, "--exact", *options)
    program = (folder or model.parent) / model.stem

    if QEMU:  # Without it, test_aarch64.py reports the skip.
        snncc(model, "-o", program, "--target", "aarch64", "--gpu", "none", *options)
        assert_same_bytes(infer_emulated(program, inputs), expected)

    for schedule in schedules:
        gpus = gpu_list(sms) or "none"
        snncc(model, "-o", program, "--gpu", gpus, "--schedule", schedule, *options)
        for isa in runnable_isas(program):
            for pieces in [(), ("--batch", 2, "--chunk", 3)]:
                assert_same_bytes(infer(program, inputs, "--isa", isa, *pieces), expected)
        for sm in sms:
            print(f"{schedule} on sm_{sm}")  # pytest shows it if the test fails.
            chunk = 13 if sm == sms[-1] else 5  # More and less than a tile of steps.
            for pieces in [(), ("--batch", 2, "--chunk", chunk)]:
                assert_same_bytes(infer_on_gpu(program, inputs, *pieces, sm=sm), expected)
    return expected


def exact_on_cpus(model, inputs):
    return exact_everywhere(model, inputs, sms=())


def exact_in_each_schedule(model, inputs, sms=GENERATIONS, schedules=("fused", "general")):
    return exact_everywhere(model, inputs, sms=sms, schedules=schedules)
