snncc_library(snncc-target Cpu.cpp Gpu.cpp LINK snncc-abi)
