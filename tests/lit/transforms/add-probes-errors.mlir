// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-expand-neurons --snn-add-probes=names=sum.u

// expected-error @below {{--probe names 'sum.u', but layer 'sum' has no state 'u'}}
// expected-note @below {{its state is i, v}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %v = snn.cuba_li "sum" %x current_decay(0.5) decay(0.5) : <2 x f32> -> <2 x f32>
    snn.yield %v : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

// expected-error @below {{the output depends on no layer of that name}}
// expected-note @below {{the layers are input, a, b, output}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %a = snn.i "a" %x : <2 x f32> -> <2 x f32>
    %b = snn.i "b" %a : <2 x f32> -> <2 x f32>
    snn.yield %b : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
