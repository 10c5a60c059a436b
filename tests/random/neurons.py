"""Random neurons: the built-in ones with every clause, or a cell."""

from math import inf

import values
from cells import cell
from connections import parameter

# Each coefficient's usual range.
RANGES = {
    "decay": (0.3, 1.0),
    "current_decay": (0.0, 0.8),
    "gain": (0.5, 1.5),
    "current_gain": (0.3, 1.2),
    "v_leak": (-0.3, 0.6),
    "threshold": (0.3, 1.3),
    "v_reset": (-0.5, 0.3),
    "v_min": (-1.0, 0.1),
    "v_start": (-0.5, 0.8),
    "adapt_decay": (0.5, 1.0),
    "adapt_gain": (0.0, 0.5),
    "adapt_coupling": (-0.1, 0.2),
}
# The coefficients that each op needs, and those that it may have.
INTEGRATORS = {
    "i": ([], ["gain"]),
    "li": (["decay"], ["gain", "v_leak"]),
    "cuba_li": (["decay", "current_decay"], ["gain", "v_leak", "current_gain"]),
}
SPIKING = {f"{name}f": coefficients for name, coefficients in INTEGRATORS.items()} | {
    "alif": (["decay", "adapt_decay", "adapt_gain"], ["gain", "v_leak"]),
    "adlif": (["decay", "adapt_decay", "adapt_gain"], ["gain", "v_leak", "adapt_coupling"]),
}


def random_kind(dice):
    return dice.weighted({"spikes": 6, "counts": 2, "f32": 1})


def neurons(dice, net, source, kind=None, leaks=True):
    kind = kind or random_kind(dice)
    draw = cell if dice.chance(0.25) else built_in
    return draw(dice.part(), net, source, kind, leaks)


def coefficient(dice, net, name, shape, may_be_odd):
    if dice.chance(0.4):
        array = values.per_neuron(dice, shape, *RANGES[name])
        some = slice(dice.pick(1, 0), None, dice.between(2, 9))
        if name == "threshold" and dice.chance(0.15):
            array.flat[some] = inf
        elif may_be_odd and dice.chance(0.2):
            array.flat[some] = dice.pick(0, 1, -0.5)
            return f"{name}({parameter(dice.part(), net, array)}{net.type_of(array, shape)})"
        return f"{name}({net.parameter(array)}{net.type_of(array, shape)})"
    if name == "threshold" and dice.chance(0.03):
        return "threshold(inf)"
    if may_be_odd and dice.chance(0.15):
        return f"{name}({dice.pick(1.0, 0.0, -0.0)})"
    return f"{name}({values.uniform(dice, (), *RANGES[name]):.8e})"


def built_in(dice, net, source, kind, leaks):
    ops = INTEGRATORS if kind == "f32" else SPIKING
    op = dice.pick(*ops) if leaks else next(iter(ops))
    names, optional = ops[op]
    names = names + [name for name in [*optional, "v_start"] if dice.chance(0.3)]
    clauses = []
    if kind != "f32":
        reset = dice.weighted({"subtract": 4, "zero": 4, "none": 1})
        timing = dice.pick("immediate", "delayed", "guarded")
        if not leaks and dice.chance(0.5):
            reset, timing = "zero", "delayed"  # A step without input or spike then matters.
        names += ["threshold"] + ["v_min"] * dice.chance(0.3)
        names += ["v_reset"] * (reset == "zero" and dice.chance(0.5))
        clauses += [
            f"fire({'multi' if kind == 'counts' else dice.pick('gt', 'ge')})",
            "reset(none)" if reset == "none" else f"reset({reset}, {timing})",
            *["output(previous)"] * dice.chance(0.2),
        ]
    # An odd threshold makes multiple spikes overflow at once.
    coefficients = [
        coefficient(dice.part(), net, name, source.shape, (name, kind) != ("threshold", "counts"))
        for name in names
    ]
    text = f"snn.{op} NAME {source.name} {' '.join(coefficients + clauses)}"
    output = net.op(f"{text}\n    : {source.type} -> RESULT", [source], source.shape, kind)
    if dice.chance(0.15):
        variables = ["v", *"i" * ("current_decay" in names), *"ap" * ("adapt_decay" in names)]
        text = f'snn.state "{dice.pick(*variables)}" of {output.typed} -> RESULT'
        net.op(text, [output], output.shape, "f32")
        if dice.chance(0.7):  # Otherwise the next stage reads the state, and not the output.
            net.frames.append(output)
    return output
