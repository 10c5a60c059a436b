# find_package(HDF5) would turn assertions off.
find_library(HDF5_LIBRARY hdf5 REQUIRED)

sources_in(sources . hdf5 nir nir/conventions nir/graph parameters text)
snncc_library(snncc-import ${sources} LINK snncc-dialect snncc-io ${HDF5_LIBRARY})
