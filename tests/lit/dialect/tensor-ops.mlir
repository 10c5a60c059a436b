// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

// CHECK-LABEL: @reductions
snn.model @reductions(%in: !snn.seq<2x4x6 x spikes>) -> !snn.seq<2x4x6 x spikes> {
  %out = snn.scan (%x = %in : <2x4x6 x spikes>) -> <2x4x6 x spikes> {
    // CHECK: snn.max_pool %{{.*}} kernel [2, 2] : <2x4x6 x spikes> -> <2x2x3 x spikes>
    %0 = snn.max_pool %x kernel [2, 2] : <2x4x6 x spikes> -> <2x2x3 x spikes>
    // CHECK: snn.max_pool "p" %{{.*}} kernel [3, 3] stride [2, 1] padding [1, 0, 2, 0] : <2x4x6 x spikes> -> <2x3x4 x spikes>
    %1 = snn.max_pool "p" %x kernel [3, 3] padding [1, 0, 2, 0] stride [2, 1]
        : <2x4x6 x spikes> -> <2x3x4 x spikes>
    // CHECK: snn.sum "votes" %{{.*}} axes [-1, 0] : <2x4x6 x spikes> -> <4 x counts>
    %2 = snn.sum "votes" %x axes [-1, 0] : <2x4x6 x spikes> -> <4 x counts>
    // CHECK: snn.sum %{{.*}} axes [1] : <2x4x6 x spikes> -> <2x1x6 x f32>
    %3 = snn.sum %x axes [1] : <2x4x6 x spikes> -> <2x1x6 x f32>
    // CHECK: snn.mean %{{.*}} axes [0, 1, 2] : <2x4x6 x spikes> -> <1 x f32>
    %4 = snn.mean %x axes [0, 1, 2] : <2x4x6 x spikes> -> <1 x f32>
    // CHECK: snn.max %{{.*}} axes [0] : <4 x counts> -> <1 x counts>
    %5 = snn.max %2 axes [0] : <4 x counts> -> <1 x counts>
    snn.yield %x : <2x4x6 x spikes>
  }
  snn.return %out : <2x4x6 x spikes>
}

// CHECK-LABEL: @normalisations
snn.model @normalisations(%in: !snn.seq<2x3 x counts>) -> !snn.seq<2x3 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %b = snn.param "b" : tensor<3xf32>
  %out = snn.scan (%x = %in : <2x3 x counts>) -> <2x3 x f32> {
    // CHECK: snn.softmax %{{.*}} : <2x3 x counts> -> <2x3 x f32>
    %0 = snn.softmax %x : <2x3 x counts>
    // CHECK: snn.softmax "s" %{{.*}} : <2x3 x f32>{{$}}
    %1 = snn.softmax "s" %0 : <2x3 x f32> -> <2x3 x f32>
    // CHECK: snn.batch_norm %{{.*}} mean(%a) variance(%a) scale(%a) shift(%a) epsilon(1.0e-05) : <2x3 x f32>{{$}}
    %2 = snn.batch_norm %1 mean(%a) variance(%a) scale(%a) shift(%a) epsilon(1.0e-5) : <2x3 x f32>
    // CHECK: snn.batch_norm "n" %{{.*}} mean(%b) variance(%b) shift(%b) epsilon(0.0) axis(-1) : <2x3 x counts> -> <2x3 x f32>
    %3 = snn.batch_norm "n" %x mean(%b) variance(%b) shift(%b) epsilon(0) axis(-1) : <2x3 x counts>
    // CHECK: snn.layer_norm %{{.*}} scale(%b) shift(%b) epsilon(1.0e-05) : <2x3 x f32>{{$}}
    %4 = snn.layer_norm %3 scale(%b) shift(%b) epsilon(1e-5) : <2x3 x f32>
    snn.yield %4 : <2x3 x f32>
  }
  snn.return %out : <2x3 x f32>
}

// CHECK-LABEL: @attention
snn.model @attention(%in: !snn.seq<2x5x3 x spikes>) -> !snn.seq<2x5x4 x f32> {
  %w = snn.param "w" : tensor<3x4xf32>
  %b = snn.param "b" : tensor<4xf32>
  %out = snn.scan (%x = %in : <2x5x3 x spikes>) -> <2x5x4 x f32> {
    // CHECK: snn.permute "t" %{{.*}} axes [0, -1, 1] : <2x5x3 x spikes> -> <2x3x5 x spikes>
    %t = snn.permute "t" %x axes [0, -1, 1] : <2x5x3 x spikes> -> <2x3x5 x spikes>
    // CHECK: snn.matmul %{{.*}}, %{{.*}} : <2x5x3 x spikes>, <2x3x5 x spikes> -> <2x5x5 x counts>
    %c = snn.matmul %x, %t : <2x5x3 x spikes>, <2x3x5 x spikes> -> <2x5x5 x counts>
    %heads = snn.reshape %x : <2x5x3 x spikes> -> <2x1x5x3 x spikes>
    // CHECK: snn.matmul "m" %{{.*}}, %{{.*}} : <2x5x5 x counts>, <2x1x5x3 x spikes> -> <2x2x5x3 x f32>
    %m = snn.matmul "m" %c, %heads : <2x5x5 x counts>, <2x1x5x3 x spikes> -> <2x2x5x3 x f32>
    // CHECK: snn.linear %{{.*}}, %w bias(%b) : <2x5x3 x spikes>, tensor<3x4xf32> -> <2x5x4 x f32>
    %y = snn.linear %x, %w bias(%b) : <2x5x3 x spikes>, tensor<3x4xf32> -> <2x5x4 x f32>
    // CHECK: snn.linear %{{.*}}, %w : <2x5x3 x spikes>, tensor<3x4xf32> -> <2x5x4 x f32>
    %z = snn.linear %x, %w : <2x5x3 x spikes> -> <2x5x4 x f32>
    snn.yield %y : <2x5x4 x f32>
  }
  snn.return %out : <2x5x4 x f32>
}

// CHECK-LABEL: @broadcasts
snn.model @broadcasts(%in: !snn.seq<2x1 x f32>) -> !snn.seq<2x3 x f32> {
  %one = snn.param "one" : tensor<f32>
  %row = snn.param "row" : tensor<3xf32>
  %each = snn.param "each" : tensor<2x3xf32>
  %out = snn.scan (%x = %in : <2x1 x f32>) -> <2x3 x f32> {
    // CHECK: snn.cell "c" (%{{.*}} = %{{.*}} : <2x1 x f32>) params(%{{.*}} = %row : tensor<3xf32>, %{{.*}} = %each) state(v: %v = %one : tensor<f32>) -> <2x3 x f32> {
    %c = snn.cell "c" (%i = %x : <2x1 x f32>) params(%a = %row : tensor<3xf32>, %b = %each)
        state(v: %v = %one : tensor<f32>) -> <2x3 x f32> {
      snn.next %v : f32 state(%i)
    }
    // CHECK: snn.li "n" %{{.*}} decay(%row : tensor<3xf32>) v_leak(%each) gain(%one : tensor<f32>) :
    %y = snn.li "n" %c gain(%one : tensor<f32>) decay(%row : tensor<3xf32>)
        v_leak(%each : tensor<2x3xf32>) : <2x3 x f32> -> <2x3 x f32>
    snn.yield %y : <2x3 x f32>
  }
  snn.return %out : <2x3 x f32>
}
