// Its output is its input, so a test can choose what the readouts and the runner see.
snn.model @pass_through(%in: !snn.seq<7 x f32>) -> !snn.seq<7 x f32> {
  %out = snn.scan (%x = %in : <7 x f32>) -> <7 x f32> {
    snn.yield %x : <7 x f32>
  }
  snn.return %out : <7 x f32>
}
