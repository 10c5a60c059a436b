// The built-in neurons.

class SNN_NeuronOp<string mnemonic, bit leaky, bit currentBased, bit spiking,
                   string adaptation = "None">
    : SNN_StepOp<mnemonic, [Pure, SNN_NeuronOpInterface]> {
  let arguments = (ins StrAttr:$name, SNN_Frame:$input, Variadic<SNN_RealTensor>:$per_neuron,
                       DictionaryAttr:$coefficients, OptionalAttr<SNN_FiringAttr>:$firing);
  let results = (outs SNN_Frame:$output);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::Value":$input,
                   "const Coefficients &":$coefficients, "FiringAttr":$firing), [{
      detail::buildNeuron($_builder, $_state, name, input, coefficients, firing);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = "static NeuronForm getForm() { return {" # !if(leaky, "true", "false")
      # ", " # !if(currentBased, "true", "false") # ", " # !if(spiking, "true", "false")
      # ", Adaptation::" # adaptation # "}; }";
  let extraClassDefinition = [{
    mlir::ParseResult $cppClass::parse(mlir::OpAsmParser &parser, mlir::OperationState &state) {
      return detail::parseNeuron(parser, state, getForm());
    }
    void $cppClass::print(mlir::OpAsmPrinter &printer) { detail::printNeuron(printer, *this); }
    mlir::LogicalResult $cppClass::verify() { return detail::verifyNeuron(*this); }
  }];
}

def SNN_CubaLIFOp : SNN_NeuronOp<"cuba_lif", /*leaky=*/1, /*currentBased=*/1, /*spiking=*/1> {
  let summary = "current-based leaky integrate-and-fire neurons";
  let description = [{
    The other built-in neurons are variations on this one. With input `x`, and the previous
    step's spike `p`, a step is this, in f32 and from left to right:

    ```
    i = current_decay * i + current_gain * x
    u = decay * v + (1 - decay) * v_leak + gain * i
    delayed:    v = R(u, p);  s = F(v)
    immediate:  s = F(u);     v = R(u, s)
    guarded:    s = F(u - threshold * (v > threshold));  v = R(u, s)
    v = max(v, v_min)
    ```

    State starts at `i = p = 0`, and `v` at `v_start`, or else at `v_leak` or 0. Each coefficient is
    a literal, or a parameter with a value for each neuron. A parameter of another shape is written
    with its type, as `decay(%beta : tensor<16x1x1xf32>)`, and broadcasts as in NumPy. The gains,
    `v_leak` and `v_min` may be left out with their terms. A threshold of `inf` is never reached,
    and an infinite threshold is never subtracted.

    | Clause | Meaning |
    |---|---|
    | `fire(gt)`, the default | `F(u) = u > threshold` |
    | `fire(ge)` | `F(u) = u >= threshold` |
    | `fire(multi)` | `F(u) = max(0, floor(u / threshold))`; the output is counts |
    | `reset(subtract, TIMING)` | `R(u, s) = u - s * threshold` |
    | `reset(zero, TIMING)` | `R(u, s)` is `v_reset`, or 0, where `s > 0`, and `u` elsewhere |
    | `reset(none)` | `s = F(u);  v = u` |
    | `output(previous)` | The output is `p` instead of `s` |

    ```mlir
    %s = snn.cuba_lif "hidden" %i current_decay(0.5) decay(%beta) threshold(1.0)
        reset(subtract, delayed) : <64 x f32> -> <64 x spikes>
    ```
  }];
}

def SNN_LIFOp : SNN_NeuronOp<"lif", /*leaky=*/1, /*currentBased=*/0, /*spiking=*/1> {
  let summary = "leaky integrate-and-fire neurons";
  let description = [{ `snn.cuba_lif` with `i = x`. }];
}

def SNN_ALIFOp : SNN_NeuronOp<"alif", /*leaky=*/1, /*currentBased=*/0, /*spiking=*/1, "Threshold"> {
  let summary = "leaky integrate-and-fire neurons with an adaptive threshold";
  let description = [{
    `snn.lif` in which spikes raise the threshold for a while. `a` starts at 0, and each step begins:

    ```
    a = adapt_decay * a + adapt_gain * p
    ```

    The rest of the step has `threshold + a` in place of `threshold`, for the reset too.
  }];
}

def SNN_AdLIFOp : SNN_NeuronOp<"adlif", /*leaky=*/1, /*currentBased=*/0, /*spiking=*/1, "Current"> {
  let summary = "leaky integrate-and-fire neurons with an adaptation current";
  let description = [{
    `snn.lif` in which spikes and the membrane drive a current that opposes the input. `a` starts
    at 0, and each step begins as below. `adapt_coupling` may be left out with its term.

    ```
    a = adapt_decay * a + adapt_gain * p + adapt_coupling * v
    i = x - a
    ```
  }];
}

def SNN_IFOp : SNN_NeuronOp<"if", /*leaky=*/0, /*currentBased=*/0, /*spiking=*/1> {
  let summary = "integrate-and-fire neurons";
  let description = [{ `snn.lif` with `u = v + gain * x`. }];
}

def SNN_CubaLIOp : SNN_NeuronOp<"cuba_li", /*leaky=*/1, /*currentBased=*/1, /*spiking=*/0> {
  let summary = "current-based leaky integrators";
  let description = [{ `snn.cuba_lif` without spikes: `v = u`, which is also the output. }];
}

def SNN_LIOp : SNN_NeuronOp<"li", /*leaky=*/1, /*currentBased=*/0, /*spiking=*/0> {
  let summary = "leaky integrators";
  let description = [{ `snn.cuba_li` with `i = x`. }];
}

def SNN_IOp : SNN_NeuronOp<"i", /*leaky=*/0, /*currentBased=*/0, /*spiking=*/0> {
  let summary = "integrators";
  let description = [{ `snn.li` with `u = v + gain * x`. }];
}
