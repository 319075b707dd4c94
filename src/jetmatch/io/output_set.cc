#include "jetmatch/io/output_set.h"

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <vector>

#include "jetmatch/base/platform.h"
#include "jetmatch/io/hasher.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// A run is committed once its files and the folder's next record are in here.
constexpr const char* kCommitted = ".jetmatch-committed";
// Names in it that are to be vacated whoever's they are, in the form of a record.
constexpr const char* kDisowned = ".jetmatch-disowned";

// The same for every spelling of a path. With `follow`, a link stands for its target.
fs::path resolved(const fs::path& path, bool follow) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(path, ignored);
  return follow ? fs::weakly_canonical(whole, ignored)
                : fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void move(const fs::path& from, const fs::path& to) {
  if (!platform::replace(from, to)) throw_file_error("write", to, errno);
}

// Puts a committed run in place. Each step can be taken again, from whatever state a kill leaves.
class Handover {
 public:
  Handover(const fs::path& folder, const Warn& warn)
      : folder_(folder), warn_(warn), before_(read_results_record(folder)) {}

  void finish() {
    if (is_there(committed_ / kRecordFileName)) {
      vacate_names();
      for (const auto& [name, file] : after_) {
        if (!is_there(committed_ / name)) continue;
        make_folder((folder_ / name).parent_path());
        move(committed_ / name, folder_ / name);
      }
      move(committed_ / kRecordFileName, folder_ / kRecordFileName);
    }
    std::error_code ignored;
    fs::remove_all(committed_, ignored);
  }

 private:
  void vacate_names() {
    const std::size_t count = after_.size();
    for (const auto& [name, file] : read_results_record(committed_ / kDisowned)) {
      const bool has_arrived = after_.contains(name) && !is_there(committed_ / name);
      if (!has_arrived && is_there(folder_ / name)) set_aside(name);
    }
    for (const auto& [name, file] : before_) {
      if (!after_.contains(name)) vacate(name);
    }
    for (const auto& [name, file] : ResultsRecord(after_)) {
      if (is_there(committed_ / name)) vacate(name);
    }
    if (after_.size() != count) write_file(committed_ / kRecordFileName, to_text(after_));
  }

  void vacate(const fs::path& name) {
    const fs::path path = folder_ / name;
    std::error_code error;
    if (!is_there(path) || fs::is_directory(fs::symlink_status(path, error))) return;
    const std::string hash = hash_of_file(path);
    const auto old = before_.find(name);
    const bool ours = old != before_.end() && old->second.command != kSetAside &&
                      (old->second.hash.empty() || old->second.hash == hash);
    const bool holds_nothing_else =
        fs::file_size(path, error) == 0 || (after_.contains(name) && after_[name].hash == hash);
    if (!ours && !holds_nothing_else) return set_aside(name);
    if (!fs::remove(path, error)) throw_file_error("replace", path, error.value());
    if (name.has_parent_path() && !is_there(committed_ / name.parent_path()))
      platform::remove_folder_if_empty(path.parent_path());
  }

  void set_aside(const fs::path& name) {
    const bool edited = before_.contains(name);
    fs::path other;
    for (int number = 1; other.empty() || is_there(folder_ / other) || after_.contains(other);
         ++number) {
      other = name.parent_path() / fmt::format("{}.{}-{}{}", name.stem().string(),
                                               edited ? "edited" : "kept", number,
                                               name.extension().string());
    }
    move(folder_ / name, folder_ / other);
    after_[other] = {kSetAside};
    if (!warn_) return;
    warn_(fmt::format(
        "{} {}. It is kept as {}.", (folder_ / name).string(),
        edited ? "was edited since jetmatch wrote it" : "is not a result on record here",
        other.string()));
  }

  const fs::path& folder_;
  const Warn& warn_;
  fs::path committed_ = folder_ / kCommitted;
  ResultsRecord before_;
  ResultsRecord after_ = read_results_record(committed_);
};

// The folder must be locked.
void finish_interrupted(const fs::path& folder, const Warn& warn) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(folder / kCommitted, ignored))) return;
  try {
    Handover(folder, warn).finish();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("a run in {} was interrupted, and cannot be finished: {}",
                                         folder.string(), error.what()));
  }
}

}  // namespace

ResultsRecord settled_results(const fs::path& folder, const Warn& warn) {
  if (is_there(folder / kCommitted)) {
    const FolderLock lock(folder);
    finish_interrupted(folder, warn);
  }
  return read_results_record(folder);
}

OutputSet::OutputSet(fs::path folder, std::string command, std::span<const ImageSource> inputs)
    : folder_(std::move(folder)),
      command_(std::move(command)),
      staging_(folder_),
      earlier_(settled_results(folder_)) {
  make_folder(files_);
  for (const ImageSource& input : inputs) protect(input.path);
}

void OutputSet::protect(const fs::path& input) {
  if (input.empty()) return;
  const std::scoped_lock lock(mutex_);
  protected_.insert({resolved(input, true), resolved(input, false)});
}

bool OutputSet::protects(const fs::path& name) {
  const fs::path target = resolved(folder_ / name, false);
  const std::scoped_lock lock(mutex_);
  return protected_.contains(target);
}

void OutputSet::write(const fs::path& name, std::string_view bytes) {
  write_bytes(stage(name), bytes, folder_ / name);
}

fs::path OutputSet::stage(const fs::path& name) {
  if (!stays_below(name) || name.string().find('\n') != std::string::npos) {
    throw std::runtime_error(
        fmt::format("{} cannot be a file in {}.", name.string(), folder_.string()));
  }
  const fs::path below = name.lexically_normal();
  if (protects(below)) {
    throw std::runtime_error(fmt::format(
        "{} is an input, and a result would replace it. Rename it, or choose another --out.",
        (folder_ / below).string()));
  }
  const std::scoped_lock lock(mutex_);
  if (below.has_parent_path()) make_folder(files_ / below.parent_path());
  staged_.insert(below);
  return files_ / below;
}

bool OutputSet::repeats(const fs::path& name) const {
  const auto old = earlier_.find(name);
  return old != earlier_.end() && is_there(files_ / name) &&
         old->second.hash == hash_of_file(files_ / name);
}

void OutputSet::retire(const fs::path& name) {
  const std::scoped_lock lock(mutex_);
  retired_.insert(name.lexically_normal());
}

void OutputSet::retire_results_of(const std::string& command) {
  for (const auto& [name, file] : earlier_) {
    if (file.command == command) retire(name);
  }
}

void OutputSet::spare(const fs::path& name) {
  const std::scoped_lock lock(mutex_);
  retired_.erase(name);
}

void OutputSet::disown(const fs::path& name) {
  if (protects(name)) return;
  const std::scoped_lock lock(mutex_);
  disowned_.insert(name);
}

ResultsRecord OutputSet::next_record() {
  ResultsRecord record = read_results_record(folder_);
  std::erase_if(record, [&](const auto& entry) {
    const auto& [name, file] = entry;
    const bool retired = retired_.contains(name) && file.command != kSetAside && !protects(name);
    return retired || disowned_.contains(name) || !is_there(folder_ / name);
  });
  for (const fs::path& name : staged_) record[name] = {command_, hash_of_file(files_ / name)};
  return record;
}

void OutputSet::commit(const Warn& warn, const FolderLock&) {
  std::erase_if(staged_, [&](const fs::path& name) { return !is_there(files_ / name); });
  // Whatever can go wrong should do so before the first file moves.
  for (const fs::path& name : staged_) {
    const fs::path target = folder_ / name;
    make_folder(target.parent_path());
    if (!platform::may_write_in(target.parent_path())) throw_file_error("write", target, errno);
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(target, ignored);
    if (fs::is_directory(status)) throw_file_error("write", target, EISDIR);
    if (is_stream(target)) throw_file_error("write", target, ESPIPE);
  }
  finish_interrupted(folder_, warn);
  ResultsRecord disowned;
  for (const fs::path& name : disowned_) disowned[name] = {command_};
  make_folder(files_ / kDisowned);
  write_bytes(files_ / kDisowned / kRecordFileName, to_text(disowned), folder_ / kRecordFileName);
  write_bytes(files_ / kRecordFileName, to_text(next_record()), folder_ / kRecordFileName);
  move(files_, folder_ / kCommitted);
  Handover(folder_, warn).finish();
}

}  // namespace jetmatch
