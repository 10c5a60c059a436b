snncc_library(snncc-pipeline Pipeline.cpp LINK snncc-codegen snncc-transforms)

snncc_program(snncc-opt SnnccOptMain.cpp LINK snncc-pipeline)

snncc_program(snncc CompileCommand.cpp Diagnostics.cpp ReferenceCommand.cpp SnnccMain.cpp
              LINK snncc-emit snncc-import snncc-io snncc-pipeline snncc-reference)
