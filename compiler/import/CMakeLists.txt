snncc_library(snncc-import
  Import.cpp
  Json.cpp
  Messages.cpp
  MlirImport.cpp
  MlirScreen.cpp
  Parameters.cpp
  Safetensors.cpp
  TextFile.cpp
  LINK snncc-dialect snncc-io)
