sources_in(sources . ops)
snncc_library(snncc-reference ${sources} LINK snncc-dialect snncc-io)
