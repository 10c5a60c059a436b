snncc_library(snncc-pipeline Pipeline.cpp LINK snncc-codegen snncc-transforms)

snncc_program(snncc-opt SnnccOptMain.cpp LINK snncc-pipeline)

snncc_program(snncc
  Compile.cpp CompileCommand.cpp Deployed.cpp Diagnostics.cpp Equations.cpp Explain.cpp
  ReferenceCommand.cpp SnnccMain.cpp Targets.cpp
  LINK snncc-emit snncc-import snncc-io snncc-pipeline snncc-reference)
