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
