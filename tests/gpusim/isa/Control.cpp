// Branches and exits. The interpreter moves the lanes; these only say where to.
#include "tests/gpusim/isa/InstructionSet.h"

namespace gpusim {
namespace {

void decodeBra(Decoder &d) {
  d.accept("uni");
  d.target(Flow::Branch);
}

void decodeBrx(Decoder &d) {
  d.require(Ptx{60});
  d.expect("idx");
  d.accept("uni");
  d.instruction.selector = d.source(typeOf<uint32_t>());
  d.target(Flow::Table);
}

void decodeExit(Decoder &d) { d.instruction.flow = Flow::Exit; }

void decodeRet(Decoder &d) {
  d.accept("uni");
  decodeExit(d);
}

void decodeTrap(Decoder &d) {
  decodeExit(d);
  d.emit([](Warp &, LaneMask lanes) {
    throw Fault(Result::LaunchFailed, firstLane(lanes), "the kernel trapped");
  });
}

constexpr Opcode kOpcodes[] = {
    {"bra", decodeBra}, {"brx", decodeBrx},   {"exit", decodeExit},
    {"ret", decodeRet}, {"trap", decodeTrap},
};

} // namespace

std::span<const Opcode> controlOpcodes() { return kOpcodes; }

} // namespace gpusim
