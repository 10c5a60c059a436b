// How version 1 told whether a file belonged to a model.
#pragma once

#include "compiler/emit/weights/Signature.h"
#include "compiler/upgrade/Layout.h"

namespace snncc::upgrade {

/// The note for a file that is not the model's.
inline constexpr const char *kNameItsModel =
    "give the model and the options that its program was compiled with; for a NIR file, add those "
    "that CHANGELOG.md gives for the old outputs";

/// Returns a line for every op, in pre-order, as version 1 wrote it.
std::vector<std::string> oldStructureOf(snn::ModelOp source);

/// Returns the precision under which version 1 gave the model this signature, if there is one.
/// `likelyWide` has the keys of the weights that probably had a fourth limb.
std::optional<Precision> findPrecision(uint64_t signature, snn::ModelOp source,
                                       const Layout &layout,
                                       llvm::ArrayRef<std::string> likelyWide);

} // namespace snncc::upgrade
