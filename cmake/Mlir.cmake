# Finds MLIR, and defines how the dialect and the compiler are built against it.
find_package(MLIR REQUIRED CONFIG)
find_program(MLIR_TBLGEN mlir-tblgen REQUIRED)
find_library(MLIR_LIBRARY libMLIR.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR} REQUIRED)

set(empty_source ${PROJECT_BINARY_DIR}/Empty.cpp)
file(CONFIGURE OUTPUT ${empty_source} CONTENT "")
add_library(snncc-mlir STATIC ${empty_source})
target_link_libraries(snncc-mlir PUBLIC ${MLIR_LIBRARY} LLVM)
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
