// Two convolutions on an event camera's 34 x 34 pixels of two polarities, as in N-MNIST, and a
// leaky integrator for each of 10 classes. The parameters are as PyTorch stores them, and come from
// --weights or --random-weights.
snn.model @convolutional(%events: !snn.seq<2x34x34 x counts>) -> !snn.seq<10 x f32> {
  %k1 = snn.param "conv1.weight" : tensor<16x2x5x5xf32>
  %k2 = snn.param "conv2.weight" : tensor<32x16x3x3xf32>
  %b2 = snn.param "conv2.bias" : tensor<32xf32>
  %stored = snn.param "readout.weight" : tensor<10x512xf32>
  %w = snn.transpose %stored : tensor<10x512xf32> -> tensor<512x10xf32>

  %classes = snn.scan (%x = %events : <2x34x34 x counts>) -> <10 x f32> {
    %i1 = snn.conv "conv1" %x, %k1 stride [2, 2] padding [1, 1]
        : <2x34x34 x counts>, tensor<16x2x5x5xf32> -> <16x16x16 x f32>
    %s1 = snn.lif "lif1" %i1 decay(0.9) threshold(1.0) reset(subtract, immediate)
        : <16x16x16 x f32> -> <16x16x16 x spikes>
    // Pooled spikes are counts, so the next layer still sums integers.
    %p1 = snn.sum_pool %s1 kernel [2, 2] : <16x16x16 x spikes> -> <16x8x8 x counts>

    %i2 = snn.conv "conv2" %p1, %k2 bias(%b2) padding [1, 1]
        : <16x8x8 x counts>, tensor<32x16x3x3xf32> -> <32x8x8 x f32>
    %s2 = snn.lif "lif2" %i2 decay(0.9) threshold(1.0) reset(subtract, immediate)
        : <32x8x8 x f32> -> <32x8x8 x spikes>
    %p2 = snn.sum_pool %s2 kernel [2, 2] : <32x8x8 x spikes> -> <32x4x4 x counts>

    %flat = snn.reshape %p2 : <32x4x4 x counts> -> <512 x counts>
    %top = snn.linear "readout" %flat, %w : <512 x counts> -> <10 x f32>
    %v = snn.li "classes" %top decay(0.9) : <10 x f32> -> <10 x f32>
    snn.yield %v : <10 x f32>
  }
  snn.return %classes : <10 x f32>
}
