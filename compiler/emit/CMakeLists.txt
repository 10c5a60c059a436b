find_library(LLD_ELF liblldELF.a REQUIRED)
find_library(LLD_COMMON liblldCommon.a REQUIRED)

sources_in(sources descriptor link llvm text weights)
snncc_library(snncc-emit ${sources} LINK snncc-codegen snncc-io ${LLD_ELF} ${LLD_COMMON})
