snncc_program(snncc-opt SnnccOptMain.cpp LINK snncc-dialect)
