// The ops that came with format 2.
snn.model @layers(%in: !snn.seq<2x4x4 x spikes>) -> !snn.seq<14 x f32> weights "layers.npz" {
  %w_conv = snn.param "w_conv" : tensor<3x2x3x3xf32>
  %mean = snn.param "mean" : tensor<3xf32>
  %variance = snn.param "variance" : tensor<3xf32>
  %shift = snn.param "shift" : tensor<3xf32>
  %decay = snn.param "decay" : tensor<3x1x1xf32>
  %w_token = snn.param "w_token" : tensor<3x2xf32>
  %out = snn.scan (%x = %in : <2x4x4 x spikes>) -> <14 x f32> {
    %i = snn.conv "conv" %x, %w_conv padding [1, 1]
        : <2x4x4 x spikes>, tensor<3x2x3x3xf32> -> <3x4x4 x f32>
    %n = snn.batch_norm %i mean(%mean) variance(%variance) shift(%shift) epsilon(1.0e-5)
        : <3x4x4 x f32>
    %s = snn.lif "sheet" %n decay(%decay : tensor<3x1x1xf32>) v_leak(0.125) v_start(0.25)
        threshold(3.0) reset(zero, immediate) : <3x4x4 x f32> -> <3x4x4 x spikes>
    %p = snn.max_pool %s kernel [2, 2] : <3x4x4 x spikes> -> <3x2x2 x spikes>
    %k = snn.reshape %p : <3x2x2 x spikes> -> <3x4 x spikes>
    %q = snn.permute %k axes [1, 0] : <3x4 x spikes> -> <4x3 x spikes>
    %c = snn.matmul %k, %q : <3x4 x spikes>, <4x3 x spikes> -> <3x3 x counts>
    %t = snn.linear "token" %c, %w_token : <3x3 x counts>, tensor<3x2xf32> -> <3x2 x f32>
    %a = snn.softmax %t : <3x2 x f32>
    %v = snn.state "v" of %s : <3x4x4 x spikes> -> <3x4x4 x f32>
    %level = snn.mean %v axes [1, 2] : <3x4x4 x f32> -> <3 x f32>
    %votes = snn.sum %k axes [1] : <3x4 x spikes> -> <3 x counts>
    %best = snn.max %t axes [0] : <3x2 x f32> -> <2 x f32>
    %y = snn.concat %a : <3x2 x f32>, %level : <3 x f32>, %votes : <3 x counts>, %best : <2 x f32>
        -> <14 x f32>
    snn.yield %y : <14 x f32>
  }
  snn.return %out : <14 x f32>
}
