// Dense layers and convolutions that visit only the inputs that are not zero.
#pragma once

#include "compiler/reference/Node.h"

#include <functional>

namespace snncc::identify {

/// Each node that it makes may be used by one thread.
using NodeMaker = std::function<reference::NodePtr<float>()>;

// The nodes share their weights, and give the same bits as the reference's exact arithmetic.

NodeMaker prepareProduct(snn::LinearOp op, const reference::Parameters<float> &parameters);
NodeMaker prepareProduct(snn::ConvOp op, const reference::Parameters<float> &parameters);

} // namespace snncc::identify
