# find_package(HDF5) would turn assertions off.
find_library(HDF5_LIBRARY hdf5 REQUIRED)

snncc_library(snncc-import
  Faults.cpp
  Import.cpp
  Json.cpp
  Messages.cpp
  MlirImport.cpp
  MlirScreen.cpp
  NirImport.cpp
  Parameters.cpp
  Safetensors.cpp
  TextFile.cpp
  nir/Build.cpp
  nir/Conventions.cpp
  nir/Dimensions.cpp
  nir/Discretise.cpp
  nir/Edges.cpp
  nir/Flatten.cpp
  nir/Graph.cpp
  nir/Hdf5.cpp
  nir/Lag.cpp
  nir/Layer.cpp
  nir/Order.cpp
  nir/Presets.cpp
  nir/Read.cpp
  nir/SemanticsFile.cpp
  nir/Shapes.cpp
  nir/Sliding.cpp
  nir/Silence.cpp
  nir/Topology.cpp
  nir/Warnings.cpp
  LINK snncc-dialect snncc-io ${HDF5_LIBRARY})
