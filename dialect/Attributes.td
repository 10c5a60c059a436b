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

def SNN_BinningAttr : AttrDef<SNN_Dialect, "Binning"> {
  let mnemonic = "binning";
  let summary = "how a sensor's events become steps";
  let description = [{
    `<step = 0.001, steps = 300, channels = 34x34, clip = 1, origin = first, unit = us>`. Zero or
    an empty word stands for a key that is left out, and for the height of a sensor that has none.
    `crop = 128x128+16+8` is held as those four numbers: width, height, left and top.
  }];
  let parameters = (ins "int64_t":$stepNanoseconds, "int64_t":$steps, "int64_t":$width,
                        "int64_t":$height, "int64_t":$clip, StringRefParameter<>:$origin,
                        StringRefParameter<>:$unit, StringRefParameter<>:$polarity,
                        ArrayRefParameter<"int64_t">:$crop);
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
  }];
  let parameters = (ins OptionalParameter<"::mlir::StringAttr">:$layer,
                        OptionalParameter<"::mlir::StringAttr">:$variable,
                        DefaultValuedParameter<"bool", "false">:$neurons,
                        DefaultValuedParameter<"bool", "false">:$output,
                        DefaultValuedParameter<"int64_t", "1">:$divisor);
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

def SNN_CombinerAttr : EnumAttr<SNN_Dialect, SNN_Combiner, "combiner">;

def SNN_RoleAttr : EnumAttr<SNN_Dialect, SNN_Role, "role">;

def SNN_SumAttr : AttrDef<SNN_Dialect, "Sum"> {
  let mnemonic = "sum";
  let summary = "a state variable that ends as an array's gradient";
  let description = [{
    The array broadcasts to the map's shape, so its gradient is a sum over the map's neurons.
  }];
  let parameters = (ins "int64_t":$variable, "::mlir::StringAttr":$key,
                        "::mlir::RankedTensorType":$array);
  let assemblyFormat = "`<` struct(params) `>`";
}

def SNN_BufferAttr : AttrDef<SNN_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "a piece of scratch memory";
  let description = [{
    `<frame 4096 at 128>`: its use, its size, and once it is assigned, its offset. These are in
    bytes; on a GPU, for each row of the frames.
  }];
  let parameters = (ins EnumParameter<SNN_BufferUse>:$use, "int64_t":$bytes,
                        OptionalParameter<"std::optional<int64_t>">:$offset);
  let assemblyFormat = "`<` $use $bytes (`at` $offset^)? `>`";
}

def SNN_Buffers : TypedArrayAttrBase<SNN_BufferAttr, "buffers">;

def SNN_PanelAttr : AttrDef<SNN_Dialect, "Panel"> {
  let mnemonic = "panel";
  let summary = "the sums of a product that a CPU keeps in registers";
  let description = [{
    Its rows are pixels or steps, and its columns are channels, in vectors of so many lanes.
  }];
  let parameters = (ins "int64_t":$rows, "int64_t":$columns, "int64_t":$lanes);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def SNN_FusionAttr : AttrDef<SNN_Dialect, "Fusion"> {
  let mnemonic = "fusion";
  let summary = "the thread block in which a GPU runs a whole model";
  let parameters = (ins "int64_t":$samples, "int64_t":$warps);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif
