// Nothing refers to this file, so only a library, which takes the whole archive, holds it.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): no header declares it.
namespace __gnu_cxx {
void __freeres() noexcept;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

/// The library's own copy of libstdc++ sets 72 kB aside for exceptions, and never frees them.
[[gnu::destructor]] void freeExceptionReserve() { __gnu_cxx::__freeres(); }

} // namespace
