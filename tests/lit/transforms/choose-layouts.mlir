// RUN: snncc-opt %s --snn-expand-neurons --snn-expand-to-core --snn-choose-layouts | snncc-opt \
// RUN:   | FileCheck %s --implicit-check-not=snn.view

// A convolution gives its channels last, and neurons and pools follow. An exact sum takes its terms
// in any order, so flattening spikes before a dense layer costs nothing.
// CHECK-LABEL: @flattened_spikes
// CHECK: snn.contract %{{.*}} : <2x4x4 x spikes>, {{.*}} -> <3x4x4 x f32, order [1, 2, 0]>
// CHECK: snn.map "n" {{.*}} -> <3x4x4 x spikes, order [1, 2, 0]>
// CHECK: %[[POOL:.*]] = snn.reduce {{.*}} -> <3x2x2 x spikes, order [1, 2, 0]>
// CHECK: snn.contract %[[POOL]][d1] : <3x2x2 x spikes, order [1, 2, 0]>,
snn.model @flattened_spikes(%in: !snn.seq<2x4x4 x spikes>) -> !snn.seq<2 x f32> {
  %k = snn.param "k" : tensor<3x2x1x1xf32> = dense<1.0>
  %w = snn.param "w" : tensor<12x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2x4x4 x spikes>) -> <2 x f32> {
    %i = snn.conv %x, %k : <2x4x4 x spikes>, tensor<3x2x1x1xf32> -> <3x4x4 x f32>
    %s = snn.if "n" %i threshold(1.0) reset(none) : <3x4x4 x f32> -> <3x4x4 x spikes>
    %p = snn.max_pool %s kernel [2, 2] : <3x4x4 x spikes> -> <3x2x2 x spikes>
    %flat = snn.reshape %p : <3x2x2 x spikes> -> <12 x spikes>
    %y = snn.linear %flat, %w : <12 x spikes> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// Reals must come in the order of the sum: channels last for a convolution, and row-major for a
// matrix. The output is row-major too, and shares that copy.
// CHECK-LABEL: @copies_of_reals
// CHECK: %[[LAST:.*]] = snn.view %{{.*}}[d0, d1] : <2x4 x f32> -> <2x4 x f32, order [1, 0]>
// CHECK: %[[I:.*]] = snn.contract %[[LAST]]{{.*}} -> <3x4 x f32, order [1, 0]>
// CHECK: %[[ROWS:.*]] = snn.view %[[I]][d0, d1] : <3x4 x f32, order [1, 0]> -> <3x4 x f32>
// CHECK: snn.contract %[[ROWS]][d1]
// CHECK: snn.yield %[[ROWS]] :
snn.model @copies_of_reals(%in: !snn.seq<2x4 x f32>) -> !snn.seq<3x4 x f32> {
  %k = snn.param "k" : tensor<3x2x1xf32> = dense<1.0>
  %w = snn.param "w" : tensor<12x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <3x4 x f32> {
    %i = snn.conv %x, %k : <2x4 x f32>, tensor<3x2x1xf32> -> <3x4 x f32>
    %flat = snn.reshape %i : <3x4 x f32> -> <12 x f32>
    %y = snn.linear %flat, %w : <12 x f32> -> <2 x f32>
    snn.yield %i : <3x4 x f32>
  }
  snn.return %out : <3x4 x f32>
}

// An image becomes tokens where it lies: the reshape and the permute change only the type.
// CHECK-LABEL: @tokens
// CHECK: snn.view {{.*}} : <3x2x2 x f32, order [1, 2, 0]> -> <3x4 x f32, order [1, 0]>
// CHECK: %[[TOKENS:.*]] = snn.view {{.*}} : <3x4 x f32, order [1, 0]> -> <4x3 x f32>
// CHECK: snn.contract %[[TOKENS]][d0, d2]
snn.model @tokens(%in: !snn.seq<1x2x2 x spikes>) -> !snn.seq<4x5 x f32> {
  %k = snn.param "k" : tensor<3x1x1x1xf32> = dense<1.0>
  %w = snn.param "w" : tensor<3x5xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <1x2x2 x spikes>) -> <4x5 x f32> {
    %i = snn.conv %x, %k : <1x2x2 x spikes>, tensor<3x1x1x1xf32> -> <3x2x2 x f32>
    %pixels = snn.reshape %i : <3x2x2 x f32> -> <3x4 x f32>
    %tokens = snn.permute %pixels axes [1, 0] : <3x4 x f32> -> <4x3 x f32>
    %y = snn.linear %tokens, %w : <4x3 x f32> -> <4x5 x f32>
    snn.yield %y : <4x5 x f32>
  }
  snn.return %out : <4x5 x f32>
}

// Heads are split off in place. A product of two frames reads its first as it lies, and its second
// from a row-major copy.
// CHECK-LABEL: @heads
// CHECK: snn.view {{.*}} : <5x6 x spikes> -> <5x2x3 x spikes>
// CHECK: %[[Q:.*]] = snn.view {{.*}} : <5x2x3 x spikes> -> <2x5x3 x spikes, order [1, 0, 2]>
// CHECK: %[[K:.*]] = snn.view %[[Q]][d0, d2, d1] {{.*}} -> <2x3x5 x spikes, order [2, 0, 1]>
// CHECK: %[[COPY:.*]] = snn.view %[[K]][d0, d1, d2] {{.*}} -> <2x3x5 x spikes>
// CHECK: snn.contract %[[Q]][d0, d1, d3] {{.*}}, %[[COPY]][d0, d3, d2] {{.*}} -> <2x5x5 x counts>
snn.model @heads(%in: !snn.seq<5x6 x spikes>) -> !snn.seq<2x5x5 x counts> {
  %out = snn.scan (%x = %in : <5x6 x spikes>) -> <2x5x5 x counts> {
    %split = snn.reshape %x : <5x6 x spikes> -> <5x2x3 x spikes>
    %q = snn.permute %split axes [1, 0, 2] : <5x2x3 x spikes> -> <2x5x3 x spikes>
    %k = snn.permute %q axes [0, 2, 1] : <2x5x3 x spikes> -> <2x3x5 x spikes>
    %y = snn.matmul %q, %k : <2x5x3 x spikes>, <2x3x5 x spikes> -> <2x5x5 x counts>
    snn.yield %y : <2x5x5 x counts>
  }
  snn.return %out : <2x5x5 x counts>
}

// No strides follow a reshape that cuts across the axes of a permuted frame, so it reads a copy.
// CHECK-LABEL: @cut_across
// CHECK: %[[T:.*]] = snn.view {{.*}} -> <3x2 x f32, order [1, 0]>
// CHECK: %[[COPY:.*]] = snn.view %[[T]][d0, d1] : <3x2 x f32, order [1, 0]> -> <3x2 x f32>
// CHECK: snn.view %[[COPY]][d0 * 3 + d1] : <3x2 x f32> -> <2x3 x f32>
snn.model @cut_across(%in: !snn.seq<2x3 x f32>) -> !snn.seq<2x3 x f32> {
  %out = snn.scan (%x = %in : <2x3 x f32>) -> <2x3 x f32> {
    %t = snn.permute %x axes [1, 0] : <2x3 x f32> -> <3x2 x f32>
    %y = snn.reshape %t : <3x2 x f32> -> <2x3 x f32>
    snn.yield %y : <2x3 x f32>
  }
  snn.return %out : <2x3 x f32>
}

// A carried frame takes the order of its source, so a recurrent convolution copies nothing.
// CHECK-LABEL: @carried
// CHECK: carry(%[[BEFORE:.*]] : <3x4 x f32, order [1, 0]>)
// CHECK: snn.contract %[[BEFORE]]
// CHECK: %[[SUM:.*]] = snn.map {{.*}} -> <3x4 x f32, order [1, 0]>
// CHECK: carry(%[[SUM]] :
snn.model @carried(%in: !snn.seq<3x4 x f32>) -> !snn.seq<3 x f32> {
  %k = snn.param "k" : tensor<3x3x1xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <3x4 x f32>) carry(%before : <3x4 x f32>) -> <3 x f32> {
    %i = snn.conv %before, %k : <3x4 x f32>, tensor<3x3x1xf32> -> <3x4 x f32>
    %sum = snn.add %x : <3x4 x f32>, %i : <3x4 x f32>
    %y = snn.sum %sum axes [1] : <3x4 x f32> -> <3 x f32>
    snn.yield %y : <3 x f32> carry(%sum : <3x4 x f32>)
  }
  snn.return %out : <3 x f32>
}

// A frame that each step transposes has no order to keep, so it is copied into the one that is
// carried.
// CHECK-LABEL: @transposed_each_step
// CHECK: carry(%[[BEFORE:.*]] : <2x2 x f32, order [1, 0]>)
// CHECK: snn.view %[[BEFORE]][d1, d0] : <2x2 x f32, order [1, 0]> -> <2x2 x f32>
// CHECK: %[[SUM:.*]] = snn.map {{.*}} -> <2x2 x f32>
// CHECK: %[[COPY:.*]] = snn.view %[[SUM]][d0, d1] : <2x2 x f32> -> <2x2 x f32, order [1, 0]>
// CHECK: snn.yield %[[SUM]] : <2x2 x f32> carry(%[[COPY]] :
snn.model @transposed_each_step(%in: !snn.seq<2x2 x f32>) -> !snn.seq<2x2 x f32> {
  %out = snn.scan (%x = %in : <2x2 x f32>) carry(%before : <2x2 x f32>) -> <2x2 x f32> {
    %t = snn.permute %before axes [1, 0] : <2x2 x f32> -> <2x2 x f32>
    %y = snn.add %x : <2x2 x f32>, %t : <2x2 x f32>
    snn.yield %y : <2x2 x f32> carry(%y : <2x2 x f32>)
  }
  snn.return %out : <2x2 x f32>
}
