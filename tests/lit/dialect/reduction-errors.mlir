// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{needs an axis}}
    %y = snn.sum %x axes [] : <2x4 x spikes> -> <2x4 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{names axis 2, which a frame of shape [2, 4] lacks}}
    // expected-note @below {{a frame has no axes for the batch and for time}}
    %y = snn.sum %x axes [2] : <2x4 x spikes> -> <2 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{names axis -3, which a frame of shape [2, 4] lacks}}
    // expected-note @below {{a frame has no axes for the batch and for time}}
    %y = snn.max %x axes [-3] : <2x4 x spikes> -> <2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{names axis -1 twice}}
    %y = snn.mean %x axes [1, -1] : <2x4 x spikes> -> <2 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2 x counts>', not '!snn.frame<4 x counts>'}}
    %y = snn.sum %x axes [1] : <2x4 x spikes> -> <4 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2x1 x counts>', not '!snn.frame<2x1 x spikes>'}}
    %y = snn.sum %x axes [1] : <2x4 x spikes> -> <2x1 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{gives '!snn.frame<2 x f32>', not '!snn.frame<2 x counts>'}}
    %y = snn.sum %x axes [1] : <2x4 x f32> -> <2 x counts>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<1 x f32>', not '!snn.frame<1 x counts>'}}
    %y = snn.mean %x axes [0, 1] : <2x4 x spikes> -> <1 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<4 x spikes>', not '!snn.frame<4 x f32>'}}
    %y = snn.max %x axes [0] : <2x4 x spikes> -> <4 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2x4 x f32>', not '!snn.frame<8 x f32>'}}
    %y = snn.softmax %x : <2x4 x spikes> -> <8 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2x4 x f32>', not '!snn.frame<2x4 x spikes>'}}
    %y = snn.batch_norm %x mean(%a) variance(%a) epsilon(0) : <2x4 x spikes> -> <2x4 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{names axis 2, which a frame of shape [2, 4] lacks}}
    %y = snn.batch_norm %x mean(%a) variance(%a) epsilon(0) axis(2) : <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{needs parameters of shape [4], not [2]}}
    %y = "snn.batch_norm"(%x, %a, %a)
        <{axis = 1, epsilon = 0.0 : f32, operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}>
        : (!snn.frame<2x4 x f32>, tensor<2xf32>, tensor<2xf32>) -> !snn.frame<2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  // expected-note @below {{prior use here}}
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{expects different type than prior uses: 'tensor<4xf32>' vs 'tensor<2xf32>'}}
    %y = snn.batch_norm %x mean(%a) variance(%a) epsilon(0) axis(1) : <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{needs a finite epsilon of zero or more}}
    %y = snn.batch_norm %x mean(%a) variance(%a) epsilon(-1e-5) : <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{needs a finite epsilon of zero or more}}
    %y = snn.batch_norm %x mean(%a) variance(%a) epsilon(inf) : <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{needs a shift of shape [4], not [2]}}
    %y = "snn.layer_norm"(%x, %a) <{epsilon = 0.5 : f32, operandSegmentSizes = array<i32: 1, 0, 1>}>
        : (!snn.frame<2x4 x f32>, tensor<2xf32>) -> !snn.frame<2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}
