// RUN: snncc-opt %s --snn-pin-arithmetic > %t
// RUN: FileCheck %s < %t

// No function is left, and nothing is added that a back end could not widen to a vector.
// RUN: FileCheck %s --check-prefix=PLAIN --implicit-check-not=vector --implicit-check-not=scf. \
// RUN:   --implicit-check-not='math.{{exp|tanh|erf|log|powf|sin|cos|floor|fma}}' < %t
// PLAIN: snn.model

snn.model @functions(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // These four need no f64, and their conversions are known to be in range.
    // CHECK-LABEL: snn.map "narrow"
    // CHECK-NOT: f64
    // CHECK-NOT: 2147483647
    // CHECK: snn.next
    %narrow = snn.map "narrow" (%a = %x : <2 x f32>) -> <2 x f32> {
      %b = math.exp %a : f32
      %c = math.tanh %b : f32
      %d = math.erf %c : f32
      %e = math.log %d : f32
      snn.next %e : f32
    }

    // Of sin and cos, only the rest of the angle passes through f64.
    // CHECK-LABEL: snn.map "waves"
    // CHECK-COUNT-2: arith.mulf {{.*}} : f64
    // CHECK-NOT: arith.{{add|sub|mul|div}}f {{.*}} : f64
    // CHECK: snn.next
    %waves = snn.map "waves" (%a = %narrow : <2 x f32>) -> <2 x f32> {
      %b = math.sin %a : f32
      %c = math.cos %b : f32
      snn.next %c : f32
    }

    // CHECK: snn.map "power" (%[[X:[^ ]*]] = %{{[^ ]*}} : <2 x f32>, %[[Y:[^ ]*]] =
    // CHECK: %[[SQUARE:.*]] = arith.mulf %[[X]], %[[X]] : f32
    // CHECK: %[[POWER:.*]] = arith.select %{{.*}}, %[[SQUARE]], %{{.*}} : f32
    // CHECK-NEXT: snn.next %[[POWER]]
    %power = snn.map "power" (%a = %waves : <2 x f32>, %b = %x : <2 x f32>) -> <2 x f32> {
      %c = math.powf %a, %b : f32
      snn.next %c : f32
    }
    snn.yield %power : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
