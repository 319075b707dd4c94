#include "jetmatch/store/cache.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "jetmatch/io/atomic_file.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Value = std::vector<std::string>;

const Value kValue{"one", "", "three"};

class Cache : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "jetmatch-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    setenv("JETMATCH_CACHE", folder_.c_str(), 1);
  }
  void TearDown() override { fs::remove_all(folder_); }

  Value get(const std::string& recipe = "recipe", int build_ms = 0) {
    const auto build = [&] {
      ++builds_;
      std::this_thread::sleep_for(std::chrono::milliseconds(build_ms));
      return kValue;
    };
    jetmatch::Run run;
    run.on_warning = [&](const std::string& message) { warnings_.push_back(message); };
    return cached(
        {"thing", recipe}, build, [](Archive& archive, Value& value) { archive(value); }, run);
  }

  fs::path folder_;
  std::atomic<int> builds_ = 0;
  std::vector<std::string> warnings_;
};

TEST_F(Cache, BuildsOncePerRecipe) {
  for (const char* recipe : {"a", "b", "a", "b"}) EXPECT_EQ(get(recipe), kValue);
  EXPECT_EQ(builds_, 2);
}

TEST_F(Cache, RebuildsAfterAnyByteIsChangedOrLost) {
  get();
  const fs::path file = fs::directory_iterator(folder_ / "derived")->path().parent_path() /
                        fs::directory_iterator(folder_ / "derived")->path().stem();
  const std::string good = read_file(file);
  for (std::size_t i = 0; i < good.size(); ++i) {
    std::string changed = good;
    changed[i] ^= 0x40;
    for (const std::string& damaged : {changed, good.substr(0, i)}) {
      std::ofstream(file, std::ios::binary) << damaged;
      builds_ = 0;
      ASSERT_EQ(get(), kValue);
      ASSERT_EQ(builds_, 1);
    }
  }
}

TEST_F(Cache, LetsOneOfTwoCallersBuild) {
  std::thread other([&] { EXPECT_EQ(get("recipe", 100), kValue); });
  EXPECT_EQ(get("recipe", 100), kValue);
  other.join();
  EXPECT_EQ(builds_, 1);
}

TEST_F(Cache, WarnsAndGoesOnIfItCannotBeWritten) {
  write_file(folder_ / "derived", "a file where the folder should be");
  EXPECT_EQ(get(), kValue);
  EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("JETMATCH_CACHE")));
}

}  // namespace
}  // namespace jetmatch
