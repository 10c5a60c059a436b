// RUN: snncc-opt %s --snn-form-layers --snn-isolate-products -o %t
// RUN: snncc-opt %s --snn-form-layers --snn-isolate-products --snn-schedule-gpu=gpu=sm_86 \
// RUN:   --verify-diagnostics | FileCheck %s
// RUN: snncc-opt %t --snn-schedule-gpu='gpu=sm_86 schedule=general' 2>%t.remarks \
// RUN:   | FileCheck %s --check-prefix=GENERAL --implicit-check-not=fused --implicit-check-not='weights('
// RUN: FileCheck %s --check-prefix=ASKED <%t.remarks
// RUN: snncc-opt %t --snn-schedule-gpu=gpu=sm_80 | FileCheck %s --check-prefix=SM80

// There a product in a loop shares a layer with its neurons.
// GENERAL-LABEL: @recurrent
// GENERAL:      snn.layer
// GENERAL-NEXT:   snn.contract
// GENERAL-NEXT:   snn.map
// ASKED: remark: general, a kernel for each layer, as asked
// ASKED: remark: w: in one kernel with its neurons

// Without a loop, a thread block takes one sample, and the rows of an mma are its steps.
// CHECK-LABEL: @feed_forward
// CHECK: block(64) fused<samples = 1, warps = 4>
// CHECK: snn.layer weights(registers)
// expected-remark-re @below {{fused into one kernel: 4 warps take 1 sample through 64 steps at a time, with about {{[0-9]+}} registers a thread, of 255, and {{[0-9]+}} KiB of shared memory, of 99}}
snn.model @feed_forward(%in: !snn.seq<128 x spikes>) -> !snn.seq<64 x f32> {
  %w = snn.param "w" : tensor<128x64xi32>
  %s = snn.param "s" : tensor<64xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <128 x spikes>) -> <64 x f32> {
    // expected-remark @below {{w: weights in registers}}
    %y = snn.contract %x[d1] : <128 x spikes>, %w[d1, d0] : tensor<128x64xi32> over [128]
        scale(%s : tensor<64xf32>) headroom(%h : tensor<1xi32>) limbs(1)
        mma<"m16n8k32", "s8", "u8"> -> <64 x f32>
    snn.yield %y : <64 x f32>
  }
  snn.return %out : <64 x f32>
}

// In a loop, they are samples.
// CHECK-LABEL: @recurrent
// CHECK: block(8) fused<samples = 8, warps = 4>
// expected-remark @below {{4 warps take 8 samples through 8 steps at a time}}
snn.model @recurrent(%in: !snn.seq<16 x spikes>) -> !snn.seq<16 x spikes> {
  %w = snn.param "w" : tensor<16x16xi32>
  %s = snn.param "s" : tensor<16xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <16 x spikes>) carry(%before : <16 x spikes>) -> <16 x spikes> {
    // expected-remark @below {{w: weights in registers}}
    %i = snn.contract %before[d1] : <16 x spikes>, %w[d1, d0] : tensor<16x16xi32> over [16]
        scale(%s : tensor<16xf32>) headroom(%h : tensor<1xi32>) limbs(1)
        mma<"m16n8k32", "s8", "u8"> -> <16 x f32>
    %y = snn.map "c" (%a = %i : <16 x f32>, %b = %x : <16 x spikes>) -> <16 x spikes> {
      %limit = arith.uitofp %b : i1 to f32
      %fired = arith.cmpf ogt, %a, %limit : f32
      snn.next %fired : i1
    }
    snn.yield %y : <16 x spikes> carry(%y : <16 x spikes>)
  }
  snn.return %out : <16 x spikes>
}

// Only an mma shares weights out among the registers of a warp.
// CHECK-LABEL: @without_mma
// CHECK: snn.layer weights(shared)
// expected-remark @below {{fused into one kernel}}
snn.model @without_mma(%in: !snn.seq<128 x spikes>) -> !snn.seq<64 x f32> {
  %w = snn.param "w" : tensor<128x64xi32>
  %s = snn.param "s" : tensor<64xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <128 x spikes>) -> <64 x f32> {
    // expected-remark @below {{w: weights in shared memory}}
    %y = snn.contract %x[d1] : <128 x spikes>, %w[d1, d0] : tensor<128x64xi32> over [128]
        scale(%s : tensor<64xf32>) headroom(%h : tensor<1xi32>) limbs(1) dp4a -> <64 x f32>
    snn.yield %y : <64 x f32>
  }
  snn.return %out : <64 x f32>
}

// 128 KiB of weights fit the shared memory of sm_80, and not that of sm_86.
// CHECK-LABEL: @large
// CHECK-NOT: fused
// SM80-LABEL: @large
// SM80: fused<
// expected-remark-re @below {{general, a kernel for each layer: one thread block would need {{1[0-9][0-9]}} KiB of shared memory, of 99}}
snn.model @large(%in: !snn.seq<1024 x spikes>) -> !snn.seq<128 x f32> {
  %w = snn.param "w" : tensor<1024x128xi32>
  %s = snn.param "s" : tensor<128xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <1024 x spikes>) -> <128 x f32> {
    %y = snn.contract %x[d1] : <1024 x spikes>, %w[d1, d0] : tensor<1024x128xi32> over [1024]
        scale(%s : tensor<128xf32>) headroom(%h : tensor<1xi32>) limbs(1) dp4a -> <128 x f32>
    snn.yield %y : <128 x f32>
  }
  snn.return %out : <128 x f32>
}
