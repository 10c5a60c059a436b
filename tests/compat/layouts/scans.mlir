// Several scans, with parameters that are shared, computed, out of order or never read.
snn.model @scans(%in: !snn.seq<6 x spikes>) -> !snn.seq<6 x f32> weights "scans.npz" {
  %w_out = snn.param "w_out" : tensor<6x6xf32>
  %w_dead = snn.param "w_dead" : tensor<6x6xf32>
  %w_shared = snn.param "w_shared" : tensor<6x6xf32>
  %decay = snn.param "decay" : tensor<6xf32>
  %bias = snn.param "bias" : tensor<6xf32>
  %hidden = snn.scan (%x = %in : <6 x spikes>) carry(%unread : <6 x f32>, %p : <6 x spikes>)
      -> <6 x spikes> {
    %dead = snn.linear "dead" %x, %w_dead : <6 x spikes> -> <6 x f32>
    %idle = snn.li "idle" %dead decay(%decay) v_leak(0.5) : <6 x f32> -> <6 x f32>
    %forward = snn.linear "forward" %x, %w_shared bias(%bias) : <6 x spikes> -> <6 x f32>
    %back = snn.linear "back" %p, %w_shared : <6 x spikes> -> <6 x f32>
    %i = snn.add %forward : <6 x f32>, %back : <6 x f32>
    %s = snn.alif "hidden" %i decay(%decay) v_leak(0.125) threshold(0.5) adapt_decay(%decay)
        adapt_gain(0.25) reset(zero, immediate) output(previous) : <6 x f32> -> <6 x spikes>
    snn.yield %s : <6 x spikes> carry(%idle : <6 x f32>, %s : <6 x spikes>)
  }

  %w_stored = snn.param "w_stored" : tensor<6x6xf32>
  %w_turned = snn.transpose %w_stored : tensor<6x6xf32> -> tensor<6x6xf32>
  %rest = snn.param "rest" : tensor<6xf32>
  %lag_real = snn.param "lag_real" : tensor<6x6xf32>
  %lag_both = snn.param "lag_both" : tensor<6xf32>
  %out = snn.scan (%h = %hidden : <6 x spikes>, %x = %in : <6 x spikes>) carry(%before : <6 x f32>)
      -> <6 x f32> {
    %both = snn.add %h : <6 x spikes>, %x : <6 x spikes>
    %late = snn.delay %both by %lag_both up_to 2 : <6 x counts>
    %i = snn.linear "turned" %late, %w_turned : <6 x counts> -> <6 x f32>
    %n = snn.lif "bursts" %i decay(0.5) v_leak(%rest) threshold(0.5) fire(multi)
        reset(subtract, immediate) : <6 x f32> -> <6 x counts>
    %y = snn.linear "out" %n, %w_out : <6 x counts> -> <6 x f32>
    %echo = snn.linear "echo" %before, %w_shared bias(%bias) : <6 x f32> -> <6 x f32>
    %slow = snn.delayed_linear "slow" %i, %w_out bias(%rest) by %lag_real up_to 2
        : <6 x f32> -> <6 x f32>
    %sum = snn.add %y : <6 x f32>, %echo : <6 x f32>, %slow : <6 x f32>
    snn.yield %sum : <6 x f32> carry(%y : <6 x f32>)
  }
  snn.return %out : <6 x f32>
}
