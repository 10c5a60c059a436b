// A residual network in the manner of SEW-ResNet, for 32 x 32 pixels of two polarities and 10
// classes. Its shortcuts add spikes to spikes. The parameters are as PyTorch stores them, and come
// from --weights or --random-weights.
snn.model @residual(%events: !snn.seq<2x32x32 x counts>) -> !snn.seq<10 x f32> {
  %k0 = snn.param "conv1.weight" : tensor<16x2x3x3xf32>
  %m0 = snn.param "bn1.running_mean" : tensor<16xf32>
  %v0 = snn.param "bn1.running_var" : tensor<16xf32>
  %g0 = snn.param "bn1.weight" : tensor<16xf32>
  %b0 = snn.param "bn1.bias" : tensor<16xf32>

  %k1 = snn.param "layer1.0.conv1.weight" : tensor<16x16x3x3xf32>
  %m1 = snn.param "layer1.0.bn1.running_mean" : tensor<16xf32>
  %v1 = snn.param "layer1.0.bn1.running_var" : tensor<16xf32>
  %g1 = snn.param "layer1.0.bn1.weight" : tensor<16xf32>
  %b1 = snn.param "layer1.0.bn1.bias" : tensor<16xf32>
  %k2 = snn.param "layer1.0.conv2.weight" : tensor<16x16x3x3xf32>
  %m2 = snn.param "layer1.0.bn2.running_mean" : tensor<16xf32>
  %v2 = snn.param "layer1.0.bn2.running_var" : tensor<16xf32>
  %g2 = snn.param "layer1.0.bn2.weight" : tensor<16xf32>
  %b2 = snn.param "layer1.0.bn2.bias" : tensor<16xf32>

  %k3 = snn.param "layer2.0.conv1.weight" : tensor<32x16x3x3xf32>
  %m3 = snn.param "layer2.0.bn1.running_mean" : tensor<32xf32>
  %v3 = snn.param "layer2.0.bn1.running_var" : tensor<32xf32>
  %g3 = snn.param "layer2.0.bn1.weight" : tensor<32xf32>
  %b3 = snn.param "layer2.0.bn1.bias" : tensor<32xf32>
  %k4 = snn.param "layer2.0.conv2.weight" : tensor<32x32x3x3xf32>
  %m4 = snn.param "layer2.0.bn2.running_mean" : tensor<32xf32>
  %v4 = snn.param "layer2.0.bn2.running_var" : tensor<32xf32>
  %g4 = snn.param "layer2.0.bn2.weight" : tensor<32xf32>
  %b4 = snn.param "layer2.0.bn2.bias" : tensor<32xf32>
  %k5 = snn.param "layer2.0.downsample.0.weight" : tensor<32x16x1x1xf32>
  %m5 = snn.param "layer2.0.downsample.1.running_mean" : tensor<32xf32>
  %v5 = snn.param "layer2.0.downsample.1.running_var" : tensor<32xf32>
  %g5 = snn.param "layer2.0.downsample.1.weight" : tensor<32xf32>
  %b5 = snn.param "layer2.0.downsample.1.bias" : tensor<32xf32>

  %stored = snn.param "fc.weight" : tensor<10x32xf32>
  %w = snn.transpose %stored : tensor<10x32xf32> -> tensor<32x10xf32>
  %bias = snn.param "fc.bias" : tensor<10xf32>

  %classes = snn.scan (%x = %events : <2x32x32 x counts>) -> <10 x f32> {
    // A batch norm has the statistics that training left, as after model.eval(). It folds into the
    // convolution before it.
    %i0 = snn.conv "conv1" %x, %k0 padding [1, 1]
        : <2x32x32 x counts>, tensor<16x2x3x3xf32> -> <16x32x32 x f32>
    %n0 = snn.batch_norm %i0 mean(%m0) variance(%v0) scale(%g0) shift(%b0) epsilon(1.0e-5)
        : <16x32x32 x f32>
    %s0 = snn.if "sn1" %n0 threshold(1.0) reset(zero, immediate)
        : <16x32x32 x f32> -> <16x32x32 x spikes>
    // The largest of some spikes is a spike. The stride defaults to the kernel, as in PyTorch.
    %pooled = snn.max_pool %s0 kernel [2, 2] : <16x32x32 x spikes> -> <16x16x16 x spikes>

    // The first block's shortcut is its input.
    %i1 = snn.conv "layer1.0.conv1" %pooled, %k1 padding [1, 1]
        : <16x16x16 x spikes>, tensor<16x16x3x3xf32> -> <16x16x16 x f32>
    %n1 = snn.batch_norm %i1 mean(%m1) variance(%v1) scale(%g1) shift(%b1) epsilon(1.0e-5)
        : <16x16x16 x f32>
    %s1 = snn.if "layer1.0.sn1" %n1 threshold(1.0) reset(zero, immediate)
        : <16x16x16 x f32> -> <16x16x16 x spikes>
    %i2 = snn.conv "layer1.0.conv2" %s1, %k2 padding [1, 1]
        : <16x16x16 x spikes>, tensor<16x16x3x3xf32> -> <16x16x16 x f32>
    %n2 = snn.batch_norm %i2 mean(%m2) variance(%v2) scale(%g2) shift(%b2) epsilon(1.0e-5)
        : <16x16x16 x f32>
    %s2 = snn.if "layer1.0.sn2" %n2 threshold(1.0) reset(zero, immediate)
        : <16x16x16 x f32> -> <16x16x16 x spikes>
    // Spikes add up to counts, so the next layers still sum integers.
    %block1 = snn.add %s2 : <16x16x16 x spikes>, %pooled : <16x16x16 x spikes>

    // The second block halves the image, ...
    %i3 = snn.conv "layer2.0.conv1" %block1, %k3 stride [2, 2] padding [1, 1]
        : <16x16x16 x counts>, tensor<32x16x3x3xf32> -> <32x8x8 x f32>
    %n3 = snn.batch_norm %i3 mean(%m3) variance(%v3) scale(%g3) shift(%b3) epsilon(1.0e-5)
        : <32x8x8 x f32>
    %s3 = snn.if "layer2.0.sn1" %n3 threshold(1.0) reset(zero, immediate)
        : <32x8x8 x f32> -> <32x8x8 x spikes>
    %i4 = snn.conv "layer2.0.conv2" %s3, %k4 padding [1, 1]
        : <32x8x8 x spikes>, tensor<32x32x3x3xf32> -> <32x8x8 x f32>
    %n4 = snn.batch_norm %i4 mean(%m4) variance(%v4) scale(%g4) shift(%b4) epsilon(1.0e-5)
        : <32x8x8 x f32>
    %s4 = snn.if "layer2.0.sn2" %n4 threshold(1.0) reset(zero, immediate)
        : <32x8x8 x f32> -> <32x8x8 x spikes>
    // ... so its shortcut must do the same.
    %i5 = snn.conv "layer2.0.downsample.0" %block1, %k5 stride [2, 2]
        : <16x16x16 x counts>, tensor<32x16x1x1xf32> -> <32x8x8 x f32>
    %n5 = snn.batch_norm %i5 mean(%m5) variance(%v5) scale(%g5) shift(%b5) epsilon(1.0e-5)
        : <32x8x8 x f32>
    %s5 = snn.if "layer2.0.downsample_sn" %n5 threshold(1.0) reset(zero, immediate)
        : <32x8x8 x f32> -> <32x8x8 x spikes>
    %block2 = snn.add %s4 : <32x8x8 x spikes>, %s5 : <32x8x8 x spikes>

    // This is AdaptiveAvgPool2d(1) and Flatten. A frame has no batch axis: axis 0 is the channel.
    %features = snn.mean %block2 axes [1, 2] : <32x8x8 x counts> -> <32 x f32>
    %y = snn.linear "fc" %features, %w bias(%bias) : <32 x f32> -> <10 x f32>
    snn.yield %y : <10 x f32>
  }
  snn.return %classes : <10 x f32>
}
