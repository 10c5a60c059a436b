// What lies between neurons: weighted sums, and the meeting of several edges.

def SNN_LinearOp : SNN_StepOp<"linear", [Pure]> {
  let summary = "multiplies a frame by a matrix of weights";
  let description = [{
    The weights are `[in, out]`. The name is optional. A frame with several axes is multiplied along
    its last, as each token is in a transformer.

    ```mlir
    %i = snn.linear "fc" %x, %w bias(%b) : <128 x spikes> -> <20 x f32>
    %y = snn.linear %x, %w : <16x32 x spikes>, tensor<32x64xf32> -> <16x64 x f32>
    ```

    Spikes and counts are weighed exactly, in integers: see `snn.int_linear`. Reals are multiplied
    and added in f32, from zero and in the order of the inputs. The bias is added last.

    Bounds inference adds `input_bound(N)`: the largest count that an input can hold. With
    a `window`, which only the compiler writes, it is a convolution.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, SNN_RealTensor:$weights,
                       Optional<SNN_RealTensor>:$bias,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$input_bound,
                       OptionalAttr<SNN_WindowAttr>:$window);
  let results = (outs SNN_Frame:$output);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$output, "::mlir::StringAttr":$name, "::mlir::Value":$input,
                   "::mlir::Value":$weights, "::mlir::Value":$bias), [{
      build($_builder, $_state, output, name, input, weights, bias, nullptr, nullptr);
    }]>
  ];
  let assemblyFormat = [{
    ($name^)? $input `,` $weights (`bias` `(` $bias^ `)`)? (`input_bound` `(` $input_bound^ `)`)?
    (`window` `` $window^)? attr-dict `:`
    custom<LinearTypes>(type($input), type($weights), type($output), ref($window), ref($bias),
                        type($bias))
  }];
  let hasVerifier = 1;
}

def SNN_IntLinearOp : SNN_StepOp<"int_linear", [Pure, AttrSizedOperandSegments]> {
  let summary = "a product of spikes or counts in its exact number format";
  let description = [{
    `f32(sum(input * weights)) * scale + bias`. The sum is an exact integer, so no order or tiling
    changes it. Each weight fits `limbs` signed bytes, and each scale is a power of two.

    Without `headroom`, any sum fits an int32. With it, the sums of a step fit an int32 if the
    input's counts add up to no more than its one element; otherwise they need more bits.

    With `f16`, no weight has more than 11 significant bits, so a GPU may hold them as f16 and sum
    them in f32, which is not exact.

    For a GPU, instruction selection adds an `mma` or `dp4a`; with neither, plain integer code is used.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, SNN_IntTensor:$weights,
                       SNN_RealTensor:$scale, Optional<SNN_RealTensor>:$bias,
                       Optional<SNN_IntTensor>:$headroom,
                       ConfinedAttr<I64Attr, [IntMinValue<1>, IntMaxValue<4>]>:$limbs,
                       ConfinedAttr<I64Attr, [IntPositive]>:$input_bound, UnitAttr:$half,
                       OptionalAttr<SNN_WindowAttr>:$window,
                       OptionalAttr<SNN_MmaAttr>:$mma, UnitAttr:$dp4a);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input `,` $weights `scale` `(` $scale `)` (`bias` `(` $bias^ `)`)?
    (`headroom` `(` $headroom^ `)`)? `limbs` `(` $limbs `)` `input_bound` `(` $input_bound `)`
    (`f16` $half^)? (`window` `` $window^)? (`mma` `` $mma^)? (`dp4a` $dp4a^)? attr-dict `:` type($input) `->` type($output) ``
    custom<IntLinearTypes>(ref(type($input)), ref(type($output)), ref($window), ref($bias),
                           ref($headroom), type($weights), type($scale), type($bias),
                           type($headroom))
  }];
  let extraClassDeclaration = [{
    /// The largest magnitude that so many signed 8-bit limbs hold with either sign.
    static int64_t largestWeight(int64_t limbs) { return ((int64_t{1} << 8 * limbs) - 1) / 255 * 127; }
    /// Whether every sum fits an int32, whatever the weights and the input.
    static bool alwaysFitsInt32(int64_t inputs, int64_t inputBound, int64_t limbs) {
      return inputs * inputBound <= INT32_MAX / largestWeight(limbs);
    }
  }];
  let hasVerifier = 1;
}

def SNN_MatmulOp : SNN_StepOp<"matmul", [Pure]> {
  let summary = "multiplies two frames as matrices";
  let description = [{
    As `torch.matmul`: `[..., m, k]` times `[..., k, n]` gives `[..., m, n]`, and the leading axes
    broadcast.

    ```mlir
    %c = snn.matmul %q, %t : <4x16x8 x spikes>, <4x8x16 x spikes> -> <4x16x16 x counts>
    ```

    Spikes and counts are multiplied and summed exactly. They give counts, if those cannot pass
    65,535, or else f32 where the result's type says so, which rounds the sum once. If either frame
    is real, the sum is in f32, from zero and in the order of `k`.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$lhs, SNN_Frame:$rhs);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($output)
  }];
  let hasVerifier = 1;
}

def SNN_AddOp : SNN_StepOp<"add", [Pure]> {
  let summary = "adds frames of one shape";
  let description = [{
    Spikes and counts add up to counts. If any term is real, all are added in f32 from left to
    right.

    ```mlir
    %i = snn.add %forward : <64 x f32>, %back : <64 x f32>
    ```
  }];
  let arguments = (ins Variadic<SNN_Frame>:$terms);
  let results = (outs SNN_Frame:$output);
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$terms)>];
  let assemblyFormat = [{
    custom<Frames>($terms, type($terms)) `` custom<SumType>(ref(type($terms)), type($output))
    attr-dict
  }];
  let hasVerifier = 1;
}
