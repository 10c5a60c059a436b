// Connections other than a plain matrix: windows, delays and changes of shape.

def SNN_ConvOp : SNN_StepOp<"conv", [Pure]> {
  let summary = "a convolution in one or two dimensions";
  let description = [{
    As PyTorch's. Frames have their channels first. The weights are `[out, in / groups, kernel...]`,
    which also gives the number of groups. The bias has a value for each output channel.

    ```mlir
    %i = snn.conv "c1" %x, %w bias(%b) stride [2, 2] padding [1, 1]
        : <2x34x34 x counts>, tensor<16x2x5x5xf32> -> <16x16x16 x f32>
    ```

    `stride` and `dilation` default to 1 and `padding` to 0. A `padding` of twice the length gives
    the zeros before each axis, then those after it.

    The arithmetic is that of `snn.linear`, with a scale for each output channel. Reals are summed in
    the order of kernel row, kernel column and channel, and padding takes no part.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, SNN_RealTensor:$weights,
                       Optional<SNN_RealTensor>:$bias, OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding,
                       OptionalAttr<DenseI64ArrayAttr>:$dilation);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input `,` $weights (`bias` `(` $bias^ `)`)?
    oilist(`stride` custom<Numbers>($stride) | `padding` custom<Numbers>($padding)
           | `dilation` custom<Numbers>($dilation)) attr-dict
    `:` type($input) `,` type($weights) `->` type($output) ``
    custom<AxisType>(ref(type($output)), "nullptr", ref($bias), type($bias))
  }];
  let extraClassDeclaration = "Window getWindow();";
  let hasVerifier = 1;
}

class SNN_PoolOp<string mnemonic> : SNN_StepOp<mnemonic, [Pure]> {
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, DenseI64ArrayAttr:$kernel,
                       OptionalAttr<DenseI64ArrayAttr>:$stride,
                       OptionalAttr<DenseI64ArrayAttr>:$padding);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input `kernel` $kernel
    oilist(`stride` custom<Numbers>($stride) | `padding` custom<Numbers>($padding)) attr-dict
    `:` type($input) `->` type($output)
  }];
  let extraClassDeclaration = "Window getWindow();";
  let hasVerifier = 1;
}

def SNN_SumPoolOp : SNN_PoolOp<"sum_pool"> {
  let summary = "adds up each window of each channel";
  let description = [{
    Spikes and counts give counts. Reals are added in f32, from zero and row by row. `stride`
    defaults to the kernel, and `padding` is as for `snn.conv`. For an average, divide the next
    weights by the window's size: that keeps the sums integers.

    ```mlir
    %p = snn.sum_pool %s kernel [2, 2] : <16x16x16 x spikes> -> <16x8x8 x counts>
    ```
  }];
}

def SNN_MaxPoolOp : SNN_PoolOp<"max_pool"> {
  let summary = "the largest value in each window of each channel";
  let description = [{
    Spikes stay spikes, and counts stay counts. `stride` and `padding` are as for `snn.sum_pool`.
    Padding never wins, so each window must hold a value of the input. Reals are compared row by
    row, and a NaN wins.

    ```mlir
    %p = snn.max_pool %s kernel [2, 2] : <16x16x16 x spikes> -> <16x8x8 x spikes>
    ```
  }];
}

class SNN_RearrangingOp<string mnemonic> : SNN_StepOp<mnemonic, [Pure]> {
  let arguments = (ins SNN_Frame:$input);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($output)";
  let hasVerifier = 1;
}

def SNN_ReshapeOp : SNN_RearrangingOp<"reshape"> {
  let summary = "the same values in row-major order, in another shape";
  let description = [{
    ```mlir
    %flat = snn.reshape %p : <8x4x4 x counts> -> <128 x counts>
    ```
  }];
}

def SNN_ChannelsLastOp : SNN_RearrangingOp<"channels_last"> {
  let summary = "moves the first axis to the end";
  let description = [{
    ```mlir
    %hwc = snn.channels_last %chw : <8x4x5 x counts> -> <4x5x8 x counts>
    ```
  }];
}

def SNN_PermuteOp : SNN_StepOp<"permute", [Pure]> {
  let summary = "puts a frame's axes in another order";
  let description = [{
    As `torch.permute`: axis `i` of the result is axis `axes[i]` of the input.

    ```mlir
    %t = snn.permute %k axes [0, 2, 1] : <4x16x8 x spikes> -> <4x8x16 x spikes>
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, DenseI64ArrayAttr:$axes);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = "($name^)? $input `axes` $axes attr-dict `:` type($input) `->` type($output)";
  let hasVerifier = 1;
}

def SNN_SliceOp : SNN_StepOp<"slice", [Pure]> {
  let summary = "adjacent values of a frame, in row-major order";
  let description = [{
    ```mlir
    %image = snn.slice %x from 10 : <22 x spikes> -> <3x4 x spikes>
    ```
  }];
  let arguments = (ins SNN_Frame:$input, ConfinedAttr<I64Attr, [IntNonNegative]>:$first);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = "$input `from` $first attr-dict `:` type($input) `->` type($output)";
  let hasVerifier = 1;
}

def SNN_ConcatOp : SNN_StepOp<"concat", [Pure]> {
  let summary = "the values of several frames, one frame after another";
  let description = [{
    The result is of the widest kind among them.

    ```mlir
    %all = snn.concat %a : <10 x spikes>, %b : <3x4 x f32> -> <22 x f32>
    ```
  }];
  let arguments = (ins Variadic<SNN_Frame>:$parts);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = "custom<Frames>($parts, type($parts)) attr-dict `->` type($output)";
  let hasVerifier = 1;
}

defvar SNN_LongestDelay = ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<65535>]>;

def SNN_DelayOp : SNN_StepOp<"delay", [Pure, AllTypesMatch<["input", "output"]>,
    TypesMatchWith<"has a delay for each channel", "input", "steps",
                   "::llvm::cast<FrameType>($_self).getParameterType()">]> {
  let summary = "delays each channel by its own number of steps";
  let description = [{
    The delays are rounded to whole steps, halves to even, and must then lie from 0 to `up_to`. That
    sets the size of a ring buffer, which is part of the state and starts out silent.

    ```mlir
    %late = snn.delay %s by %steps up_to 24 : <128 x spikes>
    ```
  }];
  let arguments = (ins SNN_Frame:$input, SNN_RealTensor:$steps, SNN_LongestDelay:$longest);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = "$input `by` $steps `up_to` $longest attr-dict `:` type($input)";
}

def SNN_DelayedLinearOp : SNN_StepOp<"delayed_linear", [Pure, AllTypesMatch<["weights", "steps"]>]> {
  let summary = "a matrix in which each synapse has its own delay";
  let description = [{
    It is `snn.linear` on the input's last `up_to + 1` steps, newest first, with each weight in the
    place of its delay and zeros in the others. The delays are `[in, out]` like the weights, and
    otherwise as for `snn.delay`.

    ```mlir
    %i = snn.delayed_linear "fc" %s, %w bias(%b) by %steps up_to 24 : <128 x spikes> -> <20 x f32>
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, SNN_RealTensor:$weights,
                       SNN_RealTensor:$steps, Optional<SNN_RealTensor>:$bias,
                       SNN_LongestDelay:$longest);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input `,` $weights (`bias` `(` $bias^ `)`)? `by` $steps `up_to` $longest attr-dict
    `:` type($input) `->` type($output) ``
    custom<MatrixTypes>(ref(type($input)), ref(type($output)), ref($bias), type($weights),
                        type($bias))
  }];
  let hasVerifier = 1;
}
