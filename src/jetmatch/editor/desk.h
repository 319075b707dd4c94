#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "jetmatch/editor/cell_views.h"
#include "jetmatch/editor/history.h"
#include "jetmatch/editor/options.h"
#include "jetmatch/editor/workbench.h"
#include "jetmatch/io/edits_file.h"
#include "jetmatch/store/open_album.h"

namespace jetmatch {

// A request rests on something that has changed since its sender saw it.
struct Conflict : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A results folder under review. Each change is in edits.json before anyone sees it, and the other
// files follow. What other programs do to the folder is taken in, never written over. Any number of
// threads may use it at once.
class Desk {
 public:
  // The brain at one moment.
  struct State {
    PlacementFile brain;
    // Of `brain.atlas`.
    std::shared_ptr<Albums> albums;
    // Grows with each change.
    std::uint64_t revision = 0;

    [[nodiscard]] const AtlasViews& views() const { return albums->views(brain.options.plane); }
  };
  struct Standing {
    // Whether the tables and exports show every edit.
    bool is_published = true;
    // The commands whose results publishing has taken away.
    std::set<std::string> retired;
    // Why the folder could not be read or written the last time; empty if it could.
    std::string trouble;
  };
  // Gives the index of the section that is meant, or throws.
  using Finder = std::function<std::size_t(const Brain&)>;

  // `run` must outlive it.
  Desk(ReviewOptions options, Run& run);

  [[nodiscard]] std::shared_ptr<const State> state() const;
  [[nodiscard]] Standing standing() const;
  [[nodiscard]] ScanViews& scans() { return scans_; }
  [[nodiscard]] CellViews& cells() { return cells_; }
  [[nodiscard]] Run& run() { return run_; }

  // If either throws, nothing has changed. `window` names the history that the change belongs to.
  void change(const std::string& window, const Finder& find,
              const std::function<void(Workbench&)>& act);
  // Undoes or redoes, and returns a section that this changed.
  Section step(const std::string& window, Direction direction);
  [[nodiscard]] bool can_step(const std::string& window, Direction direction) const;

  // Opens what the first fit would have to wait for.
  void warm_up();
  // Takes in what others have done, and publishes edits that are at least `quiet` old. For one
  // thread at a time.
  void keep_up(std::chrono::milliseconds quiet);

 private:
  // Each changes when a file does: placement.json or an export, and also edits.json.
  [[nodiscard]] std::string exports_stamp() const;
  [[nodiscard]] std::string stamp() const;
  // These need `changing_`.
  void load(const std::filesystem::path& series = {});
  void follow_folder();
  // False, with nothing saved, if the folder has changed since it was read.
  [[nodiscard]] bool save(State next, const Edit& edit);
  void show(State next, bool is_published);

  void publish();

  ReviewOptions options_;
  std::filesystem::path folder_;
  Run& run_;
  ScanViews scans_;
  CellViews cells_;

  std::mutex changing_;
  std::optional<EditsFile> edits_;
  std::string stamp_;
  // Of the folder and the revision when keeping up last failed.
  std::string failed_at_;

  mutable std::mutex showing_;
  std::shared_ptr<const State> state_;
  Standing standing_;
  std::chrono::steady_clock::time_point changed_at_;
  std::map<std::string, History> histories_;
};

}  // namespace jetmatch
