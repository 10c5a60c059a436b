// ONNX's own classes for its files. Ours is the namespace snncc::onnx, so theirs is `proto` here.
#pragma once

// The library is built with the operators for classical learning, which changes its header.
#define ONNX_ML 1
#include <onnx/onnx_pb.h>

namespace snncc::onnx {
namespace proto = ::onnx;
} // namespace snncc::onnx
