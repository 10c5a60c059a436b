sources_in(sources .)
snncc_library(snncc-reference ${sources} LINK snncc-dialect snncc-io)
