find_package(Catch2 3 REQUIRED)

add_executable(snncc-io-tests
  Files.cpp
  InputFileTest.cpp
  NpyTest.cpp
  NpzTest.cpp
  OutputFileTest.cpp)
target_link_libraries(snncc-io-tests PRIVATE snncc-io Catch2::Catch2WithMain)
add_test(NAME io COMMAND snncc-io-tests)

add_executable(snncc-runtime-tests
  AllocationCounter.cpp
  CApiClient.c
  CudaDeviceTest.cpp
  CudaPlanningTest.cpp
  Files.cpp
  ModelTest.cpp
  SelfTestTest.cpp
  SessionTest.cpp
  ToyKernel.cpp
  ToyProgram.cpp
  WeightsTest.cpp)
set_target_properties(snncc-runtime-tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(CApiClient.c PROPERTIES COMPILE_OPTIONS -pedantic)
target_link_libraries(snncc-runtime-tests PRIVATE snncc-runtime Catch2::Catch2WithMain)
target_compile_definitions(snncc-runtime-tests PRIVATE GPUSIM_LIBRARY="$<TARGET_FILE:gpusim>")
add_dependencies(snncc-runtime-tests gpusim)
add_test(NAME runtime COMMAND snncc-runtime-tests)
