# The build of ./dev sanitize and ./dev fuzz: the runtime, its unit tests and the fuzzers, under
# AddressSanitizer and UndefinedBehaviorSanitizer. It needs no MLIR.
set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O1 -gline-tables-only -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

# The simulated driver is not under test here, so it is that of the ordinary build.
add_library(gpusim SHARED IMPORTED GLOBAL)
set_target_properties(gpusim PROPERTIES
                      IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/build/gpusim/libcuda.so.1)

add_subdirectory(runtime)
add_subdirectory(tests/unit)
add_subdirectory(tests/fuzz)
