# Builds a C program with a model inside it. From the root of snncc's checkout:
#
#     mkdir net && snncc models/shd.mlir --emit static -o net/libnet.a
#     cmake -S examples/cmake -B classify -DCMAKE_PREFIX_PATH="$PWD/net"
#     cmake --build classify
#     python -c 'import numpy; numpy.load("models/shd_demo.npz")["spikes"][0].tofile("sample")'
#     classify/classify < sample
#
# Any model will do, and so will `--emit shared -o net/libnet.so`.
cmake_minimum_required(VERSION 3.10)
project(classify C)

find_package(net REQUIRED)

add_executable(classify classify.c)
target_link_libraries(classify PRIVATE net::net)
