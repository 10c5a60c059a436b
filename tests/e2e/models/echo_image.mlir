// Its output is its input, so a test sees which events a stream has counted.
snn.model @echo_image(%in: !snn.seq<2x3x4 x counts>) -> !snn.seq<2x3x4 x counts>
    binning<step = 0.001, steps = 20> {
  %out = snn.scan (%x = %in : <2x3x4 x counts>) -> <2x3x4 x counts> {
    snn.yield %x : <2x3x4 x counts>
  }
  snn.return %out : <2x3x4 x counts>
}
