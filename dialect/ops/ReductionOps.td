// Sums and maxima along axes, and the normalisations.

class SNN_AlongAxesOp<string mnemonic> : SNN_StepOp<mnemonic, [Pure]> {
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, DenseI64ArrayAttr:$axes);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = "($name^)? $input `axes` $axes attr-dict `:` type($input) `->` type($output)";
  let hasVerifier = 1;
}

def SNN_SumOp : SNN_AlongAxesOp<"sum"> {
  let summary = "adds up a frame along some axes";
  let description = [{
    The result drops those axes, or keeps each with a length of 1. If it drops them all, its shape
    is `[1]`. An axis of -1 is the last.

    ```mlir
    %votes = snn.sum %s axes [1] : <11x10 x spikes> -> <11 x counts>
    ```

    Spikes and counts are summed exactly. They give counts, if those cannot pass 65,535, or else f32
    where the result's type says so, which rounds the sum once. Reals are added in f32, from zero
    and in row-major order.
  }];
}

def SNN_MeanOp : SNN_AlongAxesOp<"mean"> {
  let summary = "the average of a frame along some axes";
  let description = [{
    It is `snn.sum` as f32, divided by the number of its terms.

    ```mlir
    %pooled = snn.mean %s axes [1, 2] : <64x8x8 x spikes> -> <64 x f32>
    ```
  }];
}

def SNN_MaxOp : SNN_AlongAxesOp<"max"> {
  let summary = "the largest value of a frame along some axes";
  let description = [{
    The axes and the result's shape are as for `snn.sum`. Spikes stay spikes, and counts stay
    counts. Reals are compared in row-major order, and a NaN wins.

    ```mlir
    %any = snn.max %s axes [0] : <16x32 x spikes> -> <1x32 x spikes>
    ```
  }];
}

def SNN_SoftmaxOp : SNN_StepOp<"softmax", [Pure]> {
  let summary = "the softmax along the last axis";
  let description = [{
    With `snn.max`, `snn.sum` and a cell's `exp`, it is `e = exp(x - max(x))`, and then
    `e / sum(e)`. The input may be of any kind, and the result is f32.

    ```mlir
    %a = snn.softmax %v : <20 x f32>
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input attr-dict `:` custom<RealResult>(type($input), type($output))
  }];
  let hasVerifier = 1;
}

def SNN_BatchNormOp : SNN_StepOp<"batch_norm", [Pure, AttrSizedOperandSegments]> {
  let summary = "batch normalisation with fixed statistics";
  let description = [{
    As PyTorch's in evaluation mode. Each parameter has a value for each index along axis 0, or
    along the one that `axis(N)` names. `scale` and `shift` may be left out, and are then 1 and 0.

    ```mlir
    %n = snn.batch_norm %i mean(%m) variance(%v) scale(%g) shift(%b) epsilon(1.0e-5) : <16x8x8 x f32>
    ```

    It is `x * factor + offset`, in f32, where these two are computed at compile time:

    ```
    factor = scale / sqrt(variance + epsilon)
    offset = shift - mean * factor
    ```

    After a product it folds into that layer: the sums take their factor and offset on their way to
    the neurons. The weights are rounded as they would be without it.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, SNN_RealTensor:$mean,
                       SNN_RealTensor:$variance, Optional<SNN_RealTensor>:$scale,
                       Optional<SNN_RealTensor>:$shift, F32Attr:$epsilon,
                       OptionalAttr<I64Attr>:$axis);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input `mean` `(` $mean `)` `variance` `(` $variance `)`
    (`scale` `(` $scale^ `)`)? (`shift` `(` $shift^ `)`)? `epsilon` `(` custom<Literal>($epsilon) `)`
    (`axis` `(` $axis^ `)`)? attr-dict `:` custom<RealResult>(type($input), type($output)) ``
    custom<AxisType>(ref(type($input)), ref($axis), ref($mean), type($mean)) ``
    custom<AxisType>(ref(type($input)), ref($axis), ref($variance), type($variance)) ``
    custom<AxisType>(ref(type($input)), ref($axis), ref($scale), type($scale)) ``
    custom<AxisType>(ref(type($input)), ref($axis), ref($shift), type($shift))
  }];
  let extraClassDeclaration = [{
    /// Counted from the front.
    int64_t getChannelAxis();
  }];
  let hasVerifier = 1;
}

def SNN_LayerNormOp : SNN_StepOp<"layer_norm", [Pure, AttrSizedOperandSegments]> {
  let summary = "layer normalisation along the last axis";
  let description = [{
    As PyTorch's. `scale` and `shift` have a value for each index along the last axis, and may be
    left out with their terms. To normalise over several axes, reshape them into one.

    ```mlir
    %n = snn.layer_norm %x scale(%g) shift(%b) epsilon(1.0e-5) : <16x32 x f32>
    ```

    The input may be of any kind. With `snn.mean` along the last axis, it is this, in f32:

    ```
    d = x - mean(x)
    y = d / sqrt(mean(d * d) + epsilon) * scale + shift
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input,
                       Optional<SNN_RealTensor>:$scale, Optional<SNN_RealTensor>:$shift,
                       F32Attr:$epsilon);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input (`scale` `(` $scale^ `)`)? (`shift` `(` $shift^ `)`)?
    `epsilon` `(` custom<Literal>($epsilon) `)` attr-dict
    `:` custom<RealResult>(type($input), type($output)) ``
    custom<AxisType>(ref(type($input)), "$_builder.getI64IntegerAttr(-1)", ref($scale), type($scale)) ``
    custom<AxisType>(ref(type($input)), "$_builder.getI64IntegerAttr(-1)", ref($shift), type($shift))
  }];
  let hasVerifier = 1;
}
