// Images in every order in which version 1 stored them.
snn.model @images(%in: !snn.seq<2x5x4 x counts>) -> !snn.seq<2x3x3 x f32> weights "images.npz" {
  %w_first = snn.param "w_first" : tensor<4x2x3x3xf32>
  %b_first = snn.param "b_first" : tensor<4xf32>
  %w_back = snn.param "w_back" : tensor<4x2x3x1xf32>
  %decay = snn.param "decay" : tensor<4x5x4xf32>
  %rest = snn.param "rest" : tensor<4x5x4xf32>
  %lag_sheet = snn.param "lag_sheet" : tensor<4x5x4xf32>
  %w_pooled = snn.param "w_pooled" : tensor<16x6xf32>
  %w_late = snn.param "w_late" : tensor<80x6xf32>
  %lag_late = snn.param "lag_late" : tensor<80x6xf32>
  %w_real = snn.param "w_real" : tensor<2x3x2x2xf32>
  %b_real = snn.param "b_real" : tensor<2xf32>
  %decay_gate = snn.param "decay_gate" : tensor<2x1x2xf32>
  %w_gate = snn.param "w_gate" : tensor<4x6xf32>
  %lag_moved = snn.param "lag_moved" : tensor<5x4x2xf32>
  %w_moved = snn.param "w_moved" : tensor<2x5x2x2xf32>
  %out = snn.scan (%x = %in : <2x5x4 x counts>)
      carry(%p : <4x5x4 x spikes>, %before : <5x4x2 x counts>) -> <2x3x3 x f32> {
    %first = snn.conv "first" %x, %w_first bias(%b_first) padding [1, 1]
        : <2x5x4 x counts>, tensor<4x2x3x3xf32> -> <4x5x4 x f32>
    %back = snn.conv "back" %p, %w_back padding [1, 0]
        : <4x5x4 x spikes>, tensor<4x2x3x1xf32> -> <4x5x4 x f32>
    %i = snn.add %first : <4x5x4 x f32>, %back : <4x5x4 x f32>
    %s = snn.cuba_lif "sheet" %i current_decay(%decay) decay(%decay) v_leak(%rest) threshold(1.0)
        reset(subtract, delayed) output(previous) : <4x5x4 x f32> -> <4x5x4 x spikes>

    %held = snn.delay %s by %lag_sheet up_to 2 : <4x5x4 x spikes>
    %pooled = snn.sum_pool %held kernel [2, 2] : <4x5x4 x spikes> -> <4x2x2 x counts>
    %pooled_flat = snn.reshape %pooled : <4x2x2 x counts> -> <16 x counts>
    %a = snn.linear "pooled" %pooled_flat, %w_pooled : <16 x counts> -> <6 x f32>
    %s_flat = snn.reshape %s : <4x5x4 x spikes> -> <80 x spikes>
    %b = snn.delayed_linear "late" %s_flat, %w_late by %lag_late up_to 2
        : <80 x spikes> -> <6 x f32>

    %part = snn.slice %x from 7 : <2x5x4 x counts> -> <3x2x3 x counts>
    %trace = snn.li "trace" %part decay(0.7) v_leak(0.25) : <3x2x3 x counts> -> <3x2x3 x f32>
    %real = snn.conv "real" %trace, %w_real bias(%b_real)
        : <3x2x3 x f32>, tensor<2x3x2x2xf32> -> <2x1x2 x f32>
    %alone = snn.sum_pool %real kernel [1, 1] : <2x1x2 x f32> -> <2x1x2 x f32>
    %gate = snn.cell "gate" (%u = %alone : <2x1x2 x f32>) params(%d = %decay_gate)
        state(m: %m = %decay_gate) -> <2x1x2 x f32> {
      %kept = arith.mulf %d, %m : f32
      %next = arith.addf %kept, %u : f32
      %rose = arith.cmpf ogt, %next, %m : f32
      %given = arith.select %rose, %next, %kept : f32
      snn.next %given : f32 state(%next)
    }
    %gate_flat = snn.reshape %gate : <2x1x2 x f32> -> <4 x f32>
    %c = snn.linear "gated" %gate_flat, %w_gate : <4 x f32> -> <6 x f32>

    %moved = snn.channels_last %x : <2x5x4 x counts> -> <5x4x2 x counts>
    %moved_late = snn.delay %moved by %lag_moved up_to 2 : <5x4x2 x counts>
    %all = snn.add %moved : <5x4x2 x counts>, %moved_late : <5x4x2 x counts>,
        %before : <5x4x2 x counts>
    %d = snn.conv "moved" %moved, %w_moved : <5x4x2 x counts>, tensor<2x5x2x2xf32> -> <2x3x1 x f32>
    %e = snn.conv "all" %all, %w_moved : <5x4x2 x counts>, tensor<2x5x2x2xf32> -> <2x3x1 x f32>

    %sum = snn.add %a : <6 x f32>, %b : <6 x f32>, %c : <6 x f32>
    %y = snn.concat %d : <2x3x1 x f32>, %sum : <6 x f32>, %e : <2x3x1 x f32> -> <2x3x3 x f32>
    snn.yield %y : <2x3x3 x f32> carry(%s : <4x5x4 x spikes>, %moved : <5x4x2 x counts>)
  }
  snn.return %out : <2x3x3 x f32>
}
