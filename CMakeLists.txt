cmake_minimum_required(VERSION 3.28)
project(snncc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINKER_TYPE LLD)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(SNNCC_KITS ${PROJECT_BINARY_DIR}/lib/snncc)

# There is one build type: optimised, with assertions on. Contraction would change rounding.
add_compile_options(-O2 -ffp-contract=off -Wall -Wextra -Wshadow-all -Wno-shadow-field-in-constructor
                    -Wno-shadow-uncaptured-local -Wno-missing-designated-field-initializers -Werror)
add_compile_definitions(SNNCC_VERSION="${PROJECT_VERSION}")

# Includes name a file from the root of the project, as in "runtime/formats/npy/Npy.h".
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)

# What tools such as clang-tidy need before they can read a source file.
add_custom_target(generated-headers)

add_custom_target(check-includes COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                                         -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake VERBATIM)

# A folder is a library: sources_in(VARIABLE FOLDER...) lists the C and C++ files of folders.
function(sources_in variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE cpp)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE c)
  file(GLOB files CONFIGURE_DEPENDS ${cpp} ${c})
  list(TRANSFORM files REPLACE "/\\./" "/")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

enable_testing()
if(SNNCC_SANITIZE)
  include(cmake/Sanitize.cmake)
  return()
endif()
add_subdirectory(runtime)
include(cmake/Mlir.cmake)
add_subdirectory(dialect)
add_subdirectory(compiler)
add_subdirectory(tests)
include(cmake/Package.cmake)
