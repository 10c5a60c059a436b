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

sources_in(sources io)
add_library(snncc-io STATIC ${sources})
target_link_libraries(snncc-io PUBLIC ${ZLIB_ARCHIVE})

# Implements include/snncc.h for the generated code that it is linked with.
sources_in(sources core cpu cuda)
add_library(snncc-runtime STATIC ${sources})
target_link_libraries(snncc-runtime PUBLIC snncc-abi snncc-io pthread dl)

# The main of an emitted program. It reaches the model through the C API alone.
sources_in(sources runner)
add_library(snncc-runner STATIC ${sources})
target_link_libraries(snncc-runner PUBLIC snncc-runtime snncc-io)
