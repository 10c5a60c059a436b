# find_package(HDF5) would turn assertions off.
find_library(HDF5_LIBRARY hdf5 REQUIRED)
find_library(BLOSC_LIBRARY blosc REQUIRED)
find_package(Protobuf REQUIRED CONFIG)
find_library(ONNX_LIBRARY onnx_proto REQUIRED)

sources_in(sources . hdf5 nir nir/conventions nir/graph parameters text
           onnx onnx/build onnx/frames onnx/operators onnx/roll onnx/tensors)
snncc_library(snncc-import ${sources}
              LINK snncc-dialect snncc-io ${HDF5_LIBRARY} ${BLOSC_LIBRARY} ${ONNX_LIBRARY}
                   protobuf::libprotobuf)
