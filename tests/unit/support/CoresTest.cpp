#include "runtime/support/Cores.h"

#include "tests/unit/Files.h"

using namespace snncc;
using namespace snncc::test;

namespace {

/// The part of a machine's folders that describes its control groups.
class Machine {
public:
  explicit Machine(const std::string &ownGroups) { write("proc/self/cgroup", ownGroups); }

  void limitInVersion1(const std::string &group, const std::string &quota) const {
    write("sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us", quota + "\n");
    write("sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us", "100000\n");
  }
  void limitInVersion2(const std::string &group, const std::string &limit) const {
    write("sys/fs/cgroup" + group + "/cpu.max", limit + "\n");
  }

  std::optional<size_t> cores() const { return coresOfQuota(root.path("")); }

private:
  void write(const std::string &name, const std::string &text) const {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, text);
  }

  Folder root;
};

} // namespace

TEST_CASE("cores: a quota is rounded up to whole cores") {
  const auto [limit, cores] = GENERATE(table<std::string, size_t>(
      {{"1000 100000", 1}, {"200000 100000", 2}, {"200001 100000", 3}, {"200000 50000", 4}}));
  const Machine machine("0::/\n");
  machine.limitInVersion2("", limit);
  CHECK(machine.cores() == cores);
}

TEST_CASE("cores: what is no quota limits nothing") {
  CHECK_FALSE(coresOfQuota(Folder().path("")));
  const Machine machine("1:cpu:/\nnonsense\n\n0::/\n");
  CHECK_FALSE(machine.cores());
  machine.limitInVersion1("", "-1");
  machine.limitInVersion2("", GENERATE("max 100000", "", "100000", "100000 0", "0 100000"));
  CHECK_FALSE(machine.cores());
}

TEST_CASE("cores: the tightest of nested groups counts, and no other group") {
  const Machine machine("0::/pods/pod:1/job\n");
  machine.limitInVersion2("/pods/other", "100000 100000");
  machine.limitInVersion2("/pods/pod:1/job/child", "100000 100000");
  machine.limitInVersion2("/pods/pod:1/job", "max 100000");
  machine.limitInVersion2("/pods/pod:1", "800000 100000");
  machine.limitInVersion2("/pods", "500000 100000");
  CHECK(machine.cores() == 5);
  machine.limitInVersion2("/pods/pod:1/job", "300000 100000");
  CHECK(machine.cores() == 3);
}

TEST_CASE("cores: version 1 goes by the group of the cpu controller") {
  const std::string controllers = GENERATE("cpu", "cpu,cpuacct", "cpuacct,cpu");
  const Machine machine("5:cpuset:/other\n4:" + controllers + ":/outer/inner\n0::/other\n");
  machine.limitInVersion1("/other", "100000");
  machine.limitInVersion1("/outer", "250000");
  machine.limitInVersion1("/outer/inner", "-1");
  CHECK(machine.cores() == 3);
}

TEST_CASE("cores: a container has only the end of its group's path mounted") {
  const Machine machine("4:cpu,cpuacct:/docker/0123/job\n");
  machine.limitInVersion1("", "400000");
  CHECK(machine.cores() == 4);
  machine.limitInVersion1("/job", "200000");
  CHECK(machine.cores() == 2);
}
