sources_in(sources . simulate)
snncc_library(snncc-identify ${sources} LINK snncc-import snncc-io snncc-reference pthread)

# A search spends its time in these.
set_source_files_properties(simulate/Population.cpp simulate/Product.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
