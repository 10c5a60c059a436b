# Gathers what snncc links a program from into lib/snncc/ARCHITECTURE, beside its bin folder.
# The C library's files are those of the toolchain's sysroot: glibc 2.17.
set(kit ${PROJECT_BINARY_DIR}/lib/snncc/x86_64)
file(MAKE_DIRECTORY ${kit})

foreach(name IN ITEMS Scrt1.o crti.o crtn.o crtbeginS.o crtendS.o libstdc++.a libgcc.a libgcc_eh.a
                      libc.so.6 libc_nonshared.a libpthread.so.0 libpthread_nonshared.a libdl.so.2
                      libm.so.6 ld-linux-x86-64.so.2)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${path} ${kit}/${name} ONLY_IF_DIFFERENT)
endforeach()
file(COPY_FILE ${ZLIB_ARCHIVE} ${kit}/libz.a ONLY_IF_DIFFERENT)

set(kit_archives)
foreach(target IN ITEMS snncc-runner snncc-runtime snncc-io)
  add_custom_command(OUTPUT ${kit}/lib${target}.a DEPENDS ${target}
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${target}> ${kit})
  list(APPEND kit_archives ${kit}/lib${target}.a)
endforeach()
add_custom_target(snncc-link-kit DEPENDS ${kit_archives})
