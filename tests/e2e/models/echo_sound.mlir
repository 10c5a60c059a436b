// Its output is its input: twelve samples of sound at 8000 Hz, or any twelve numbers.
snn.model @echo_sound(%in: !snn.seq<12 x f32>) -> !snn.seq<12 x f32>
    binning<step = 0.0015, steps = 10> {
  %out = snn.scan (%x = %in : <12 x f32>) -> <12 x f32> {
    snn.yield %x : <12 x f32>
  }
  snn.return %out : <12 x f32>
}
