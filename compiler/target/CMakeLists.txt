snncc_library(snncc-target Cpu.cpp LINK snncc-abi)
