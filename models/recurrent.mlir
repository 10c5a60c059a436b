// A recurrent layer of 256 neurons with adaptive thresholds on 700 channels of spikes, and a leaky
// integrator for each of 20 classes. The parameters are as PyTorch stores them, and come from
// --weights or --random-weights.
snn.model @recurrent(%spikes: !snn.seq<700 x spikes>) -> !snn.seq<20 x f32> {
  %stored_in = snn.param "input.weight" : tensor<256x700xf32>
  %stored_loop = snn.param "loop.weight" : tensor<256x256xf32>
  %stored_out = snn.param "readout.weight" : tensor<20x256xf32>
  %w_in = snn.transpose %stored_in : tensor<256x700xf32> -> tensor<700x256xf32>
  %w_loop = snn.transpose %stored_loop : tensor<256x256xf32> -> tensor<256x256xf32>
  %w_out = snn.transpose %stored_out : tensor<20x256xf32> -> tensor<256x20xf32>

  // Each neuron learns its time constant, in steps: decay = exp(-1 / tau).
  %tau = snn.param "hidden.tau" : tensor<256xf32>
  %minus_one = arith.constant dense<-1.0> : tensor<256xf32>
  %exponent = arith.divf %minus_one, %tau : tensor<256xf32>
  %decay = math.exp %exponent : tensor<256xf32>

  // %before is what the last step carried: the layer's own spikes.
  %classes = snn.scan (%x = %spikes : <700 x spikes>) carry(%before : <256 x spikes>) -> <20 x f32> {
    %forward = snn.linear "input" %x, %w_in : <700 x spikes> -> <256 x f32>
    %back = snn.linear "loop" %before, %w_loop : <256 x spikes> -> <256 x f32>
    %i = snn.add %forward : <256 x f32>, %back : <256 x f32>
    %s = snn.alif "hidden" %i decay(%decay) threshold(1.0) adapt_decay(0.98) adapt_gain(0.05)
        reset(subtract, immediate) : <256 x f32> -> <256 x spikes>

    %top = snn.linear "readout" %s, %w_out : <256 x spikes> -> <20 x f32>
    %v = snn.li "classes" %top decay(0.9) : <20 x f32> -> <20 x f32>
    snn.yield %v : <20 x f32> carry(%s : <256 x spikes>)
  }
  snn.return %classes : <20 x f32>
}
