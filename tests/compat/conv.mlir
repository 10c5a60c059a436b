snn.model @conv(%in: !snn.seq<2x4x4 x counts>) -> !snn.seq<3 x f32> weights "conv.npz" {
  %kernel = snn.param "kernel" : tensor<3x2x3x3xf32>
  %steps = snn.param "steps" : tensor<12xf32>
  %w_out = snn.param "w_out" : tensor<12x3xf32>
  %out = snn.scan (%x = %in : <2x4x4 x counts>) -> <3 x f32> {
    %i = snn.conv "conv" %x, %kernel padding [1, 1]
        : <2x4x4 x counts>, tensor<3x2x3x3xf32> -> <3x4x4 x f32>
    %s = snn.lif "sheet" %i decay(0.8) threshold(1.0) reset(zero, immediate)
        : <3x4x4 x f32> -> <3x4x4 x spikes>
    %pooled = snn.sum_pool %s kernel [2, 2] : <3x4x4 x spikes> -> <3x2x2 x counts>
    %flat = snn.reshape %pooled : <3x2x2 x counts> -> <12 x counts>
    %late = snn.delay %flat by %steps up_to 4 : <12 x counts>
    %y = snn.linear "out" %late, %w_out : <12 x counts> -> <3 x f32>
    snn.yield %y : <3 x f32>
  }
  snn.return %out : <3 x f32>
}
