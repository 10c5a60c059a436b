snncc_tablegen(snncc-codegen-ods Passes.td Passes.h.inc "-gen-pass-decls -name=Codegen")

snncc_library(snncc-codegen
  Kernels.cpp
  common/Code.cpp common/Elementwise.cpp common/Memory.cpp common/Model.cpp common/Polynomials.cpp
  cpu/Convolutions.cpp cpu/Frames.cpp cpu/Gathers.cpp cpu/Layers.cpp cpu/LowerToCpu.cpp
  cpu/Ports.cpp cpu/Products.cpp cpu/ScheduleCpu.cpp cpu/Storage.cpp
  gpu/ConvertToNvvm.cpp gpu/Convolutions.cpp gpu/Frames.cpp gpu/Fused.cpp gpu/Gathers.cpp
  gpu/General.cpp gpu/Intrinsics.cpp gpu/IsolateProducts.cpp gpu/LowerToGpu.cpp gpu/Multiplier.cpp
  gpu/Neurons.cpp gpu/Ports.cpp gpu/Prepare.cpp gpu/Products.cpp gpu/Resources.cpp
  gpu/ScheduleGpu.cpp gpu/SelectMma.cpp gpu/Storage.cpp gpu/VerifyMma.cpp
  LINK snncc-dialect snncc-target)
