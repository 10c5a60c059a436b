// Turns a function of one thread's values into an instruction that runs on a whole warp.
#pragma once

#include "tests/gpusim/machine/Warp.h"
#include "tests/gpusim/ptx/Decoder.h"

#include <utility>

namespace gpusim {

/// Calls `visit(T{})` with the one of `Types` that stands for `type`.
template <class... Types, class Visit> void dispatch(Type type, Visit visit) {
  if (type.kind == Type::Unsigned)
    type.kind = Type::Bits;
  if (!((type == typeOf<Types>() && (visit(Types{}), true)) || ...))
    invalidPtx("this form of the instruction does not take this type");
}

template <class Visit> void dispatchInteger(Type type, Visit visit) {
  dispatch<uint16_t, uint32_t, uint64_t, int16_t, int32_t, int64_t>(type, visit);
}

/// Returns the untyped type of the same size, for instructions that only move bits or wrap round.
constexpr Type untyped(Type type) {
  return type.kind == Type::Predicate ? type : Type{Type::Bits, type.bits};
}

namespace detail {

template <class Method> struct Signature;

template <class Function, class R, class... Args> struct Signature<R (Function::*)(Args...) const> {
  using Sources = std::array<Register, sizeof...(Args)>;

  static Register takeDestination(Decoder &d) { return d.destination(typeOf<R>()); }
  static Sources takeSources(Decoder &d) { return {d.source(typeOf<Args>())...}; }

  template <size_t... Index>
  static Action bind(Register target, Sources sources, Function function,
                     std::index_sequence<Index...>) {
    return [=](Warp &warp, LaneMask lanes) {
      [&](LaneView<Args>... views) {
        warp.write<R>(target, lanes, [=](int lane) { return function(views[lane]...); });
      }(warp.read<Args>(sources[Index])...);
    };
  }
};

template <class Function> using SignatureOf = Signature<decltype(&Function::operator())>;

template <class T, size_t> using Repeat = T;

} // namespace detail

/// Emits `target = function(sources...)`. The function sees idle lanes too, so it must be total.
template <class Function>
void compute(Decoder &d, Register target, typename detail::SignatureOf<Function>::Sources sources,
             Function function) {
  d.emit(detail::SignatureOf<Function>::bind(
      target, sources, function, std::make_index_sequence<std::tuple_size_v<decltype(sources)>>()));
}

/// Works like `compute` on the instruction's own operands, whose types are those of the function.
template <class Function> void lanewise(Decoder &d, Function function) {
  Register target = detail::SignatureOf<Function>::takeDestination(d);
  compute(d, target, detail::SignatureOf<Function>::takeSources(d), function);
}

/// Takes `Arity` operands and gives a result, all of type T. A pair is handled half by half.
template <class T, size_t Arity, class Function> void elementwise(Decoder &d, Function function) {
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    lanewise(d, [=](detail::Repeat<T, Index>... x) -> T {
      if constexpr (kIsPair<T>)
        return {function(x.low...), function(x.high...)};
      else
        return function(x...);
    });
  }(std::make_index_sequence<Arity>());
}

} // namespace gpusim
