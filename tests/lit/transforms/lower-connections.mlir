// RUN: snncc-opt %s --snn-lower-connections | snncc-opt | FileCheck %s

// The convolution takes the input as it comes, and gives channels last. The next weights move to
// match, so flattening costs nothing.
// CHECK-LABEL: @convolution(%{{.*}}: !snn.seq<6 x spikes>)
// CHECK: %k = snn.param "k" : tensor<4x2xf32> = dense<{{\[\[}}1.0{{.*}}, 5.0{{.*}}], [3.0{{.*}}, 7.0{{.*}}], [2.0{{.*}}, 6.0{{.*}}], [4.0{{.*}}, 8.0{{.*}}]]>
// CHECK: %w = snn.param "w" : tensor<4x1xf32> = dense<{{\[\[}}1.0{{.*}}], [3.0{{.*}}], [2.0{{.*}}], [4.0{{.*}}]]>
// CHECK: snn.linear %{{.*}}, %k window<[2, 2, 1], [1, 1, 1, 1, 1, 0], [3, 2, 2, 1, 1, 0], {{true|1}}> : <6 x spikes> -> <4 x f32>
// CHECK-NEXT: %[[S:.*]] = snn.cell
// CHECK-NOT: snn.gather
// CHECK: snn.linear %[[S]], %w : <4 x spikes> -> <1 x f32>
snn.model @convolution(%in: !snn.seq<2x3 x spikes>) -> !snn.seq<1 x f32> {
  %k = snn.param "k" : tensor<2x2x2xf32> = dense<[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]]>
  %w = snn.param "w" : tensor<4x1xf32> = dense<[[1.0], [2.0], [3.0], [4.0]]>
  %out = snn.scan (%x = %in : <2x3 x spikes>) -> <1 x f32> {
    %i = snn.conv %x, %k : <2x3 x spikes>, tensor<2x2x2xf32> -> <2x2 x f32>
    %s = snn.cell "n" (%u = %i : <2x2 x f32>) -> <2x2 x spikes> {
      %fired = arith.cmpf ord, %u, %u : f32
      snn.next %fired : i1
    }
    %flat = snn.reshape %s : <2x2 x spikes> -> <4 x spikes>
    %y = snn.linear %flat, %w : <4 x spikes> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}

// CHECK-LABEL: @pool_and_delay
// CHECK: %[[POOL:.*]] = snn.param "table" : tensor<2x2xi32> = dense<{{\[\[}}-1, 1], [0, 2]]>
// CHECK: %[[DELAY:.*]] = snn.param "table" : tensor<1x2xi32> = dense<{{\[\[}}4, 1]]>
// CHECK: %[[P:.*]] = snn.gather %[[POOL]] : tensor<2x2xi32> from %{{.*}} : <3 x spikes> -> <2 x counts>
// CHECK: snn.gather %[[DELAY]] : tensor<1x2xi32> from %[[P]] : <2 x counts> history(3) -> <2 x counts>
snn.model @pool_and_delay(%in: !snn.seq<1x3 x spikes>) -> !snn.seq<1x2 x counts> {
  %d = snn.param "d" : tensor<1x2xf32> = dense<[[2.5, 0.4]]>
  %out = snn.scan (%x = %in : <1x3 x spikes>) -> <1x2 x counts> {
    %p = snn.sum_pool %x kernel [2] padding [1, 0] : <1x3 x spikes> -> <1x2 x counts>
    %late = snn.delay %p by %d up_to 3 : <1x2 x counts>
    snn.yield %late : <1x2 x counts>
  }
  snn.return %out : <1x2 x counts>
}
