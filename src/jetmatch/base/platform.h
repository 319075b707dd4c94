#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

// Every call to the operating system that standard C++ cannot make. A port starts with platform.cc.
// Nothing here throws: a call that fails says so, and leaves the cause in errno.
namespace jetmatch::platform {

// These give a handle, which programs that we start do not inherit, or a negative number.
// The first makes the file if it is missing. A nameless file never outlives the process.
[[nodiscard]] int open_file_to_lock(const std::filesystem::path& path);
[[nodiscard]] int open_folder_to_lock(const std::filesystem::path& folder);
[[nodiscard]] int open_nameless_file(const std::filesystem::path& folder);

// Does nothing with a negative number.
void release(int handle);

enum class Lock { kHeld, kBusy, kImpossible };

// Against every other handle, until this one is released or the process dies.
[[nodiscard]] Lock lock(int handle, bool wait);

// All of the bytes or false, from any number of threads at once.
[[nodiscard]] bool write_at(int handle, std::int64_t offset, const void* bytes, std::size_t count);
[[nodiscard]] bool read_at(int handle, std::int64_t offset, void* bytes, std::size_t count);

// Renames in one step, so that a reader of `to` sees what was there or all of `from`.
[[nodiscard]] bool replace(const std::filesystem::path& from, const std::filesystem::path& to);

// A new folder that only this user may enter, named `prefix` and a few more letters.
[[nodiscard]] std::optional<std::filesystem::path> make_unique_folder(
    const std::filesystem::path& prefix);

void remove_folder_if_empty(const std::filesystem::path& folder);

[[nodiscard]] bool may_write_in(const std::filesystem::path& folder);

// Even when that is sent to a file.
[[nodiscard]] bool names_standard_output(const std::filesystem::path& path);

// Text that changes when the file does, even if its time of modification is put back.
[[nodiscard]] std::string change_stamp(const std::filesystem::path& path);

// A path with nothing below it, where nobody can make anything either.
[[nodiscard]] std::string barren_path();

// The folder of the shared library that holds this code or constant, or an empty path.
[[nodiscard]] std::filesystem::path library_folder(const void* address);

// With no value, removes the variable.
void set_environment(const char* name, const std::optional<std::string>& value);

[[nodiscard]] bool errors_go_to_terminal();

// The program that shows a web address in the user's browser.
[[nodiscard]] std::string address_opener();

// For a child process, before it starts its program: Ctrl-C in our terminal will not reach it.
void leave_terminal();

// Only advice, so a refusal changes nothing but the speed.
void advise_huge_pages(void* start, std::size_t bytes);

// Freed blocks up to `block_bytes` stay with the process, up to `total_bytes` of them.
void keep_freed_memory(int block_bytes, int total_bytes);

}  // namespace jetmatch::platform
