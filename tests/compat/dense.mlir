snn.model @dense(%in: !snn.seq<6 x counts>) -> !snn.seq<3 x f32> weights "dense.npz" {
  %w_in = snn.param "w_in" : tensor<6x5xf32>
  %bias = snn.param "bias" : tensor<5xf32>
  %w_back = snn.param "w_back" : tensor<5x5xf32>
  %w_out = snn.param "w_out" : tensor<5x3xf32>
  %out = snn.scan (%x = %in : <6 x counts>) carry(%p : <5 x spikes>) -> <3 x f32> {
    %forward = snn.linear "fc" %x, %w_in bias(%bias) : <6 x counts> -> <5 x f32>
    %back = snn.linear "back" %p, %w_back : <5 x spikes> -> <5 x f32>
    %i = snn.add %forward : <5 x f32>, %back : <5 x f32>
    %s = snn.lif "hidden" %i decay(0.8) threshold(1.0) reset(subtract, delayed)
        : <5 x f32> -> <5 x spikes>
    %y = snn.linear "out" %s, %w_out : <5 x spikes> -> <3 x f32>
    %v = snn.li "readout" %y decay(0.9) : <3 x f32> -> <3 x f32>
    snn.yield %v : <3 x f32> carry(%s : <5 x spikes>)
  }
  snn.return %out : <3 x f32>
}
