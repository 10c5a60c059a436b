#ifndef SNN_ATTRIBUTES_TD
#define SNN_ATTRIBUTES_TD

include "dialect/Dialect.td"
include "dialect/Enums.td"

def SNN_FiringAttr : AttrDef<SNN_Dialect, "Firing"> {
  let mnemonic = "firing";
  let summary = "the conventions of a spiking neuron";
  let parameters = (ins EnumParameter<SNN_Fire>:$fire, EnumParameter<SNN_Reset>:$reset,
                        EnumParameter<SNN_ResetTiming>:$timing, "bool":$delaysOutput);
  let assemblyFormat = "`<` params `>`";
}

def SNN_WindowAttr : AttrDef<SNN_Dialect, "Window"> {
  let mnemonic = "window";
  let summary = "makes a product a convolution";
  let description = [{
    The numbers are the fields of `Window` and `WindowAxis`, in order. The product's frames are
    flat. Its result has the channels last, and so has its input unless `channelsFirst`. Its weights
    are `[kernel row * kernel column * channel of the group, output channel]`, and its scale and
    bias have a value for each output channel.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$channels, ArrayRefParameter<"int64_t">:$rows,
                        ArrayRefParameter<"int64_t">:$columns, "bool":$channelsFirst);
  let assemblyFormat = [{
    `<` `[` $channels `]` `,` `[` $rows `]` `,` `[` $columns `]` `,` $channelsFirst `>`
  }];
  let extraClassDeclaration = [{
    static WindowAttr get(mlir::MLIRContext *context, const Window &window, bool channelsFirst);
    Window getValue() const;
  }];
  let genVerifyDecl = 1;
}

def SNN_BinningAttr : AttrDef<SNN_Dialect, "Binning"> {
  let mnemonic = "binning";
  let summary = "how a sensor's events become steps";
  let description = [{
    `<step = 0.001, steps = 300, channels = 34x34, clip = 1, origin = first, unit = us>`. Zero or
    an empty word stands for a key that is left out, and for the height of a sensor that has none.
  }];
  let parameters = (ins "int64_t":$stepNanoseconds, "int64_t":$steps, "int64_t":$width,
                        "int64_t":$height, "int64_t":$clip, StringRefParameter<>:$origin,
                        StringRefParameter<>:$unit, StringRefParameter<>:$polarity);
  let extraClassDeclaration = [{
    /// The keys as `--binning` takes them.
    std::string getText() const;
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def SNN_LabelAttr : AttrDef<SNN_Dialect, "Label"> {
  let mnemonic = "label";
  let summary = "what a probe of this name records";
  let description = [{
    As an op's `snn.label`, it stands for the op's result: over `divisor`, and if it is `late`, as
    the scan carries it to the next step. A named op without a label stands for its result.
  }];
  let parameters = (ins "::mlir::StringAttr":$name, DefaultValuedParameter<"int64_t", "1">:$divisor,
                        DefaultValuedParameter<"bool", "false">:$late);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def SNN_ProbeAttr : AttrDef<SNN_Dialect, "Probe"> {
  let mnemonic = "probe";
  let summary = "what a further output of a scan records";
  let description = [{
    A layer's output or one of its state variables; or, without a `layer`, the input of a product.
    `shape` is the source model's. Unless the frame is stored in row-major order, `positions` says
    where each value lies.
  }];
  let parameters = (ins OptionalParameter<"::mlir::StringAttr">:$layer,
                        OptionalParameter<"::mlir::StringAttr">:$variable,
                        "::mlir::DenseI64ArrayAttr":$shape,
                        DefaultValuedParameter<"bool", "false">:$neurons,
                        DefaultValuedParameter<"bool", "false">:$output,
                        DefaultValuedParameter<"int64_t", "1">:$divisor,
                        OptionalParameter<"::mlir::DenseI32ArrayAttr">:$positions);
  let assemblyFormat = "`<` struct(params) `>`";
}

def SNN_ResidenceAttr : EnumAttr<SNN_Dialect, SNN_Residence, "residence"> {
  let assemblyFormat = "`(` $value `)`";
}

def SNN_MmaAttr : AttrDef<SNN_Dialect, "Mma"> {
  let mnemonic = "mma";
  let summary = "a tensor-core instruction";
  let description = [{
    `<"m16n8k32", "s8", "u8">`: its shape, and its types for weights and for inputs, as PTX names
    them. The dialect knows no GPU; `snn-verify-mma` tells whether one has the instruction.
  }];
  let parameters = (ins StringRefParameter<>:$shape, StringRefParameter<>:$weights,
                        StringRefParameter<>:$inputs);
  let assemblyFormat = "`<` params `>`";
}

def SNN_FusionAttr : AttrDef<SNN_Dialect, "Fusion"> {
  let mnemonic = "fusion";
  let summary = "the thread block in which a GPU runs a whole model";
  let parameters = (ins "int64_t":$samples, "int64_t":$warps);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif
