#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "jetmatch/base/run.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/results_record.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {

// The results of one run. They are written to a hidden folder, and commit() puts them in place:
// - A run that fails before then leaves the earlier results whole.
// - The earlier files go before the first new one comes, so the folder never shows two runs. If the
//   process is killed in between, the next to use the folder finishes the move.
// - Only what the folder's record shows to be ours, and unedited, is ever deleted. Anything else in
//   the way gets another name.
// Safe to use from many threads. Errors are std::runtime_error, naming the file and the cause.
class OutputSet {
 public:
  // Makes `folder`, so an unwritable one is found out at once. No result may replace an input.
  OutputSet(std::filesystem::path folder, std::string command,
            std::span<const ImageSource> inputs = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  // What the folder held when this was made.
  [[nodiscard]] const ResultsRecord& earlier() const { return earlier_; }

  // Another input, such as a table.
  void protect(const std::filesystem::path& input);
  [[nodiscard]] bool protects(const std::filesystem::path& name);

  // `name` is a path below the folder, such as "labels/s001.tif".
  void write(const std::filesystem::path& name, std::string_view bytes);
  // Where a library may write what becomes `name`.
  [[nodiscard]] std::filesystem::path stage(const std::filesystem::path& name);
  // Whether `name` is staged, with the bytes that an earlier run gave it.
  [[nodiscard]] bool repeats(const std::filesystem::path& name) const;

  // Each of these takes an earlier result away, unless it is protected or written anew.
  void retire(const std::filesystem::path& name);
  // All that `command` wrote, but for what is spared.
  void retire_results_of(const std::string& command);
  void spare(const std::filesystem::path& name);
  // For a file that must not stay under its name and that the record may not know to be a person's.
  void disown(const std::filesystem::path& name);

  // `warn` hears of each file that was given another name.
  void commit(const Warn& warn) { commit(warn, FolderLock(folder_)); }
  // For a caller that holds the folder already.
  void commit(const Warn& warn, const FolderLock& lock);

 private:
  [[nodiscard]] ResultsRecord next_record();

  std::filesystem::path folder_;
  std::string command_;
  Staging staging_;
  std::filesystem::path files_ = staging_.path() / "files";
  ResultsRecord earlier_;
  std::mutex mutex_;
  std::set<std::filesystem::path> protected_;
  std::set<std::filesystem::path> staged_;
  std::set<std::filesystem::path> retired_;
  std::set<std::filesystem::path> disowned_;
};

// The record of `folder`, once any run that was killed while it moved its results is finished.
// Call it before reading results.
ResultsRecord settled_results(const std::filesystem::path& folder, const Warn& warn = {});

}  // namespace jetmatch
