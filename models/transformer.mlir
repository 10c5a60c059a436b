// A spiking transformer of one block, in the manner of Spikformer, for 32 x 32 pixels of two
// polarities and 10 classes. It has 16 tokens of 32 features, and 4 heads of 8. The parameters are
// as PyTorch stores them, and come from --weights or --random-weights.
snn.model @transformer(%events: !snn.seq<2x32x32 x counts>) -> !snn.seq<10 x f32> {
  %k0 = snn.param "embed.conv.weight" : tensor<32x2x8x8xf32>
  %m0 = snn.param "embed.bn.running_mean" : tensor<32xf32>
  %v0 = snn.param "embed.bn.running_var" : tensor<32xf32>
  %g0 = snn.param "embed.bn.weight" : tensor<32xf32>
  %b0 = snn.param "embed.bn.bias" : tensor<32xf32>

  %stored1 = snn.param "attn.qkv.weight" : tensor<96x32xf32>
  %w1 = snn.transpose %stored1 : tensor<96x32xf32> -> tensor<32x96xf32>
  %m1 = snn.param "attn.qkv_bn.running_mean" : tensor<96xf32>
  %v1 = snn.param "attn.qkv_bn.running_var" : tensor<96xf32>
  %g1 = snn.param "attn.qkv_bn.weight" : tensor<96xf32>
  %b1 = snn.param "attn.qkv_bn.bias" : tensor<96xf32>
  %stored2 = snn.param "attn.proj.weight" : tensor<32x32xf32>
  %w2 = snn.transpose %stored2 : tensor<32x32xf32> -> tensor<32x32xf32>
  %m2 = snn.param "attn.proj_bn.running_mean" : tensor<32xf32>
  %v2 = snn.param "attn.proj_bn.running_var" : tensor<32xf32>
  %g2 = snn.param "attn.proj_bn.weight" : tensor<32xf32>
  %b2 = snn.param "attn.proj_bn.bias" : tensor<32xf32>

  %stored3 = snn.param "mlp.fc1.weight" : tensor<128x32xf32>
  %w3 = snn.transpose %stored3 : tensor<128x32xf32> -> tensor<32x128xf32>
  %m3 = snn.param "mlp.fc1_bn.running_mean" : tensor<128xf32>
  %v3 = snn.param "mlp.fc1_bn.running_var" : tensor<128xf32>
  %g3 = snn.param "mlp.fc1_bn.weight" : tensor<128xf32>
  %b3 = snn.param "mlp.fc1_bn.bias" : tensor<128xf32>
  %stored4 = snn.param "mlp.fc2.weight" : tensor<32x128xf32>
  %w4 = snn.transpose %stored4 : tensor<32x128xf32> -> tensor<128x32xf32>
  %m4 = snn.param "mlp.fc2_bn.running_mean" : tensor<32xf32>
  %v4 = snn.param "mlp.fc2_bn.running_var" : tensor<32xf32>
  %g4 = snn.param "mlp.fc2_bn.weight" : tensor<32xf32>
  %b4 = snn.param "mlp.fc2_bn.bias" : tensor<32xf32>

  %stored = snn.param "head.weight" : tensor<10x32xf32>
  %w = snn.transpose %stored : tensor<10x32xf32> -> tensor<32x10xf32>
  %bias = snn.param "head.bias" : tensor<10xf32>

  %classes = snn.scan (%x = %events : <2x32x32 x counts>) -> <10 x f32> {
    // Each patch of 8 x 8 pixels becomes a token.
    %i0 = snn.conv "embed.conv" %x, %k0 stride [8, 8]
        : <2x32x32 x counts>, tensor<32x2x8x8xf32> -> <32x4x4 x f32>
    %n0 = snn.batch_norm %i0 mean(%m0) variance(%v0) scale(%g0) shift(%b0) epsilon(1.0e-5)
        : <32x4x4 x f32>
    %s0 = snn.lif "embed.lif" %n0 decay(0.5) threshold(1.0) reset(zero, immediate)
        : <32x4x4 x f32> -> <32x4x4 x spikes>
    %patches = snn.reshape %s0 : <32x4x4 x spikes> -> <32x16 x spikes>
    %tokens = snn.permute %patches axes [1, 0] : <32x16 x spikes> -> <16x32 x spikes>

    // A linear layer works along the last axis, so on each token. The features are then axis 1.
    %i1 = snn.linear "attn.qkv" %tokens, %w1 : <16x32 x spikes>, tensor<32x96xf32> -> <16x96 x f32>
    %n1 = snn.batch_norm %i1 mean(%m1) variance(%v1) scale(%g1) shift(%b1) epsilon(1.0e-5) axis(1)
        : <16x96 x f32>
    %s1 = snn.lif "attn.qkv_lif" %n1 decay(0.5) threshold(1.0) reset(zero, immediate)
        : <16x96 x f32> -> <16x96 x spikes>

    // [token, qkv, head, feature] becomes [qkv, head, token, feature]. A slice counts in values.
    %split = snn.reshape %s1 : <16x96 x spikes> -> <16x3x4x8 x spikes>
    %qkv = snn.permute %split axes [1, 2, 0, 3] : <16x3x4x8 x spikes> -> <3x4x16x8 x spikes>
    %q = snn.slice %qkv from 0 : <3x4x16x8 x spikes> -> <4x16x8 x spikes>
    %k = snn.slice %qkv from 512 : <3x4x16x8 x spikes> -> <4x16x8 x spikes>
    %v = snn.slice %qkv from 1024 : <3x4x16x8 x spikes> -> <4x16x8 x spikes>

    // Attention is q @ k.T @ v for each head. Spikes are never negative, so it needs no softmax,
    // and both products are exact counts. The neurons' gain is its scale.
    %kt = snn.permute %k axes [0, 2, 1] : <4x16x8 x spikes> -> <4x8x16 x spikes>
    %scores = snn.matmul %q, %kt : <4x16x8 x spikes>, <4x8x16 x spikes> -> <4x16x16 x counts>
    %mixed = snn.matmul %scores, %v : <4x16x16 x counts>, <4x16x8 x spikes> -> <4x16x8 x counts>
    %heads = snn.lif "attn.lif" %mixed decay(0.5) gain(0.5) threshold(0.5) reset(zero, immediate)
        : <4x16x8 x counts> -> <4x16x8 x spikes>
    %by_token = snn.permute %heads axes [1, 0, 2] : <4x16x8 x spikes> -> <16x4x8 x spikes>
    %joined = snn.reshape %by_token : <16x4x8 x spikes> -> <16x32 x spikes>

    %i2 = snn.linear "attn.proj" %joined, %w2 : <16x32 x spikes>, tensor<32x32xf32> -> <16x32 x f32>
    %n2 = snn.batch_norm %i2 mean(%m2) variance(%v2) scale(%g2) shift(%b2) epsilon(1.0e-5) axis(1)
        : <16x32 x f32>
    %s2 = snn.lif "attn.proj_lif" %n2 decay(0.5) threshold(1.0) reset(zero, immediate)
        : <16x32 x f32> -> <16x32 x spikes>
    %attended = snn.add %tokens : <16x32 x spikes>, %s2 : <16x32 x spikes>

    // The MLP has a shortcut around it too.
    %i3 = snn.linear "mlp.fc1" %attended, %w3
        : <16x32 x counts>, tensor<32x128xf32> -> <16x128 x f32>
    %n3 = snn.batch_norm %i3 mean(%m3) variance(%v3) scale(%g3) shift(%b3) epsilon(1.0e-5) axis(1)
        : <16x128 x f32>
    %s3 = snn.lif "mlp.fc1_lif" %n3 decay(0.5) threshold(1.0) reset(zero, immediate)
        : <16x128 x f32> -> <16x128 x spikes>
    %i4 = snn.linear "mlp.fc2" %s3, %w4 : <16x128 x spikes>, tensor<128x32xf32> -> <16x32 x f32>
    %n4 = snn.batch_norm %i4 mean(%m4) variance(%v4) scale(%g4) shift(%b4) epsilon(1.0e-5) axis(1)
        : <16x32 x f32>
    %s4 = snn.lif "mlp.fc2_lif" %n4 decay(0.5) threshold(1.0) reset(zero, immediate)
        : <16x32 x f32> -> <16x32 x spikes>
    %block = snn.add %attended : <16x32 x counts>, %s4 : <16x32 x spikes>

    %features = snn.mean %block axes [0] : <16x32 x counts> -> <32 x f32>
    %y = snn.linear "head" %features, %w bias(%bias) : <32 x f32> -> <10 x f32>
    snn.yield %y : <10 x f32>
  }
  snn.return %classes : <10 x f32>
}
