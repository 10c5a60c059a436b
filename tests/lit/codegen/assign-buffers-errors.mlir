// RUN: snncc-opt %s --verify-diagnostics --snn-assign-buffers

// expected-error @below {{asks for no buffers; schedule it for a CPU or a GPU first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
