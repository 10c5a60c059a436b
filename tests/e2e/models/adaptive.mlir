// A cell with an adaptive threshold: two inputs, a parameter, and two state variables.
snn.model @adaptive(%in: !snn.seq<37 x f32>) -> !snn.seq<37 x spikes> weights "adaptive.npz" {
  %decay = snn.param "decay" : tensor<37xf32>
  %rest = snn.param "rest" : tensor<37xf32>
  %out = snn.scan (%x = %in : <37 x f32>) carry(%before : <37 x spikes>) -> <37 x spikes> {
    %s = snn.cell "alif" (%i = %x : <37 x f32>, %p = %before : <37 x spikes>)
        params(%a = %decay) state(v: %v = %rest, boost: %boost = 0.5) -> <37 x spikes> {
      %one = arith.constant 1.0 : f32
      %fade = arith.constant 0.75 : f32
      %faded = arith.mulf %fade, %boost : f32
      %raised = arith.addf %faded, %p : f32
      %threshold = arith.addf %one, %raised : f32
      %kept = arith.mulf %a, %v : f32
      %u = arith.addf %kept, %i : f32
      %fired = arith.cmpf ogt, %u, %threshold : f32
      %lowered = arith.subf %u, %threshold : f32
      %next = arith.select %fired, %lowered, %u : f32
      snn.next %fired : i1 state(%next, %raised)
    }
    snn.yield %s : <37 x spikes> carry(%s : <37 x spikes>)
  }
  snn.return %out : <37 x spikes>
}
