# Finds MLIR, and defines how the dialect and the compiler are built against it.
find_package(MLIR REQUIRED CONFIG)
find_program(MLIR_TBLGEN mlir-tblgen REQUIRED)

# lld starts every back end of LLVM. Empty functions keep those that we do not use out of snncc.
set(unused_back_ends ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused_back_ends AArch64 NVPTX X86)
set(stubs)
foreach(back_end IN LISTS unused_back_ends)
  foreach(part IN ITEMS TargetInfo Target TargetMC AsmPrinter AsmParser)
    string(APPEND stubs "extern \"C\" void LLVMInitialize${back_end}${part}() {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/UnusedBackEnds.cpp CONTENT "${stubs}")
add_library(snncc-mlir STATIC ${PROJECT_BINARY_DIR}/UnusedBackEnds.cpp)

# Linked statically, snncc is smaller than the shared libraries, and starts sooner. The imported
# targets would bring in the shared LLVM, so these are files; lld takes them in any order.
file(GLOB mlir_archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
find_library(ZSTD zstd REQUIRED)
target_link_libraries(snncc-mlir PUBLIC ${mlir_archives} ${ZLIB_ARCHIVE} ${ZSTD} pthread dl)
target_link_options(snncc-mlir PUBLIC LINKER:--gc-sections)
target_precompile_headers(snncc-mlir PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
# The compiler's time goes into LLVM, so its own code is optimised only as far as builds stay
# quick. Without a time stamp, ccache can reuse the precompiled header.
target_compile_options(snncc-mlir PUBLIC -O1 "SHELL:-Xclang -fno-pch-timestamp")

# snncc_tablegen(TARGET FILE.td OUTPUT GENERATOR [OUTPUT GENERATOR]...)
function(snncc_tablegen target source)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/${folder})
  set(outputs)
  while(ARGN)
    list(POP_FRONT ARGN name generator)
    separate_arguments(generator)
    set(output ${PROJECT_BINARY_DIR}/generated/${folder}/${name})
    add_custom_command(
      OUTPUT ${output} DEPFILE ${output}.d DEPENDS ${source}
      COMMAND ${MLIR_TBLGEN} ${generator} ${CMAKE_CURRENT_SOURCE_DIR}/${source} --write-if-changed
              -I ${PROJECT_SOURCE_DIR} -I ${MLIR_INCLUDE_DIRS} -o ${output} -d ${output}.d)
    list(APPEND outputs ${output})
  endwhile()
  add_custom_target(${target} DEPENDS ${outputs})
  add_dependencies(generated-headers ${target})
endfunction()

# snncc_library(TARGET SOURCE... [LINK LIBRARY...])
function(snncc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_library(${target} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PUBLIC ${arg_LINK} snncc-mlir)
  target_precompile_headers(${target} REUSE_FROM snncc-mlir)
  add_dependencies(${target} generated-headers)
endfunction()

# snncc_program(TARGET SOURCE... [LINK LIBRARY...])
function(snncc_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE ${arg_LINK})
  # The precompiled header is built with -fPIC, which CMake would replace with -fPIE here.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
  target_precompile_headers(${target} REUSE_FROM snncc-mlir)
endfunction()
