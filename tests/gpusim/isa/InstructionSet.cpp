#include "tests/gpusim/isa/InstructionSet.h"

namespace gpusim {

void decodeInstruction(Decoder &decoder) {
  // Integer and floating-point arithmetic share mnemonics.
  auto arithmetic = decoder.hasFloatType() ? floatOpcodes() : integerOpcodes();
  for (auto family :
       {arithmetic, moveOpcodes(), memoryOpcodes(), bitwiseOpcodes(), compareOpcodes(),
        convertOpcodes(), controlOpcodes(), collectiveOpcodes(), matrixOpcodes()})
    for (auto [mnemonic, decode] : family)
      if (mnemonic == decoder.mnemonic())
        return decode(decoder);
  invalidPtx("unknown instruction");
}

} // namespace gpusim
