// A model and its parameters.

def SNN_ModelOp : SNN_Op<"model", [IsolatedFromAbove, Symbol, SingleBlock,
                                   HasParent<"::mlir::ModuleOp">]> {
  let summary = "a network from one sequence to another";
  let description = [{
    The body's argument is the input. The body holds parameters, arithmetic on them, and scans.
    `weights` names the `.npz` or `.safetensors` file with the parameters' values, relative to the
    model's own file.

    ```mlir
    snn.model @net(%in: !snn.seq<4 x spikes>) -> !snn.seq<2 x f32> weights "net.npz" { ... }
    ```

    A model with several inputs or outputs names the parts of its one input or output, which holds
    them flat and in the order of their names. Its program then reads and writes `.npz` files.

    ```mlir
    snn.model @net(%in: !snn.seq<7 x spikes>) -> !snn.seq<2 x f32>
        inputs {audio = !snn.frame<3 x spikes>, touch = !snn.frame<2x2 x spikes>} { ... }
    ```

    An output is `reduced` if only its last step counts: a cell keeps a sum or a maximum over time,
    and further ops may work on that. `run -o` writes it as `[batch, ...]`, and the model's readout
    is always its last step. With several outputs, `reduced ["scores"]` names those that are.

    ```mlir
    snn.model @net(%in: !snn.seq<4 x spikes>) -> !snn.seq<2 x f32> reduced { ... }
    ```

    `binning` says how a sensor's events become steps, with the keys of `--binning`. Only `step`,
    in seconds, is required.

    ```mlir
    snn.model @net(%in: !snn.seq<2x34x34 x counts>) -> !snn.seq<10 x f32> weights "net.npz"
        binning<step = 0.001, steps = 300, channels = 34x34, clip = 4, origin = first> { ... }
    ```

    Arithmetic on parameters is done in f32 at compile time. It is written with `snn.clip`,
    `snn.transpose` and these ops on tensors: `arith.constant`, `addf`, `subf`, `mulf`, `divf`,
    `negf`, `minimumf` and `maximumf`; `math.absf`, `sqrt`, `exp`, `log` and `tanh`.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<SNN_Seq>:$output_type,
                       OptionalAttr<DictionaryAttr>:$inputs, OptionalAttr<DictionaryAttr>:$outputs,
                       OptionalAttr<StrArrayAttr>:$reduced, OptionalAttr<StrAttr>:$weights,
                       OptionalAttr<SNN_BinningAttr>:$binning);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "SeqType":$input, "SeqType":$output)>];
  let extraClassDeclaration = [{
    mlir::TypedValue<SeqType> getInput() {
      return llvm::cast<mlir::TypedValue<SeqType>>(getBody()->getArgument(0));
    }
    /// Whether only the last step counts of the whole output, or of the part with this name.
    bool isReduced(llvm::StringRef part = {});
    /// The model's scan, if it has exactly one.
    ScanOp getOnlyScan();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

def SNN_ReturnOp : SNN_Op<"return", [Pure, Terminator, HasParent<"ModelOp">]> {
  let summary = "gives a model's output";
  let arguments = (ins SNN_Seq:$output);
  let assemblyFormat = "$output attr-dict `:` type($output)";
  let hasVerifier = 1;
}

def SNN_ParamOp : SNN_Op<"param", [Pure, HasParent<"ModelOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "a trained parameter";
  let description = [{
    The array of this name in the model's parameter file, unless the value is written in place.
    Parameters end up in the weight file and never in code, so a program can take new ones.

    ```mlir
    %w = snn.param "w" : tensor<4x2xf32>
    %beta = snn.param "beta" : tensor<2xf32> = dense<[0.9, 0.8]>
    ```

    The compiler adds `key("3.1")`, under which the weight file holds the array.
  }];
  let arguments = (ins StrAttr:$name, OptionalAttr<ElementsAttr>:$value,
                       OptionalAttr<StrAttr>:$key);
  let results = (outs AnyTypeOf<[SNN_RealTensor, SNN_IntTensor], "",
                                "::mlir::RankedTensorType">:$result);
  let builders = [OpBuilder<(ins "const ::llvm::Twine &":$name, "::mlir::DenseElementsAttr":$value), [{
    build($_builder, $_state, value.getType(), $_builder.getStringAttr(name), value, nullptr);
  }]>];
  let assemblyFormat = [{
    $name (`key` `(` $key^ `)`)? attr-dict `:` custom<TypeAndValue>(type($result), $value)
  }];
  let hasVerifier = 1;
}

def SNN_ClipOp : SNN_Op<"clip", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "limits a parameter to a range";
  let description = [{
    ```mlir
    %beta = snn.clip %raw to [0.0, 1.0] : tensor<128xf32>
    ```
  }];
  let arguments = (ins SNN_RealTensor:$input, F32Attr:$low, F32Attr:$high);
  let results = (outs SNN_RealTensor:$result);
  let assemblyFormat = [{
    $input `to` ` ` `[` custom<Literal>($low) `,` custom<Literal>($high) `]` attr-dict
    `:` type($result)
  }];
  let hasVerifier = 1;
}

def SNN_TransposeOp : SNN_Op<"transpose", [Pure]> {
  let summary = "transposes a matrix of parameters";
  let description = [{
    For weights stored `[out, in]`, as PyTorch does.

    ```mlir
    %w = snn.transpose %stored : tensor<20x128xf32> -> tensor<128x20xf32>
    ```
  }];
  let arguments = (ins SNN_RealTensor:$input);
  let results = (outs SNN_RealTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}
