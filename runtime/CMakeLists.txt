# The runtime is linked into emitted programs, so it is static and small and needs only libc.
add_compile_options(-fvisibility=hidden -ffunction-sections -fdata-sections)

find_program(FLATC flatc REQUIRED)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)
# Compressed camera files need these. AArch64 has no static builds, and opens the system's instead.
find_library(LZ4_ARCHIVE liblz4.a REQUIRED)
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
set(decompressors ${LZ4_ARCHIVE} ${ZSTD_ARCHIVE})

set(schema_dir ${PROJECT_BINARY_DIR}/generated/runtime/abi)
set(schema_names descriptor gpu training weights)
list(TRANSFORM schema_names REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/abi/\\0.fbs OUTPUT_VARIABLE schemas)
list(TRANSFORM schema_names REPLACE ".+" ${schema_dir}/\\0_generated.h OUTPUT_VARIABLE schema_headers)
add_custom_command(OUTPUT ${schema_headers} DEPENDS ${schemas}
                   COMMAND ${FLATC} --cpp --scoped-enums --gen-mutable -o ${schema_dir} ${schemas})
add_custom_target(snncc-schemas DEPENDS ${schema_headers})
add_dependencies(generated-headers snncc-schemas)

add_library(snncc-abi INTERFACE)
add_dependencies(snncc-abi snncc-schemas)
target_link_libraries(snncc-abi INTERFACE ${ZLIB_ARCHIVE})

# The runtime has four parts. The compiler reads and writes files with the first one too.
sources_in(io_sources support support/memory weights formats formats/array formats/npy formats/events
           formats/csv formats/cameras formats/audio formats/input formats/parameters judge judge/rounding)
# This one implements include/snncc.h for the generated code that it is linked with.
sources_in(runtime_sources device device/cpu device/cuda device/selftest model session api)
# The main of an emitted program is its largest part, and little of its time. CLI11 is a third of it.
sources_in(runner_sources runner/console runner/evaluate runner/stream runner/compare runner/report
           runner/commands runner/cli)
set(runner_options -Os)
# Only a program that is compiled with --train has the last part. Its command is small too.
sources_in(trainer_sources training training/cpu training/gpu runner/train runner/train/data)
sources_in(small_sources runner/train)
# So is the code that reads a camera file's header.
file(GLOB header_sources CONFIGURE_DEPENDS formats/cameras/*Header.cpp formats/cameras/Cameras.cpp)
list(APPEND small_sources ${header_sources})
set_source_files_properties(${small_sources} PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON)
sources_in(smallest_sources runner/cli)
set_source_files_properties(${smallest_sources} runner/train/CommandLine.cpp
                            PROPERTIES COMPILE_OPTIONS -Oz)

# add_parts(PARTS part... [SUFFIX -name] [OPTIONS option...]) builds each as snncc-PART-name.
function(add_parts)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" SUFFIX "PARTS;OPTIONS")
  foreach(part IN LISTS arg_PARTS)
    set(target snncc-${part}${arg_SUFFIX})
    add_library(${target} STATIC ${${part}_sources})
    target_compile_options(${target} PRIVATE ${${part}_options} ${arg_OPTIONS}
                                             "SHELL:-Xclang -fno-pch-timestamp")
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/RuntimePrecompiled.h)
    add_dependencies(${target} snncc-schemas)
    if(arg_SUFFIX) # The linter reads each file once.
      set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
  endforeach()
endfunction()

add_parts(PARTS io runtime runner trainer)
target_link_libraries(snncc-io PUBLIC ${ZLIB_ARCHIVE} ${decompressors} pthread)
target_link_libraries(snncc-runtime PUBLIC snncc-abi snncc-io pthread dl)
target_link_libraries(snncc-runner PUBLIC snncc-runtime snncc-io)

include(${PROJECT_SOURCE_DIR}/cmake/LinkKit.cmake)
add_link_kit(x86_64 LOADER ld-linux-x86-64.so.2 ZLIB ${ZLIB_ARCHIVE} DECOMPRESSORS ${decompressors})

set(SNNCC_AARCH64_PREFIX "" CACHE PATH "The environment of environment-aarch64.yml, if any")
if(SNNCC_AARCH64_PREFIX)
  set(triple aarch64-conda-linux-gnu)
  set(cross --no-default-config --target=${triple} --sysroot=${CMAKE_PREFIX_PATH}/${triple}/sysroot
            --gcc-toolchain=${CMAKE_PREFIX_PATH})
  # The header-only libraries are searched last, so that the host's headers hide none of AArch64's.
  add_parts(PARTS io runtime runner trainer SUFFIX -aarch64
            OPTIONS ${cross} -march=armv8-a -idirafter${CMAKE_PREFIX_PATH}/include)
  add_link_kit(aarch64 LOADER ld-linux-aarch64.so.1 ZLIB ${SNNCC_AARCH64_PREFIX}/lib/libz.a
               SUFFIX -aarch64 OPTIONS ${cross})
endif()

# For the library's tests.
add_parts(PARTS runtime SUFFIX -tsan OPTIONS -fsanitize=thread -O1 -gline-tables-only)
