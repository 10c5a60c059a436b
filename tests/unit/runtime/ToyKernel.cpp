// The toy's GPU kernel. A thread takes one integrator of one sample through the pass.
#include "tests/unit/runtime/ToyProgram.h"

namespace snncc::test {

std::string ToyGpuCode::ptxWith(const std::string &kernel) {
  return ".version 5.0\n.target sm_61\n.address_size 64\n.visible .entry " + kernel + R"((
    .param .u64 prepared, .param .u64 state, .param .u64 summaries, .param .u64 scratch,
    .param .u64 input, .param .u64 output, .param .u64 fault, .param .u32 samples,
    .param .u32 steps, .param .u32 step, .param .u32 resumed, .param .u32 reduction)
{
  .reg .pred %test, %writes, %isSum, %isMax;
  .reg .b32 %thread, %block, %sample, %unit, %left, %row, %spikes, %r;
  .reg .b64 %weights, %state, %summary, %input, %output, %a, %b;
  .reg .f32 %v, %w<3>;
  .reg .f64 %sum, %wide;

  mov.u32 %thread, %tid.x;
  mov.u32 %block, %ctaid.x;
  mad.lo.u32 %thread, %block, 32, %thread;
  shr.u32 %sample, %thread, 1;
  and.b32 %unit, %thread, 1;
  ld.param.u32 %r, [samples];
  setp.ge.u32 %test, %sample, %r;
  @%test ret;

  ld.param.u32 %left, [steps];
  mul.lo.u32 %row, %sample, %left;
  ld.param.u64 %weights, [prepared];
  mad.wide.u32 %weights, %unit, 4, %weights;
  ld.param.u64 %state, [state];
  mad.wide.u32 %state, %thread, 4, %state;
  ld.param.u64 %summary, [summaries];
  mad.wide.u32 %summary, %thread, 8, %summary;
  ld.param.u64 %input, [input];
  mad.wide.u32 %input, %row, 2, %input;
  ld.param.u64 %output, [output];
  setp.ne.u64 %writes, %output, 0;
  mad.wide.u32 %output, %row, 8, %output;
  mad.wide.u32 %output, %unit, 4, %output;

  ld.global.f32 %w0, [%weights];
  ld.global.f32 %w1, [%weights+8];
  ld.global.f32 %w2, [%weights+16];
  mov.f32 %v, 0f00000000;
  ld.param.u32 %r, [reduction];
  setp.eq.u32 %isSum, %r, 0;
  setp.eq.u32 %isMax, %r, 1;
  selp.f64 %sum, 0dFFF0000000000000, 0d0000000000000000, %isMax;
  ld.param.u32 %r, [resumed];
  setp.lt.u32 %test, %sample, %r;
  @%test ld.global.f32 %v, [%state];
  @%test ld.global.f64 %sum, [%summary];

NEXT_STEP:
  ld.global.u16 %spikes, [%input];
  setp.ge.u32 %test, %spikes, 7;
  @%test bra OVERFLOW;
  mul.rn.f32 %v, %v, 0f3F000000;
  and.b32 %r, %spikes, 1;
  setp.ne.u32 %test, %r, 0;
  @%test add.rn.f32 %v, %v, %w0;
  and.b32 %r, %spikes, 2;
  setp.ne.u32 %test, %r, 0;
  @%test add.rn.f32 %v, %v, %w1;
  and.b32 %r, %spikes, 4;
  setp.ne.u32 %test, %r, 0;
  @%test add.rn.f32 %v, %v, %w2;
  bra WRITE;
OVERFLOW:
  cvt.u64.u32 %b, %sample;
  shl.b64 %b, %b, 32;
  or.b64 %b, %b, 3;
  ld.param.u64 %a, [fault];
  atom.global.min.u64 %b, [%a], %b;
WRITE:
  @%writes st.global.f32 [%output], %v;
  cvt.f64.f32 %wide, %v;
  @%isSum add.rn.f64 %wide, %sum, %wide;
  @%isMax max.f64 %wide, %sum, %wide;
  mov.f64 %sum, %wide;
  add.u64 %input, %input, 2;
  add.u64 %output, %output, 8;
  sub.u32 %left, %left, 1;
  setp.ne.u32 %test, %left, 0;
  @%test bra NEXT_STEP;

  st.global.f32 [%state], %v;
  st.global.f64 [%summary], %sum;
  ret;
}
)";
}

} // namespace snncc::test
