// RUN: snncc-opt %s --snn-convert-to-nvvm | FileCheck %s --implicit-check-not=__nv_

// Math is left to LLVM: a call to libdevice would need the CUDA Toolkit.
// CHECK-LABEL: gpu.module @kernels
// CHECK: nvvm.read.ptx.sreg.tid.x
// CHECK: nvvm.read.ptx.sreg.ctaid.x
// CHECK: nvvm.barrier0
// CHECK: llvm.intr.fabs
// CHECK: llvm.intr.sqrt
gpu.module @kernels {
  llvm.func @kernel(%x: f32) attributes {nvvm.kernel} {
    %thread = gpu.thread_id x
    %block = gpu.block_id x
    gpu.barrier
    %size = llvm.intr.fabs(%x) : (f32) -> f32
    %root = llvm.intr.sqrt(%size) : (f32) -> f32
    llvm.return
  }
}
