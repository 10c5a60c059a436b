// Two named inputs, and two named outputs of different kinds.
snn.model @two_ports(%in: !snn.seq<7 x spikes>) -> !snn.seq<6 x f32>
    inputs {audio = !snn.frame<3 x spikes>, touch = !snn.frame<2x2 x spikes>}
    outputs {echo = !snn.frame<2x2 x spikes>, level = !snn.frame<2 x f32>} {
  %w = snn.param "w" : tensor<7x6xf32> = dense<[
    [0.0, 0.0, 0.0, 0.0, 1.0, 8.0], [0.0, 0.0, 0.0, 0.0, 2.0, 16.0], [0.0, 0.0, 0.0, 0.0, 4.0, 32.0],
    [1.0, 0.0, 0.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0]]>
  %out = snn.scan (%x = %in : <7 x spikes>) -> <6 x f32> {
    %y = snn.linear %x, %w : <7 x spikes> -> <6 x f32>
    snn.yield %y : <6 x f32>
  }
  snn.return %out : <6 x f32>
}
