"""Random neurons: the built-in ones with every clause, and cells with equations of their own."""

import numpy as np
import values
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


def neurons(dice, net, source, kind=None, leaks=True):
    kind = kind or dice.weighted({"spikes": 6, "counts": 2, "f32": 1})
    draw = cell if dice.chance(0.25) else built_in
    return draw(dice.part(), net, source, kind, leaks)


def coefficient(dice, net, name, shape, may_be_odd):
    if dice.chance(0.4):
        array = values.uniform(dice, shape, *RANGES[name])
        if may_be_odd and dice.chance(0.2):
            array.flat[:: dice.between(2, 9)] = dice.pick(0, 1, -0.5)
            return f"{name}({parameter(dice.part(), net, array)})"
        return f"{name}({net.parameter(array)})"
    if may_be_odd and dice.chance(0.15):
        return f"{name}({dice.pick(1.0, 0.0, -0.0)})"
    return f"{name}({values.uniform(dice, (), *RANGES[name]):.8e})"


def built_in(dice, net, source, kind, leaks):
    ops = INTEGRATORS if kind == "f32" else SPIKING
    op = dice.pick(*ops) if leaks else next(iter(ops))
    names, optional = ops[op]
    names = names + [name for name in optional if dice.chance(0.3)]
    clauses = []
    if kind != "f32":
        reset = dice.pick("subtract", "zero")
        timing = dice.pick("immediate", "delayed", "guarded")
        if not leaks and dice.chance(0.5):
            reset, timing = "zero", "delayed"  # A step without input or spike then matters.
        names += ["threshold"] + ["v_min"] * dice.chance(0.3)
        names += ["v_reset"] * (reset == "zero" and dice.chance(0.5))
        clauses += [
            f"fire({'multi' if kind == 'counts' else dice.pick('gt', 'ge')})",
            f"reset({reset}, {timing})",
            *["output(previous)"] * dice.chance(0.2),
        ]
    # An odd threshold makes multiple spikes overflow at once.
    coefficients = [
        coefficient(dice.part(), net, name, source.shape, (name, kind) != ("threshold", "counts"))
        for name in names
    ]
    text = f"snn.{op} NAME {source.name} {' '.join(coefficients + clauses)}"
    return net.op(f"{text}\n    : {source.type} -> RESULT", [source], source.shape, kind)


class Equations:
    """The body of a cell."""

    USUAL = (1.0, 0.5, 0.0, -0.0, -1.0, 0.3, 2.0, -0.75)
    EXTREME = (1e-31, 1e-40, 3e9, -3e9, 100.0, 3e38, np.inf, -np.inf, np.nan)
    PREDICATES = "ogt oge olt ole ugt uge ult ule one une oeq ueq ord uno"

    def __init__(self, net, reals):
        self.net, self.reals, self.lines = net, reals, []

    def op(self, text):
        name = self.net.new_name()
        self.lines.append(f"{name} = {text}")
        return name

    def real(self, op, *operands):
        return self.op(f"{op} {', '.join(operands)} : f32")

    def number(self, value):
        return self.op(f"arith.constant 0x{np.float32(value).view(np.uint32):08X} : f32")

    def operand(self, dice):
        if dice.chance(0.35):
            return self.number(dice.pick(*(self.EXTREME if dice.chance(0.12) else self.USUAL)))
        return dice.pick(*reversed(self.reals))

    def condition(self, dice, value):
        predicates = self.PREDICATES.split()
        predicate = dice.pick(*(predicates if dice.chance(0.12) else predicates[:8]))
        other = self.operand(dice) if dice.chance(0.15) else self.number(dice.pick(0.5, 1, 0.1))
        holds = self.op(f"arith.cmpf {predicate}, {value}, {other} : f32")
        if not dice.chance(0.2):
            return holds
        if dice.chance(0.2):
            second = self.op(f"arith.constant {dice.pick('true', 'false')}")
        else:
            second = self.condition(dice.part(), dice.pick(*self.reals))
        return self.op(f"arith.{dice.pick('xori', 'ori', 'andi')} {holds}, {second} : i1")

    def whole(self, dice, value):
        number = self.op(f"arith.fptosi {value} : f32 to i32")
        if dice.chance(0.4):
            mask = self.op(f"arith.constant {dice.pick(1, 6, -1, 255)} : i32")
            return self.op(f"arith.{dice.pick('andi', 'ori', 'xori')} {number}, {mask} : i32")
        return number

    def transformed(self, dice, value):
        match dice.weighted({"binary": 5, "unary": 3, "select": 2, "flag": 1, "whole": 1}):
            case "binary":
                op = dice.pick("addf", "subf", "mulf", "divf", "minimumf", "maximumf")
                operands = [value, self.operand(dice)]
                return self.real(f"arith.{op}", *operands[:: dice.pick(1, -1)])
            case "unary":
                ops = ("absf", "floor", "ceil", "tanh", "exp", "sqrt")
                return self.real(dice.pick("arith.negf", *(f"math.{op}" for op in ops)), value)
            case "select":
                holds = self.condition(dice.part(), dice.pick(*self.reals))
                return self.real("arith.select", holds, self.operand(dice), value)
            case "flag":
                source = f"{self.condition(dice.part(), value)} : i1"
            case "whole":
                source = f"{self.whole(dice, value)} : i32"
        converted = self.op(f"arith.{dice.pick('sitofp', 'uitofp')} {source} to f32")
        return self.real("arith.subf", value, converted)

    def output(self, dice, value, kind):
        if kind == "spikes":
            return f"{self.condition(dice, value)} : i1"
        if kind == "f32":
            return f"{value} : f32"
        if not dice.chance(0.05):  # Otherwise a count is likely to be out of range.
            size = self.real("math.absf", value)
            value = self.real("arith.minimumf", size, self.number(dice.pick(3, 7, 255.5)))
        return f"{self.op(f'arith.fptosi {value} : f32 to i32')} : i32"


def cell(dice, net, source, kind, leaks):
    """A voltage that takes the inputs, and then goes through random arithmetic."""
    alike = [frame for frame in net.frames if frame.shape == source.shape]
    sources = [source] + [dice.pick(*alike)] * (leaks and dice.chance(0.25))

    def per_neuron():
        return net.parameter(values.uniform(dice.part(), source.shape, -0.5, 1))

    inputs = {net.new_name(): frame.typed for frame in sources}
    params = {net.new_name(): per_neuron() for _ in range(dice.between(0, 2))}
    state = {
        net.new_name(): per_neuron() if dice.chance(0.2) else dice.pick(0.0, 0.0, -0.0, 0.75)
        for _ in range(dice.pick(0, 1, 1, 1, 2, 3))
    }
    body = Equations(net, [*state, *params, *inputs])
    value, *terms = *inputs, *state
    for term in terms:
        scaled = body.real("arith.mulf", term, body.number(0.4)) if leaks else term
        value = body.real("arith.addf", value, scaled)
    results = [value]
    for step in [dice.part() for _ in range(dice.between(0, 5))]:
        body.reals.append(results[-1])
        results.append(body.transformed(step, results[-1]))
    output = body.output(dice.part(), results[-1], kind)
    kept = [dice.pick(*results, *body.reals) for _ in state]

    def listed(keyword, items):
        return f" {keyword}({', '.join(items)})" if items else ""

    header = (
        listed("", [f"{name} = {frame}" for name, frame in inputs.items()])
        + listed("params", [f"{name} = {array}" for name, array in params.items()])
        + listed("state", [f"{name[1:]}: {name} = {start}" for name, start in state.items()])
    )
    lines = "".join(f"  {line}\n" for line in body.lines)
    text = f"snn.cell NAME{header} -> RESULT {{\n{lines}  snn.next {output}{listed('state', kept)}"
    work = 5 * len(body.lines) * source.size
    return net.op(f"{text}\n}}", sources, source.shape, kind, work=work)
