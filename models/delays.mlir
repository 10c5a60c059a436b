// A network that tells patterns in time apart by learned delays rather than by recurrence: 140
// channels of spikes, 128 neurons and 20 classes. The parameters come from --weights or
// --random-weights. Matrices are [in, out], and delays are in steps.
snn.model @delays(%spikes: !snn.seq<140 x spikes>) -> !snn.seq<20 x f32> {
  %w1 = snn.param "w1" : tensor<140x128xf32>
  %synapse_delays = snn.param "synapse_delays" : tensor<140x128xf32>
  %axon_delays = snn.param "axon_delays" : tensor<128xf32>
  %w2 = snn.param "w2" : tensor<128x20xf32>

  %classes = snn.scan (%x = %spikes : <140 x spikes>) -> <20 x f32> {
    // Each synapse has its own delay, ...
    %i = snn.delayed_linear "input" %x, %w1 by %synapse_delays up_to 24
        : <140 x spikes> -> <128 x f32>
    %s = snn.lif "hidden" %i decay(0.8) threshold(1.0) reset(zero, immediate)
        : <128 x f32> -> <128 x spikes>

    // ... and here each neuron has one for all its synapses, which is much cheaper.
    %late = snn.delay %s by %axon_delays up_to 24 : <128 x spikes>
    %top = snn.linear "readout" %late, %w2 : <128 x spikes> -> <20 x f32>
    %v = snn.li "classes" %top decay(0.9) : <20 x f32> -> <20 x f32>
    snn.yield %v : <20 x f32>
  }
  snn.return %classes : <20 x f32>
}
