#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "keywords.h"

namespace jetmatch::python {

// One call from Python into the library.
struct Call {
  int threads;
  // Whether Ctrl-C should cancel it: on the main thread, unless the user handles the signal.
  bool interruptible;
  // progress(stage, done, total), or None.
  nb::object progress;
  std::vector<std::string> warnings;

  // Runs `work` without the GIL, on this thread.
  void run(const std::function<void(Run&)>& work);
};

// Defines name(call, keywords), which returns the command's result, and name_flags().
template <class Options, class Result>
void define_command(nb::module_& module, const std::string& name,
                    Result (*command)(const Options&, Run&)) {
  module.def(
      name.c_str(),
      [command](Call& call, const nb::dict& keywords) {
        Options options;
        set_flags(flags_of(options), keywords);
        Result result;
        call.run([&](Run& run) { result = command(options, run); });
        return result;
      },
      // A result may share the pixels of arrays among the keywords.
      nb::keep_alive<0, 2>());
  module.def((name + "_flags").c_str(), [] {
    Options options;
    return describe_flags(flags_of(options));
  });
}

// Makes a method (call, path) of write(result, path), or of write(result, path, run).
template <class Result, class Write>
auto writer(Write write) {
  return [write](Result& result, Call& call, const std::filesystem::path& path) {
    call.run([&]([[maybe_unused]] Run& run) {
      if constexpr (std::is_invocable_v<Write, Result&, decltype(path), Run&>) {
        write(result, path, run);
      } else {
        write(result, path);
      }
    });
  };
}

// The same for the result's overload of save().
template <class Result>
auto saver() {
  return writer<Result>([](auto&... all) -> decltype(save(all...)) { return save(all...); });
}

void define_shape_commands(nb::module_& module);
void define_section_commands(nb::module_& module);
void define_counting_commands(nb::module_& module);
void define_cohort_commands(nb::module_& module);
void define_track_commands(nb::module_& module);
void define_export_commands(nb::module_& module);

}  // namespace jetmatch::python
