add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(gpusim)
add_subdirectory(fuzz)

# The end-to-end tests link and run these. Here they meet the warnings and the linter.
add_library(snncc-c-clients OBJECT compat/client.c e2e/deployment/reload.c e2e/deployment/threads.c
            ${PROJECT_SOURCE_DIR}/examples/library_events.c ${PROJECT_SOURCE_DIR}/examples/cmake/classify.c)
target_include_directories(snncc-c-clients PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_options(snncc-c-clients PRIVATE -std=c99 -pedantic)
