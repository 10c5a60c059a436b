// Scans with several inputs and outputs. The last reads the model's input again, past the others.
snn.model @scans(%in: !snn.seq<7 x spikes>) -> !snn.seq<7 x f32> {
  %totals, %late = snn.scan (%x = %in : <7 x spikes>) carry(%before : <7 x spikes>)
      -> <7 x f32>, <7 x spikes> {
    %total = snn.i "total" %x : <7 x spikes> -> <7 x f32>
    snn.yield %total : <7 x f32>, %before : <7 x spikes> carry(%x : <7 x spikes>)
  }
  %later = snn.scan (%x = %late : <7 x spikes>) carry(%before : <7 x spikes>) -> <7 x spikes> {
    snn.yield %before : <7 x spikes> carry(%x : <7 x spikes>)
  }
  %unused = snn.scan (%x = %later : <7 x spikes>) -> <7 x f32> {
    %v = snn.li "unused" %x decay(0.5) : <7 x spikes> -> <7 x f32>
    snn.yield %v : <7 x f32>
  }
  %out = snn.scan (%a = %later : <7 x spikes>, %b = %totals : <7 x f32>, %c = %in : <7 x spikes>)
      -> <7 x f32> {
    %y = snn.add %a : <7 x spikes>, %b : <7 x f32>, %c : <7 x spikes>
    snn.yield %y : <7 x f32>
  }
  snn.return %out : <7 x f32>
}
