// Carries with no loop: of the input, and of a carried frame. Two more swap places at each step.
snn.model @carries(%in: !snn.seq<7 x spikes>) -> !snn.seq<7 x f32> weights "carries.npz" {
  %w = snn.param "w" : tensor<7x7xf32>
  %out = snn.scan (%x = %in : <7 x spikes>)
      carry(%ago1 : <7 x spikes>, %ago2 : <7 x spikes>, %even : <7 x f32>, %odd : <7 x f32>)
      -> <7 x f32> {
    %recent = snn.add %x : <7 x spikes>, %ago1 : <7 x spikes>, %ago2 : <7 x spikes>
    %weighed = snn.linear %recent, %w : <7 x counts> -> <7 x f32>
    %y = snn.add %weighed : <7 x f32>, %even : <7 x f32>
    snn.yield %y : <7 x f32>
        carry(%x : <7 x spikes>, %ago1 : <7 x spikes>, %odd : <7 x f32>, %y : <7 x f32>)
  }
  snn.return %out : <7 x f32>
}
