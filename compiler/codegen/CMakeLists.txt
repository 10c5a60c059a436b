snncc_tablegen(snncc-codegen-ods Passes.td Passes.h.inc "-gen-pass-decls -name=Codegen")

snncc_library(snncc-codegen
  common/Code.cpp common/Elementwise.cpp common/Memory.cpp
  cpu/Frames.cpp cpu/Layers.cpp cpu/LowerToCpu.cpp cpu/Ports.cpp cpu/Products.cpp
  cpu/ScheduleCpu.cpp cpu/Storage.cpp
  LINK snncc-dialect snncc-target)
