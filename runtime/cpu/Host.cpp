#include "runtime/cpu/Host.h"

#include "runtime/core/Error.h"
#include "runtime/io/Text.h"

namespace snncc::cpu {
namespace {

std::string listFeatures(abi::CpuFeatures features) {
  std::string list;
  for (const abi::CpuFeatures feature : abi::EnumValuesCpuFeatures())
    if (!!(features & feature))
      io::appendItem(list, abi::EnumNameCpuFeatures(feature));
  return list;
}

} // namespace

abi::CpuFeatures hostFeatures() {
  auto features = abi::CpuFeatures::NONE;
#if defined(__x86_64__)
  const auto add = [&](abi::CpuFeatures feature, bool isPresent) {
    if (isPresent)
      features |= feature;
  };
  // These builtins also check that the operating system saves the AVX registers.
  __builtin_cpu_init();
  add(abi::CpuFeatures::Avx2, __builtin_cpu_supports("avx2"));
  add(abi::CpuFeatures::Fma, __builtin_cpu_supports("fma"));
  add(abi::CpuFeatures::Bmi1, __builtin_cpu_supports("bmi"));
  add(abi::CpuFeatures::Bmi2, __builtin_cpu_supports("bmi2"));
  add(abi::CpuFeatures::Popcnt, __builtin_cpu_supports("popcnt"));
#endif
  return features;
}

size_t chooseVariant(const abi::Descriptor &descriptor, const char *forced,
                     abi::CpuFeatures available) {
  const auto &variants = *descriptor.cpu_variants();
  const auto lacking = [&](size_t index) { return variants[index]->features() & ~available; };
  const auto nameOf = [&](size_t index) { return variants[index]->name()->string_view(); };

  size_t fastest = variants.size() - 1;
  while (fastest > 0 && !!lacking(fastest))
    --fastest;
  if (!forced)
    return fastest;

  std::string names;
  for (size_t index = 0; index < variants.size(); ++index) {
    io::appendItem(names, nameOf(index));
    if (nameOf(index) != forced)
      continue;
    if (!!lacking(index))
      throw core::Error(
          SNNCC_ERROR_DEVICE, "cpu",
          io::concat("the ", forced, " code needs ", listFeatures(lacking(index)),
                     ", which this machine lacks"),
          io::concat("leave out --isa, and the program runs its ", nameOf(fastest), " code"));
    return index;
  }
  throw core::Error(SNNCC_ERROR_ARGUMENT, descriptor.model_name()->string_view(),
                    io::concat("unknown instruction set ", io::quote(forced)),
                    io::concat("this program holds ", names));
}

} // namespace snncc::cpu
