find_library(LLD_ELF liblldELF.a REQUIRED)
find_library(LLD_COMMON liblldCommon.a REQUIRED)
find_library(ZSTD zstd REQUIRED)

snncc_library(snncc-emit
  Descriptor.cpp EditableModel.cpp Link.cpp LlvmModule.cpp ProgramModule.cpp Ptx.cpp Ptxas.cpp
  Signature.cpp WeightFile.cpp
  LINK snncc-codegen snncc-io ${LLD_ELF} ${LLD_COMMON} ${ZSTD} pthread)

include(${PROJECT_SOURCE_DIR}/cmake/LinkKit.cmake)
add_dependencies(snncc-emit snncc-link-kit)
