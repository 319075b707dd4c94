#include "jetmatch/io/output_set.h"

#include <gmock/gmock.h>

#include "jetmatch/io/scratch_test.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

class Results : public testing::Test {
 protected:
  void run(const std::string& command, const Files& files) {
    OutputSet output(folder_, command);
    output.retire_results_of(command);
    for (const auto& [name, bytes] : files) output.write(name, bytes);
    output.commit([&](const std::string& warning) { warnings_.push_back(warning); });
  }

  [[nodiscard]] Files visible() const {
    Files files;
    for (const auto& entry : fs::recursive_directory_iterator(folder_)) {
      const std::string name = entry.path().lexically_relative(folder_);
      if (entry.is_regular_file() && name[0] != '.') files[name] = read_file(entry.path());
    }
    return files;
  }

  Scratch scratch_;
  fs::path folder_ = scratch_ / "out";
  std::vector<std::string> warnings_;
};

TEST_F(Results, ARunRetiresOnlyWhatItsOwnCommandWrote) {
  run("place", {{"a.csv", "1"}});
  run("regions", {{"labels/b.tif", "1"}, {"c.csv", "1"}});
  run("regions", {{"c.csv", "2"}});
  EXPECT_EQ(visible(), (Files{{"a.csv", "1"}, {"c.csv", "2"}}));
  EXPECT_THAT(warnings_, testing::IsEmpty());
}

TEST_F(Results, APersonsFilesAndEditsMakeWayAndStay) {
  write_file(folder_ / "a.csv", "theirs");
  run("place", {{"a.csv", "1"}, {"b.csv", "1"}});
  write_file(folder_ / "b.csv", "edited");
  run("place", {{"a.csv", "2"}});
  run("place", {{"a.csv", "3"}});
  EXPECT_EQ(visible(),
            (Files{{"a.csv", "3"}, {"a.kept-1.csv", "theirs"}, {"b.edited-1.csv", "edited"}}));
  EXPECT_EQ(warnings_.size(), 2);
}

TEST_F(Results, ARunThatDoesNotCommitChangesNothing) {
  run("place", {{"a.csv", "1"}});
  OutputSet(folder_, "place").write("a.csv", "2");
  EXPECT_EQ(visible(), (Files{{"a.csv", "1"}}));
  EXPECT_THROW(OutputSet(folder_, "place").write("../a.csv", ""), std::runtime_error);
}

}  // namespace
}  // namespace jetmatch
