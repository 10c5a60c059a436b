// Izhikevich's neuron (2003) as a cell, stepped by forward Euler at 0.5 ms:
//
//   v' = 0.04 v^2 + 5 v + 140 - u + I        u' = a (b v - u)
//   at v >= 30:  v = c,  u = u + d
//
// Each of the four neurons takes a current, and has the parameters of another kind of firing:
// regular spiking, intrinsic bursting, chattering and fast spiking. A current of 10 shows them.
snn.model @izhikevich(%currents: !snn.seq<4 x f32>) -> !snn.seq<4 x spikes> {
  %all_a = snn.param "a" : tensor<4xf32> = dense<[0.02, 0.02, 0.02, 0.1]>
  %all_c = snn.param "c" : tensor<4xf32> = dense<[-65.0, -55.0, -50.0, -65.0]>
  %all_d = snn.param "d" : tensor<4xf32> = dense<[8.0, 4.0, 2.0, 2.0]>

  %spikes = snn.scan (%x = %currents : <4 x f32>) -> <4 x spikes> {
    // The body is one step of one neuron.
    %s = snn.cell "neurons" (%current = %x : <4 x f32>) params(%a = %all_a, %c = %all_c, %d = %all_d)
        state(v: %v = -65.0, u: %u = -13.0) -> <4 x spikes> {
      %dt = arith.constant 0.5 : f32
      %b = arith.constant 0.2 : f32
      %quadratic = arith.constant 0.04 : f32
      %linear = arith.constant 5.0 : f32
      %offset = arith.constant 140.0 : f32
      %peak = arith.constant 30.0 : f32

      // v + dt ((0.04 v + 5) v + 140 - u + I)
      %0 = arith.mulf %quadratic, %v : f32
      %1 = arith.addf %0, %linear : f32
      %2 = arith.mulf %1, %v : f32
      %3 = arith.addf %2, %offset : f32
      %4 = arith.subf %3, %u : f32
      %v_rate = arith.addf %4, %current : f32
      %v_change = arith.mulf %dt, %v_rate : f32
      %v_free = arith.addf %v, %v_change : f32

      // u + dt a (b v - u)
      %5 = arith.mulf %b, %v : f32
      %6 = arith.subf %5, %u : f32
      %u_rate = arith.mulf %a, %6 : f32
      %u_change = arith.mulf %dt, %u_rate : f32
      %u_free = arith.addf %u, %u_change : f32

      %fired = arith.cmpf oge, %v_free, %peak : f32
      %u_reset = arith.addf %u_free, %d : f32
      %v_next = arith.select %fired, %c, %v_free : f32
      %u_next = arith.select %fired, %u_reset, %u_free : f32
      snn.next %fired : i1 state(%v_next, %u_next)
    }
    snn.yield %s : <4 x spikes>
  }
  snn.return %spikes : <4 x spikes>
}
