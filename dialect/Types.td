#ifndef SNN_TYPES_TD
#define SNN_TYPES_TD

include "dialect/Dialect.td"
include "mlir/IR/AttrTypeBase.td"

class SNN_SignalType<string name, string typeMnemonic> : TypeDef<SNN_Dialect, name> {
  let mnemonic = typeMnemonic;
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def SNN_Frame : SNN_SignalType<"Frame", "frame"> {
  let summary = "the values of one time step";
  let description = [{
    `!snn.frame<128 x spikes>`, which ops shorten to `<128 x spikes>`. The kind is `spikes`,
    `counts` or `f32`. It decides the arithmetic: spikes and counts are weighed and summed as
    integers.

    The compiler adds two facts, as in `<16x8x8 x counts, bound 4, order [1, 2, 0]>`. `bound` is the
    largest count. `order` lists the axes as they lie in memory, outermost first, unless that is
    row-major order.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "ValueKind":$kind, "int64_t":$bound,
                        ArrayRefParameter<"int64_t">:$order);
  let builders = [
    TypeBuilder<(ins "::llvm::ArrayRef<int64_t>":$shape, "ValueKind":$kind), [{
      return $_get($_ctxt, shape, kind, 0, ::llvm::ArrayRef<int64_t>());
    }]>
  ];
  let extraClassDeclaration = [{
    /// The number of values in the frame.
    int64_t getSize() const { return mlir::ShapedType::getNumElements(getShape()); }
    int64_t getRank() const { return std::ssize(getShape()); }
    bool isReal() const { return getKind() == ValueKind::Real; }
    bool isRowMajor() const { return getOrder().empty(); }
    /// No spike or count in the frame is larger.
    int64_t getLargest() const;
    /// How far apart the neighbours along each axis lie in memory; zero for an axis of one value.
    Shape getStrides() const;
    /// The type of one value: i1, i32 or f32.
    mlir::Type getScalarType() const;
    /// The type of a parameter with one value for each neuron.
    mlir::RankedTensorType getParameterType() const;

    /// The same shape, without a bound and an order.
    FrameType withKind(ValueKind kind) const { return get(getContext(), getShape(), kind); }
    FrameType withBound(int64_t bound) const;
    /// An empty order is row-major. Orders that put each value in the same place give one type.
    FrameType withOrder(llvm::ArrayRef<int64_t> order) const;
  }];
}

def SNN_Seq : SNN_SignalType<"Seq", "seq"> {
  let summary = "a frame for every time step";
  let description = [{ `!snn.seq<128 x spikes>`. Its length is chosen at run time. }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "ValueKind":$kind);
  let extraClassDeclaration = [{
    static SeqType of(FrameType frame) {
      return get(frame.getContext(), frame.getShape(), frame.getKind());
    }
    FrameType getFrameType() const { return FrameType::get(getContext(), getShape(), getKind()); }
  }];
}

def SNN_RealTensor : StaticShapeTensorOf<[F32]>;
def SNN_IntTensor : StaticShapeTensorOf<[I32]>;

#endif
