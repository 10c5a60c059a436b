// RUN: snncc-opt %s --snn-assign-buffers | FileCheck %s

// The layers here only copy a frame, so that their buffers are all there is to see.

// Along a chain, two places take turns. A frame that fits no gap goes on top.
// CHECK-LABEL: @chain
snn.model @chain(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(256) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
    %a = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>]
    %b = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %a : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
    %c = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %b : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 128 at 128>]
    %d = snn.layer buffers [#snn.buffer<frame 128>] -> <2 x f32> { snn.yield %c : <2 x f32> }
    snn.yield %d : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// A skip connection keeps the input alive, also if it is read through a view in place.
// CHECK-LABEL: @skip
snn.model @skip(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(192) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    %skip = snn.view %x[d0] : <2 x f32> -> <2 x f32>
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
    %a = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 128>]
    %b = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %a : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
    %c = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %skip : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>]
    %d = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %b : <2 x f32> }
    snn.yield %d : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// An output lives to the end.
// CHECK-LABEL: @output
snn.model @output(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(192) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
    %a = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 128>]
    %b = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>]
    %c = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %b : <2 x f32> }
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// A loop is one stage: its layers take turns step by step, so none takes the place of another or of
// what another reads.
// CHECK-LABEL: @loop
snn.model @loop(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(256) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x f32>)
      buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    %last = snn.loop -> <2 x f32> {
      // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
      %a = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
      // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 128>]
      %b = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %a : <2 x f32> }
      // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 192>]
      %c = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %before : <2 x f32> }
      snn.yield %c : <2 x f32>
    }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>]
    %d = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %last : <2 x f32> }
    snn.yield %d : <2 x f32> carry(%last : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// A carried frame lives until the layer that reads it a step late.
// CHECK-LABEL: @carried
snn.model @carried(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(192) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x f32>)
      buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>]
    %a = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 128>]
    %b = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>]
    %c = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %before : <2 x f32> }
    snn.yield %b : <2 x f32> carry(%a : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// Work and zeros serve one layer. Work shares memory with frames, but zeros only with zeros.
// CHECK-LABEL: @work_and_zeros
snn.model @work_and_zeros(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(320) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 64>, #snn.buffer<work 64 at 128>]
    %a = snn.layer buffers [#snn.buffer<frame 64>, #snn.buffer<work 64>] -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>, #snn.buffer<zeros 64 at 192>]
    %b = snn.layer buffers [#snn.buffer<frame 64>, #snn.buffer<zeros 64>] -> <2 x f32> {
      snn.yield %a : <2 x f32>
    }
    // CHECK: snn.layer buffers [#snn.buffer<frame 128 at 64>, #snn.buffer<zeros 128 at 192>]
    %c = snn.layer buffers [#snn.buffer<frame 128>, #snn.buffer<zeros 128>] -> <2 x f32> {
      snn.yield %b : <2 x f32>
    }
    snn.yield %c : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// A lasting frame shares its place with none, however late it is made.
// CHECK-LABEL: @lasting
snn.model @lasting(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // CHECK: scratch(192) buffers [#snn.buffer<frame 64 at 0>]
  %out = snn.scan (%x = %in : <2 x f32>) buffers [#snn.buffer<frame 64>] -> <2 x f32> {
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 128>]
    %a = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %x : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<frame 64 at 0>]
    %b = snn.layer buffers [#snn.buffer<frame 64>] -> <2 x f32> { snn.yield %a : <2 x f32> }
    // CHECK: snn.layer buffers [#snn.buffer<lasting 64 at 64>]
    %c = snn.layer buffers [#snn.buffer<lasting 64>] -> <2 x f32> { snn.yield %b : <2 x f32> }
    snn.yield %c : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
