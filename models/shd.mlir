// Spyx's network for the Spiking Heidelberg Digits: 128 channels of audio spikes, two layers of
// leaky integrate-and-fire neurons, and a leaky integrator for each of the 20 spoken digits.
// A sample's class is the integrator whose sum over time is largest.
//
// Events are binned as in Spyx's benchmark: a second in 256 steps, and the cochlea's 700 channels
// in 128, each of which spikes at most once in a step.
//
// The parameters in shd.npz were trained on synthesised speech, not on SHD.
snn.model @shd(%audio: !snn.seq<128 x spikes>) -> !snn.seq<20 x f32> weights "shd.npz"
    binning<step = 0.00390625, steps = 256, channels = 700, clip = 1> {
  // Weights are stored [in, out].
  %w1 = snn.param "w1" : tensor<128x128xf32>
  %w2 = snn.param "w2" : tensor<128x128xf32>
  %w3 = snn.param "w3" : tensor<128x20xf32>

  // Each neuron learns its decay, which training may push out of range.
  %raw1 = snn.param "beta1" : tensor<128xf32>
  %raw2 = snn.param "beta2" : tensor<128xf32>
  %raw3 = snn.param "beta3" : tensor<20xf32>
  %beta1 = snn.clip %raw1 to [0.0, 1.0] : tensor<128xf32>
  %beta2 = snn.clip %raw2 to [0.0, 1.0] : tensor<128xf32>
  %beta3 = snn.clip %raw3 to [0.0, 1.0] : tensor<20xf32>

  // The body is one time step. Spyx's neurons fire on the voltage that the last step left, so
  // both the reset and the output come a step after the threshold is crossed.
  %digits = snn.scan (%x = %audio : <128 x spikes>) -> <20 x f32> {
    %i1 = snn.linear %x, %w1 : <128 x spikes> -> <128 x f32>
    %s1 = snn.lif "hidden1" %i1 decay(%beta1) threshold(1.0) reset(subtract, delayed)
        output(previous) : <128 x f32> -> <128 x spikes>

    %i2 = snn.linear %s1, %w2 : <128 x spikes> -> <128 x f32>
    %s2 = snn.lif "hidden2" %i2 decay(%beta2) threshold(1.0) reset(subtract, delayed)
        output(previous) : <128 x f32> -> <128 x spikes>

    %i3 = snn.linear %s2, %w3 : <128 x spikes> -> <20 x f32>
    %v3 = snn.li "readout" %i3 decay(%beta3) : <20 x f32> -> <20 x f32>
    snn.yield %v3 : <20 x f32>
  }
  snn.return %digits : <20 x f32>
}
