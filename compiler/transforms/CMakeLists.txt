snncc_tablegen(snncc-transforms-ods Passes.td Passes.h.inc "-gen-pass-decls -name=Snn")

snncc_library(snncc-transforms
  CheckSource.cpp ChooseFormats.cpp ExpandNeurons.cpp FlatScan.cpp
  FoldParameters.cpp FormLayers.cpp
  FuseScans.cpp IntWeights.cpp InferBounds.cpp LowerConnections.cpp
  PinArithmetic.cpp
  LINK snncc-dialect)
