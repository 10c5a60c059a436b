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

    Spikes and counts are weighed exactly, in integers: see docs/arithmetic.md. Reals are multiplied
    and added in f32, from zero and in the order of the inputs. The bias is added last.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name, SNN_Frame:$input, SNN_RealTensor:$weights,
                       Optional<SNN_RealTensor>:$bias);
  let results = (outs SNN_Frame:$output);
  let assemblyFormat = [{
    ($name^)? $input `,` $weights (`bias` `(` $bias^ `)`)? attr-dict `:`
    custom<LinearTypes>(type($input), type($weights), type($output), ref($bias), type($bias))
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
