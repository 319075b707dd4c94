#include "jetmatch/store/cache.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/store/cache_limit.h"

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
  void TearDown() override {
    unsetenv("JETMATCH_CACHE_GB");
    fs::remove_all(folder_);
  }

  void make_older(const fs::path& name, int hours) const {
    fs::last_write_time(folder_ / name,
                        fs::last_write_time(folder_ / name) - std::chrono::hours(hours));
  }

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

TEST_F(Cache, DropsWhatWasUsedLongestAgo) {
  // Each file has 104 bytes.
  setenv("JETMATCH_CACHE_GB", "0.00000025", 1);
  for (const char* recipe : {"a", "b", "a", "c"}) {
    get(recipe);
    for (const auto& entry : fs::directory_iterator(folder_ / "derived")) make_older(entry, 1);
  }
  builds_ = 0;
  get("a");
  get("c");
  EXPECT_EQ(builds_, 0);
  get("b");
  EXPECT_EQ(builds_, 1);
  setenv("JETMATCH_CACHE_GB", "plenty", 1);
  EXPECT_THROW(get("d"), std::invalid_argument);
}

TEST_F(Cache, SparesScenesInUseAtlasesAndOtherPeoplesFiles) {
  const fs::path stale = "converted/0123456789abcdef/a.czi.ome.tif";
  const fs::path in_use = "converted/fedcba9876543210/a.czi.ome.tif";
  const fs::path atlas = "atlases/allen-mouse/metadata.json";
  const std::vector<fs::path> others{"converted/0123456789abcdef/a.czi.json", "derived/my-notes",
                                     "converted/mine/a.ome.tif", "atlases/mine/metadata.json"};
  for (const fs::path& name : others) write_file(folder_ / name, "kept");
  for (const fs::path& name : {stale, in_use, atlas}) write_file(folder_ / name, "12345");
  for (const fs::path& name : {stale, others[2]}) make_older(name.parent_path(), 25);
  setenv("JETMATCH_CACHE_GB", "0", 1);
  trim_cache();
  EXPECT_FALSE(fs::exists(folder_ / stale));
  EXPECT_EQ(clear_cache(false), 5);
  EXPECT_FALSE(fs::exists(folder_ / in_use));
  EXPECT_EQ(clear_cache(true), 5);
  EXPECT_FALSE(fs::exists(folder_ / atlas));
  for (const fs::path& name : others) EXPECT_TRUE(fs::exists(folder_ / name)) << name;
}

TEST_F(Cache, WarnsAndGoesOnIfItCannotBeWritten) {
  write_file(folder_ / "derived", "a file where the folder should be");
  EXPECT_EQ(get(), kValue);
  EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("JETMATCH_CACHE")));
}

}  // namespace
}  // namespace jetmatch
