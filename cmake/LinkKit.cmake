# A link kit is what snncc links a program from. Each lies in lib/snncc/ARCHITECTURE, beside the
# compiler's bin folder. The C library's files are those of the toolchain's sysroot: glibc 2.17.
configure_file(${PROJECT_SOURCE_DIR}/runtime/include/snncc.h ${SNNCC_KITS}/snncc.h COPYONLY)
add_custom_target(snncc-link-kits)

# add_link_kit(ARCHITECTURE LOADER name ZLIB libz.a [DECOMPRESSORS archive...]
#              [SUFFIX of the runtime's targets] [OPTIONS ...])
# The options make the compiler look for that architecture's files.
function(add_link_kit architecture)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LOADER;ZLIB;SUFFIX" "DECOMPRESSORS;OPTIONS")
  set(kit ${SNNCC_KITS}/${architecture})
  file(MAKE_DIRECTORY ${kit})
  set(files)
  # Debug information would be four fifths of the kit.
  macro(add_to_kit name source dependency)
    add_custom_command(OUTPUT ${kit}/${name} DEPENDS ${dependency}
                       COMMAND ${CMAKE_OBJCOPY} --strip-debug ${source} ${kit}/${name} VERBATIM)
    list(APPEND files ${kit}/${name})
  endmacro()

  foreach(name IN ITEMS Scrt1.o crti.o crtn.o crtbeginS.o crtendS.o libstdc++.a libgcc.a libgcc_eh.a
                        libc.so.6 libc_nonshared.a libpthread.so.0 libpthread_nonshared.a libdl.so.2
                        libm.so.6 ${arg_LOADER})
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${arg_OPTIONS} -print-file-name=${name}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    add_to_kit(${name} ${path} ${path})
  endforeach()
  add_to_kit(libz.a ${arg_ZLIB} ${arg_ZLIB})
  foreach(part IN ITEMS snncc-trainer snncc-runner snncc-runtime snncc-io)
    add_to_kit(lib${part}.a $<TARGET_FILE:${part}${arg_SUFFIX}> ${part}${arg_SUFFIX})
  endforeach()
  # They join the archive that calls them, so that every kit has the same files. Zstd refers to its
  # decoders of formats from before 1.0, which the runtime never calls. Weak references leave those
  # 130 kB out of programs. Hiding those and its tracing hooks keeps the loader from binding them.
  if(arg_DECOMPRESSORS)
    set(io ${kit}/libsnncc-io.a)
    set(old_decoders "Z*v0[1-7]_*")
    add_custom_command(OUTPUT ${io} APPEND DEPENDS ${arg_DECOMPRESSORS}
                       COMMAND ${CMAKE_AR} qL ${io} ${arg_DECOMPRESSORS}
                       COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=${old_decoders}
                               --set-symbol-visibility=${old_decoders}=hidden
                               --set-symbol-visibility=ZSTD_trace_*=hidden ${io})
  endif()
  add_custom_target(snncc-link-kit-${architecture} DEPENDS ${files})
  add_dependencies(snncc-link-kits snncc-link-kit-${architecture})
endfunction()
