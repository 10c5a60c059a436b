// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{is fused, so it needs a block of steps}}
  %out = snn.scan (%x = %in : <2 x f32>) fused<samples = 1, warps = 1> -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{a thread block needs a sample and a warp}}
  %out = snn.scan (%x = %in : <2 x f32>) block(8) fused<samples = 0, warps = 1> -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{a thread block needs a sample and a warp}}
  %out = snn.scan (%x = %in : <2 x f32>) block(8) fused<samples = 1, warps = 0> -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{says where its weights are, but is not one product}}
    %a = snn.layer weights(shared) -> <2 x f32> {
      %y = snn.view %x[d0] : <2 x f32> -> <2 x f32>
      snn.yield %y : <2 x f32>
    }
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x f32> {
    // expected-error @below {{takes an mma or dp4a, not both}}
    %a = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        mma<"m8n8k16", "s8", "u8"> dp4a -> <2 x f32>
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<16777216 x counts>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<16777216x1xi32>
  %s = snn.param "s" : tensor<1xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <16777216 x counts, bound 510>) -> <1 x f32> {
    // expected-error @below {{a sum may not fit an int64}}
    %y = snn.contract %x[d1] : <16777216 x counts, bound 510>, %w[d1, d0] : tensor<16777216x1xi32> over [16777216]
        scale(%s : tensor<1xf32>) headroom(%h : tensor<1xi32>) limbs(4) -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}
