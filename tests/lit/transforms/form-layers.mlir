// RUN: snncc-opt %s --snn-expand-neurons --snn-expand-to-core --snn-choose-layouts \
// RUN:   --snn-form-layers | FileCheck %s

// The product with the input is hoisted out of the loop, and the readout follows it.
// CHECK-LABEL: @recurrent
// CHECK:      %[[FORWARD:.*]] = snn.layer
// CHECK-NEXT:   snn.contract "forward"
// CHECK:      %[[S:.*]] = snn.loop
// CHECK-NEXT:   snn.layer
// CHECK-NEXT:     %[[BACK:.*]] = snn.contract "back"
// CHECK-NEXT:     snn.map "" (%{{.*}} = %[[FORWARD]] : <2 x f32>, %{{.*}} = %[[BACK]] :
// CHECK-NOT:    snn.layer
// CHECK:          snn.map "hidden"
// CHECK:      snn.layer
// CHECK-NEXT:   snn.contract "out" %[[S]]
// CHECK-NEXT:   snn.map "readout"
snn.model @recurrent(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2 x spikes>) carry(%p : <2 x spikes>) -> <2 x f32> {
    %back = snn.linear "back" %p, %w : <2 x spikes> -> <2 x f32>
    %forward = snn.linear "forward" %x, %w : <2 x spikes> -> <2 x f32>
    %i = snn.add %forward : <2 x f32>, %back : <2 x f32>
    %s = snn.if "hidden" %i threshold(1.0) reset(zero, immediate) : <2 x f32> -> <2 x spikes>
    %o = snn.linear "out" %s, %w : <2 x spikes> -> <2 x f32>
    %v = snn.i "readout" %o : <2 x f32> -> <2 x f32>
    snn.yield %v : <2 x f32> carry(%s : <2 x spikes>)
  }
  snn.return %out : <2 x f32>
}

// A carry on no cycle needs no loop: its source just runs first. One carried twice gets a copy.
// CHECK-LABEL: @delays
// CHECK-SAME: {
// CHECK-NEXT: carry(%[[ONCE:.*]] : <2 x f32>, %[[TWICE:.*]] : <2 x f32>)
// CHECK-NEXT: %[[EARLY:.*]] = snn.layer
// CHECK-NEXT:   snn.map "early"
// CHECK:      %[[COPY:.*]] = snn.layer
// CHECK-NEXT:   snn.yield %[[ONCE]]
// CHECK:      snn.layer
// CHECK-NEXT:   snn.map "late" (%{{.*}} = %[[TWICE]] :
// CHECK-NOT:  snn.loop
// CHECK:      carry(%[[EARLY]] : <2 x f32>, %[[COPY]] : <2 x f32>)
snn.model @delays(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) carry(%once : <2 x f32>, %twice : <2 x f32>) -> <2 x f32> {
    %late = snn.i "late" %twice : <2 x f32> -> <2 x f32>
    %early = snn.i "early" %x : <2 x f32> -> <2 x f32>
    snn.yield %late : <2 x f32> carry(%early : <2 x f32>, %once : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// A view in place needs no layer, and does not keep a product from its neurons.
// CHECK-LABEL: @in_place
// CHECK-NOT:  snn.layer
// CHECK:      %[[TOKENS:.*]] = snn.view
// CHECK-NEXT: snn.layer
// CHECK-NEXT:   snn.contract %[[TOKENS]]
// CHECK-NEXT:   snn.view
// CHECK-NEXT:   snn.map "n"
// CHECK-NOT:  snn.layer
snn.model @in_place(%in: !snn.seq<6 x f32>) -> !snn.seq<6 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <6 x f32>) -> <6 x f32> {
    %tokens = snn.reshape %x : <6 x f32> -> <3x2 x f32>
    %i = snn.linear %tokens, %w : <3x2 x f32> -> <3x2 x f32>
    %flat = snn.reshape %i : <3x2 x f32> -> <6 x f32>
    %v = snn.i "n" %flat : <6 x f32> -> <6 x f32>
    snn.yield %v : <6 x f32>
  }
  snn.return %out : <6 x f32>
}

// An op that gathers has a layer to itself. A map reads what it broadcasts from memory.
// CHECK-LABEL: @gathers
// CHECK:      %[[PART:.*]] = snn.layer
// CHECK-NEXT:   snn.view
// CHECK-NEXT:   snn.yield
// CHECK:      %[[SUM:.*]] = snn.layer
// CHECK-NEXT:   snn.reduce sum %[[PART]]
// CHECK-NEXT:   snn.yield
// CHECK:      %[[TOTAL:.*]] = snn.layer
// CHECK-NEXT:   snn.map "total" (%{{.*}} = %[[SUM]] :
// CHECK:      snn.layer
// CHECK-NEXT:   snn.map "share" (%{{.*}} = %[[PART]] : <2 x f32>, %{{.*}} = %[[TOTAL]] :
snn.model @gathers(%in: !snn.seq<4 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <4 x f32>) -> <2 x f32> {
    %part = snn.slice %x from 1 : <4 x f32> -> <2 x f32>
    %sum = snn.sum %part axes [0] : <2 x f32> -> <1 x f32>
    %total = snn.i "total" %sum : <1 x f32> -> <1 x f32>
    %y = snn.cell "share" (%a = %part : <2 x f32>, %b = %total : <1 x f32>) -> <2 x f32> {
      %share = arith.divf %a, %b : f32
      snn.next %share : f32
    }
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// A view in place on a cycle stands in the loop, which yields it like a layer.
// CHECK-LABEL: @view_in_loop
// CHECK:      %[[LOOP:.*]]:2 = snn.loop
// CHECK-NEXT:   %[[SUM:.*]] = snn.layer
// CHECK:        %[[VIEW:.*]] = snn.view %[[SUM]]
// CHECK-NEXT:   snn.yield %[[SUM]] : <4 x f32>, %[[VIEW]] :
// CHECK:      snn.yield %[[LOOP]]#0 : <4 x f32> carry(%[[LOOP]]#1 :
snn.model @view_in_loop(%in: !snn.seq<4 x f32>) -> !snn.seq<4 x f32> {
  %out = snn.scan (%x = %in : <4 x f32>) carry(%before : <2x2 x f32>) -> <4 x f32> {
    %flat = snn.reshape %before : <2x2 x f32> -> <4 x f32>
    %y = snn.add %x : <4 x f32>, %flat : <4 x f32>
    %square = snn.reshape %y : <4 x f32> -> <2x2 x f32>
    snn.yield %y : <4 x f32> carry(%square : <2x2 x f32>)
  }
  snn.return %out : <4 x f32>
}
