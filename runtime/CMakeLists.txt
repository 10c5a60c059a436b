# The runtime is linked into emitted programs, so it is static and small and needs only libc.
add_compile_options(-fvisibility=hidden -ffunction-sections -fdata-sections)

find_program(FLATC flatc REQUIRED)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)

set(schema_dir ${PROJECT_BINARY_DIR}/generated/runtime/abi)
set(schema_names descriptor gpu weights)
list(TRANSFORM schema_names REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/abi/\\0.fbs OUTPUT_VARIABLE schemas)
list(TRANSFORM schema_names REPLACE ".+" ${schema_dir}/\\0_generated.h OUTPUT_VARIABLE schema_headers)
add_custom_command(OUTPUT ${schema_headers} DEPENDS ${schemas}
                   COMMAND ${FLATC} --cpp --scoped-enums --gen-mutable -o ${schema_dir} ${schemas})
add_custom_target(snncc-schemas DEPENDS ${schema_headers})
add_dependencies(generated-headers snncc-schemas)

add_library(snncc-abi INTERFACE)
add_dependencies(snncc-abi snncc-schemas)
target_link_libraries(snncc-abi INTERFACE ${ZLIB_ARCHIVE})

sources_in(io_sources io io/rounding)
add_library(snncc-io STATIC ${io_sources})
target_link_libraries(snncc-io PUBLIC ${ZLIB_ARCHIVE} pthread)

# Implements include/snncc.h for the generated code that it is linked with.
sources_in(runtime_sources core cpu cuda)
add_library(snncc-runtime STATIC ${runtime_sources})
target_link_libraries(snncc-runtime PUBLIC snncc-abi snncc-io pthread dl)

# The main of an emitted program. It reaches the model through the C API alone.
sources_in(runner_sources runner runner/compare runner/report)
add_library(snncc-runner STATIC ${runner_sources})
target_link_libraries(snncc-runner PUBLIC snncc-runtime snncc-io)

# The runner is the largest part of a program, and little of its time. CLI11 is a third of it.
set_source_files_properties(${runner_sources} PROPERTIES COMPILE_OPTIONS -Os
                                                         SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(runner/CommandLine.cpp PROPERTIES COMPILE_OPTIONS -Oz)

# add_variant(NAME PARTS part... OPTIONS option...) builds parts again, as snncc-PART-NAME.
function(add_variant name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;OPTIONS")
  list(GET arg_PARTS 0 first)
  foreach(part IN LISTS arg_PARTS)
    set(target snncc-${part}-${name})
    add_library(${target} STATIC ${${part}_sources})
    target_compile_options(${target} PRIVATE ${arg_OPTIONS} "SHELL:-Xclang -fno-pch-timestamp")
    add_dependencies(${target} snncc-schemas)
    # The linter reads each file once.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    if(part STREQUAL first)
      target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/RuntimePrecompiled.h)
    else()
      target_precompile_headers(${target} REUSE_FROM snncc-${first}-${name})
    endif()
  endforeach()
endfunction()

include(${PROJECT_SOURCE_DIR}/cmake/LinkKit.cmake)
add_link_kit(x86_64 LOADER ld-linux-x86-64.so.2 ZLIB ${ZLIB_ARCHIVE})

set(SNNCC_AARCH64_PREFIX "" CACHE PATH "The environment of environment-aarch64.yml, if any")
if(SNNCC_AARCH64_PREFIX)
  set(triple aarch64-conda-linux-gnu)
  set(cross --no-default-config --target=${triple} --sysroot=${CMAKE_PREFIX_PATH}/${triple}/sysroot
            --gcc-toolchain=${CMAKE_PREFIX_PATH})
  # The header-only libraries are searched last, so that the host's headers hide none of AArch64's.
  add_variant(aarch64 PARTS io runtime runner
              OPTIONS ${cross} -march=armv8-a -idirafter${CMAKE_PREFIX_PATH}/include)
  add_link_kit(aarch64 LOADER ld-linux-aarch64.so.1 ZLIB ${SNNCC_AARCH64_PREFIX}/lib/libz.a
               SUFFIX -aarch64 OPTIONS ${cross})
endif()

# For tests/e2e/test_library.py.
add_variant(tsan PARTS runtime OPTIONS -fsanitize=thread -O1 -gline-tables-only)
