// Says which way the picture of an event camera moves: left, right, up or down.
//
//     snncc motion.mlir -o motion
//     cat recording.raw | ./motion stream --format evt3 --hop 10 --classes directions.txt
//
// That prints a line every 50 ms, about the last 250 ms. Its name is null if nothing moves.
//
// Nothing here is trained. It is Hassenstein and Reichardt's motion detector: a thing that moves
// to the right excites one place shortly after the place on its left. It judges the whole picture
// at once, so opposite motions cancel, and a camera that turns left sees motion to the right. It
// has been tested on synthetic recordings, and its accuracy on real scenes is unknown.
//
// Any sensor is divided into 64x48 regions, and its polarities are merged.
snn.model @motion(%events: !snn.seq<1x48x64 x counts>) -> !snn.seq<4 x f32>
    binning<step = 0.005, steps = 50, clip = 255> {
  // Each kernel picks the neighbour from which a motion comes. Row 0 is the top.
  %neighbours = snn.param "neighbours" : tensor<4x1x3x3xf32> = dense<[
    [[[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]],  // left
    [[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]]],  // right
    [[[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 1.0, 0.0]]],  // up
    [[[0.0, 1.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]]]   // down
  ]>
  // Flicker and noise excite opposite directions alike, so each must beat its opposite by a quarter.
  %rivals = snn.param "rivals" : tensor<4x4xf32> = dense<[
    [ 1.0,  -1.25,  0.0,   0.0 ],
    [-1.25,  1.0,   0.0,   0.0 ],
    [ 0.0,   0.0,   1.0,  -1.25],
    [ 0.0,   0.0,  -1.25,  1.0 ]
  ]>

  %directions = snn.scan (%x = %events : <1x48x64 x counts>) -> <4 x f32> {
    // A region fires on a burst of events, and ignores stray ones.
    %active = snn.lif "regions" %x decay(0.5) threshold(3.0) reset(zero, immediate)
        : <1x48x64 x counts> -> <1x48x64 x spikes>

    // It remembers each neighbour's spikes for about 50 ms.
    %beside = snn.conv "neighbours" %active, %neighbours padding [1, 1]
        : <1x48x64 x spikes>, tensor<4x1x3x3xf32> -> <4x48x64 x f32>
    %recent = snn.li "memory" %beside decay(0.9) : <4x48x64 x f32> -> <4x48x64 x f32>

    // When it fires, it votes for each direction by how recently that neighbour did.
    %votes = snn.cell "votes" (%now = %active : <1x48x64 x spikes>, %then = %recent : <4x48x64 x f32>)
        -> <4x48x64 x f32> {
      %vote = arith.mulf %now, %then : f32
      snn.next %vote : f32
    }
    %totals = snn.sum %votes axes [1, 2] : <4x48x64 x f32> -> <4 x f32>
    %leads = snn.linear "rivals" %totals, %rivals : <4 x f32> -> <4 x f32>
    %evidence = snn.li "evidence" %leads decay(0.9) : <4 x f32> -> <4 x f32>

    // Weak evidence counts as none. If all four outputs stay at zero, the sample has no class.
    %clear = snn.cell "directions" (%sum = %evidence : <4 x f32>) -> <4 x f32> {
      %zero = arith.constant 0.0 : f32
      %doubt = arith.constant 10.0 : f32
      %excess = arith.subf %sum, %doubt : f32
      %output = arith.maximumf %excess, %zero : f32
      snn.next %output : f32
    }
    snn.yield %clear : <4 x f32>
  }
  snn.return %directions : <4 x f32>
}
