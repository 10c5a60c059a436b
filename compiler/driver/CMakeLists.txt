snncc_library(snncc-pipeline pipeline/Pipeline.cpp LINK snncc-codegen snncc-transforms)

snncc_program(snncc-opt tools/SnnccOptMain.cpp LINK snncc-pipeline)

sources_in(sources commands pipeline tools)
list(FILTER sources EXCLUDE REGEX "/(Pipeline|SnnccOptMain)[.]cpp$")
snncc_program(snncc ${sources}
  LINK snncc-emit snncc-identify snncc-import snncc-io snncc-pipeline snncc-reference
       snncc-upgrade)
add_dependencies(snncc snncc-link-kits check-includes)
