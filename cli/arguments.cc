#include "arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "jetmatch/gabor/vector_path.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

class OptionAdder {
 public:
  OptionAdder(CLI::App& app, const Flag& flag) : app_(app), flag_(flag) {}

  CLI::Option* operator()(bool* target) const {
    return app_.add_flag(flag_.name, *target, flag_.help);
  }
  template <class T>
  CLI::Option* operator()(T* target) const {
    return app_.add_option(flag_.name, *target, flag_.help);
  }
  CLI::Option* operator()(std::filesystem::path* target) const {
    return add<std::string>([target](const std::string& text) { *target = text; });
  }
  CLI::Option* operator()(std::vector<std::string>* target) const { return add_list(target); }
  CLI::Option* operator()(std::vector<std::filesystem::path>* target) const {
    return add_list(target);
  }
  CLI::Option* operator()(std::vector<ImageSource>* target) const { return add_list(target); }
  CLI::Option* operator()(const Choice& choice) const {
    return add<std::string>([&choice](const std::string& word) {
             choice.choose(std::ranges::find(choice.words, word) - choice.words.begin());
           })
        ->transform(CLI::IsMember(choice.words, CLI::ignore_case));
  }

 private:
  template <class T>
  CLI::Option* add(const std::function<void(const T&)>& set) const {
    return app_.add_option_function<T>(flag_.name, set, flag_.help);
  }
  template <class T>
  CLI::Option* add_list(std::vector<T>* target) const {
    CLI::Option* option = add<std::vector<std::string>>([target](const auto& texts) {
      for (const std::string& text : texts) target->push_back(T{text});
    });
    // A repeated flag takes one value each time, or it would swallow the inputs after it.
    return option->allow_extra_args(option->get_positional());
  }

  CLI::App& app_;
  const Flag& flag_;
};

}  // namespace

Invocation parse_arguments(int argc, char** argv, std::span<const Command> commands) {
  CLI::App app(
      "Places brain sections in an atlas and compares shapes, with Gabor jets.\nVector "
      "instructions: " +
          vector_path(),
      "jetmatch");
  app.set_version_flag("--version", "jetmatch " + std::string(version()));
  app.require_subcommand(1);

  Invocation invocation;
  std::map<std::string, CLI::App*> groups;
  for (const Command& command : commands) {
    CLI::App* parent = &app;
    std::string name = command.name;
    if (const auto space = name.find(' '); space != std::string::npos) {
      const std::string group = name.substr(0, space);
      if (!groups.contains(group)) {
        groups[group] =
            app.add_subcommand(group, "See `jetmatch " + group + " --help`")->require_subcommand(1);
      }
      parent = groups[group];
      name.erase(0, space + 1);
    }
    CLI::App* sub = parent->add_subcommand(name, command.help);
    for (const Flag& flag : command.flags) {
      std::visit(OptionAdder(*sub, flag), flag.target)
          ->type_name(flag.value_name)
          ->required(flag.required);
    }
    sub->add_option("--threads", invocation.threads, "Threads to use (default: one for each core)")
        ->type_name("N");
    sub->callback([&] { invocation.command = &command; });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return {.mistaken = app.exit(error) != 0};
  }
  return invocation;
}

}  // namespace jetmatch
