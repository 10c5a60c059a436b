// A convolution and a delay inside a loop.
snn.model @conv_loop(%in: !snn.seq<2x5x6 x spikes>) -> !snn.seq<3x5x6 x spikes>
    weights "conv_loop.npz" {
  %w_in = snn.param "w_in" : tensor<3x2x3x3xf32>
  %w_back = snn.param "w_back" : tensor<3x3x3x3xf32>
  %steps = snn.param "steps" : tensor<3x5x6xf32>
  %out = snn.scan (%x = %in : <2x5x6 x spikes>) carry(%p : <3x5x6 x spikes>) -> <3x5x6 x spikes> {
    %forward = snn.conv %x, %w_in padding [1, 1]
        : <2x5x6 x spikes>, tensor<3x2x3x3xf32> -> <3x5x6 x f32>
    %late = snn.delay %p by %steps up_to 7 : <3x5x6 x spikes>
    %back = snn.conv %late, %w_back padding [1, 1]
        : <3x5x6 x spikes>, tensor<3x3x3x3xf32> -> <3x5x6 x f32>
    %i = snn.add %forward : <3x5x6 x f32>, %back : <3x5x6 x f32>
    %s = snn.lif "sheet" %i decay(0.8) threshold(1.0) reset(zero, immediate)
        : <3x5x6 x f32> -> <3x5x6 x spikes>
    snn.yield %s : <3x5x6 x spikes> carry(%s : <3x5x6 x spikes>)
  }
  snn.return %out : <3x5x6 x spikes>
}
