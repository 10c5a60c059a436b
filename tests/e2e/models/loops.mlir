// A layer that feeds itself, inside a loop through two layers, with a skip around them all.
snn.model @loops(%in: !snn.seq<7 x counts>) -> !snn.seq<5 x f32> weights "loops.npz" {
  %w_in = snn.param "w_in" : tensor<7x37xf32>
  %w_self = snn.param "w_self" : tensor<37x37xf32>
  %w_up = snn.param "w_up" : tensor<37x70xf32>
  %w_down = snn.param "w_down" : tensor<70x37xf32>
  %b_down = snn.param "b_down" : tensor<37xf32>
  %w_out = snn.param "w_out" : tensor<70x5xf32>
  %w_skip = snn.param "w_skip" : tensor<7x5xf32>
  %out = snn.scan (%x = %in : <7 x counts>) carry(%p1 : <37 x spikes>, %p2 : <70 x counts>)
      -> <5 x f32> {
    %forward = snn.linear %x, %w_in : <7 x counts> -> <37 x f32>
    %own = snn.linear %p1, %w_self : <37 x spikes> -> <37 x f32>
    %down = snn.linear %p2, %w_down bias(%b_down) : <70 x counts> -> <37 x f32>
    %i1 = snn.add %forward : <37 x f32>, %own : <37 x f32>, %down : <37 x f32>
    %s1 = snn.lif "lower" %i1 decay(0.8) threshold(1.0) reset(zero, immediate)
        : <37 x f32> -> <37 x spikes>

    %i2 = snn.linear %s1, %w_up : <37 x spikes> -> <70 x f32>
    %s2 = snn.cuba_lif "upper" %i2 current_decay(0.5) decay(0.7) threshold(1.5) fire(multi)
        reset(subtract, immediate) : <70 x f32> -> <70 x counts>

    %top = snn.linear %s2, %w_out : <70 x counts> -> <5 x f32>
    %skip = snn.linear %x, %w_skip : <7 x counts> -> <5 x f32>
    %i3 = snn.add %top : <5 x f32>, %skip : <5 x f32>
    %v = snn.li "readout" %i3 decay(0.9) : <5 x f32> -> <5 x f32>
    snn.yield %v : <5 x f32> carry(%s1 : <37 x spikes>, %s2 : <70 x counts>)
  }
  snn.return %out : <5 x f32>
}
