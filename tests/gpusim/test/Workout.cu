#include "tests/gpusim/test/Workout.h"

using namespace gpusim::test;

extern "C" [[clang::nvptx_kernel, gnu::flatten]] void k(const unsigned *in, unsigned *out) {
  unsigned thread =
      __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
  workout::run(in + thread * workout::kInputs, out + thread * workout::kOutputs);
}
