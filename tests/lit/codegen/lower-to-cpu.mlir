// RUN: snncc-opt %s --snn-prepare --snn-to-cpu=isa=avx2 | FileCheck %s
// RUN: snncc-opt %s --snn-prepare --snn-to-cpu=isa=avx2 --snn-to-llvm \
// RUN:   | FileCheck %s --check-prefix=LLVM --implicit-check-not='{{ (arith|math|scf|vector|cf)\.}}'

// CHECK: snn.sizes = {{.*}} block = 256
// CHECK-LABEL: llvm.func @prepare
// CHECK-LABEL: llvm.func @reset
// CHECK-LABEL: llvm.func @advance
// LLVM: llvm.func @advance

// Events are listed through a table.
// CHECK: llvm.mlir.addressof @bit_positions
// CHECK: math.ctpop

// Each stage is a function of its own. The readout adds in f64.
// CHECK: llvm.call @[[STAGE:advance.[0-9]+]]
// CHECK: arith.addf {{.*}} vector<8xf64>
// CHECK: llvm.func internal @[[STAGE]]

// Tile, step, event: each event adds a row of integers, and nothing multiplies them.
// CHECK: scf.for
// CHECK:   scf.for
// CHECK:     scf.for
// CHECK-NOT:   arith.muli {{.*}} vector
// CHECK-COUNT-5: arith.addi {{.*}} vector<8xi32>
// CHECK:     }

// The sum is converted once, and spikes are stored as bits.
// CHECK:     arith.sitofp {{.*}} vector<8xi32> to vector<8xf32>
// CHECK:     %[[FIRED:.*]] = arith.cmpf ogt, {{.*}} vector<8xf32>
// CHECK:     vector.bitcast %[[FIRED]] : vector<8xi1> to vector<1xi8>

snn.model @net(%in: !snn.seq<200 x spikes>) -> !snn.seq<80 x spikes> {
  %w = snn.param "w" : tensor<200x80xf32> = dense<0.25>
  %out = snn.scan (%x = %in : <200 x spikes>) -> <80 x spikes> {
    %i = snn.linear %x, %w : <200 x spikes> -> <80 x f32>
    %s = snn.lif "n" %i decay(0.5) threshold(1.0) reset(zero, immediate) : <80 x f32> -> <80 x spikes>
    snn.yield %s : <80 x spikes>
  }
  snn.return %out : <80 x spikes>
}
