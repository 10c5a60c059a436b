#ifndef SNN_TYPES_TD
#define SNN_TYPES_TD

include "dialect/Dialect.td"
include "mlir/IR/AttrTypeBase.td"

class SNN_SignalType<string name, string typeMnemonic, code extraMethods>
    : TypeDef<SNN_Dialect, name> {
  let mnemonic = typeMnemonic;
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "ValueKind":$kind);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = extraMethods;
}

def SNN_Frame : SNN_SignalType<"Frame", "frame", [{
    /// The number of values in the frame.
    int64_t getSize() const { return mlir::ShapedType::getNumElements(getShape()); }
    bool isReal() const { return getKind() == ValueKind::Real; }
    FrameType withKind(ValueKind kind) const { return get(getContext(), getShape(), kind); }
    /// The type of a parameter with one value for each neuron.
    mlir::RankedTensorType getParameterType() const;
  }]> {
  let summary = "the values of one time step";
  let description = [{
    `!snn.frame<128 x spikes>`, which ops shorten to `<128 x spikes>`. The kind is `spikes`,
    `counts` or `f32`. It decides the arithmetic: spikes and counts are weighed and summed as
    integers.
  }];
}

def SNN_Seq : SNN_SignalType<"Seq", "seq", [{
    static SeqType of(FrameType frame) {
      return get(frame.getContext(), frame.getShape(), frame.getKind());
    }
    FrameType getFrameType() const { return FrameType::get(getContext(), getShape(), getKind()); }
  }]> {
  let summary = "a frame for every time step";
  let description = [{ `!snn.seq<128 x spikes>`. Its length is chosen at run time. }];
}

def SNN_RealTensor : StaticShapeTensorOf<[F32]>;
def SNN_IntTensor : StaticShapeTensorOf<[I32]>;

#endif
