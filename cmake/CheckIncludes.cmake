# Holds each folder to the folders and libraries that it may include. Every build runs it, as
# `cmake -DROOT=checkout -P CheckIncludes.cmake`.
cmake_minimum_required(VERSION 3.28)

# A file belongs to the innermost folder of the table below, and may always include that one.
set(folders mlir llvm lld hdf5.h)
macro(folder name)
  list(APPEND folders ${name})
  set(uses_of_${name} ${ARGN})
endmacro()

set(io runtime/include runtime/support runtime/weights runtime/formats/array runtime/formats/npy
       runtime/formats/events runtime/formats/csv runtime/formats/cameras runtime/formats/audio
       runtime/formats/input runtime/formats/parameters runtime/formats runtime/judge)
set(ir dialect compiler mlir llvm)
set(lowering ${ir} compiler/code compiler/target compiler/codegen compiler/codegen/common runtime/abi)

folder(dialect                 mlir llvm)
folder(compiler                mlir llvm)
folder(compiler/code           mlir llvm)
folder(compiler/import         ${ir} compiler/import/hdf5 ${io})
folder(compiler/import/hdf5    compiler/import llvm ${io} hdf5.h)
folder(compiler/transforms     ${ir} compiler/code runtime/weights)
folder(compiler/target         llvm runtime/abi)
folder(compiler/codegen        ${ir} runtime/abi)
folder(compiler/codegen/common ${ir} compiler/code compiler/codegen runtime/abi)
folder(compiler/codegen/training ${lowering})
folder(compiler/codegen/cpu    ${lowering} compiler/codegen/training)
folder(compiler/codegen/gpu    ${lowering} compiler/codegen/training)
folder(compiler/emit           ${lowering} compiler/codegen/gpu compiler/codegen/training ${io} lld)
folder(compiler/reference      ${ir} ${io})
folder(compiler/identify       ${ir} compiler/import compiler/reference ${io})
folder(compiler/upgrade        ${ir} compiler/emit runtime/abi ${io})
folder(compiler/driver         ${ir} compiler/import compiler/transforms compiler/target
                               compiler/codegen compiler/emit compiler/reference compiler/identify
                               compiler/import/hdf5 compiler/upgrade runtime/abi ${io})

# A folder of the runtime may use those that stand before it in its list, and what follows USES.
macro(in_order)
  cmake_parse_arguments(arg "" "" USES ${ARGN})
  foreach(name IN LISTS arg_UNPARSED_ARGUMENTS)
    folder(${name} ${arg_USES})
    list(APPEND arg_USES ${name})
  endforeach()
endmacro()

folder(runtime)
folder(runtime/abi)
in_order(${io})
in_order(runtime/device USES runtime/abi ${io})
foreach(name IN ITEMS cpu cuda selftest)
  list(APPEND devices runtime/device/${name})
  folder(runtime/device/${name} runtime/device runtime/abi ${io})
endforeach()
in_order(runtime/model runtime/session runtime/api USES runtime/device ${devices} runtime/abi ${io})
folder(runtime/training runtime/device ${devices} runtime/model runtime/abi ${io})
# The commands reach the model through the C API alone, except for `train`.
set(runner runtime/runner/console runtime/runner/evaluate runtime/runner/stream runtime/runner/compare
           runtime/runner/report runtime/runner/commands runtime/runner/cli)
in_order(${runner} USES ${io})
in_order(runtime/runner/train/data runtime/runner/train USES ${runner} runtime/training runtime/model
         runtime/device runtime/abi ${io})

# The simulator judges the generated code, so it must not share a mistake with it.
folder(tests)
folder(tests/gpusim)

# Gives nothing for a header of the system, or of a library that any folder may use.
function(folder_of path result)
  while(path AND NOT path IN_LIST folders)
    cmake_path(GET path PARENT_PATH parent)
    if(parent STREQUAL path)
      set(parent "")
    endif()
    set(path "${parent}")
  endwhile()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

function(check file)
  folder_of(${file} own)
  file(STRINGS ${ROOT}/${file} lines REGEX "^ *#? *include *[\"<]")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "[\"<]([^\">]+)" _ "${line}")
    set(header ${CMAKE_MATCH_1})
    folder_of(${header} used)
    if(header MATCHES "[.][.]/")
      message(SEND_ERROR "${file} includes ${header}: name it from the root of the project")
    elseif(used AND NOT used STREQUAL own AND NOT used IN_LIST uses_of_${own})
      message(SEND_ERROR "${file} includes ${header}, but ${own} may not use ${used}")
    endif()
  endforeach()
endfunction()

foreach(top IN ITEMS dialect compiler runtime tests/gpusim)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${top}/*.h ${ROOT}/${top}/*.cpp ${ROOT}/${top}/*.td)
  foreach(file IN LISTS files)
    check(${file})
  endforeach()
endforeach()
