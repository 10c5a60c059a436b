#include "runtime/judge/Softmax.h"
#include "tests/unit/Files.h"

#include <cmath>

namespace snncc::test {
namespace {

TEST_CASE("softmax: its exp is within an ulp") {
  double worst = 0;
  for (int index = 1; index < 200'000; ++index)
    for (const double x : {index * -0.00374, index * -1.1e-5}) {
      const long double exact = std::exp(static_cast<long double>(x));
      const double ours = judge::portableExp(x);
      worst = std::max<double>(worst, std::abs(ours - exact) / (std::nextafter(ours, 2) - ours));
    }
  CHECK(worst < 1);
  CHECK(judge::portableExp(0) == 1);
  CHECK(judge::portableExp(-INFINITY) == 0);
  CHECK(std::isnan(judge::portableExp(NAN)));
}

TEST_CASE("softmax: huge values do not overflow") {
  std::vector<double> values{1e30, -INFINITY, 1e30, 0};
  judge::applySoftmax(values);
  CHECK(values == std::vector<double>{0.5, 0, 0.5, 0});
}

} // namespace
} // namespace snncc::test
