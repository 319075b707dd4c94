#include "jetmatch/store/fetch.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <fstream>
#include <memory>
#include <thread>

#include "jetmatch/base/run.h"
#include "jetmatch/io/atlas/brainglobe.h"
#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/io/version.h"
#include "jetmatch/store/cache.h"
#include "jetmatch/store/file_lock.h"
#include "jetmatch/store/import_atlas.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Seconds without a connection, or without a byte, after which a download is given up.
constexpr long kPatience = 30;
// Ten times the largest file that we ask for.
constexpr curl_off_t kLargestFile = 2'000'000'000;

// Tries for each file, and the pause after the first, which doubles.
constexpr int kTries = 4;
constexpr std::chrono::milliseconds kFirstPause(500);

// Why a download failed, and whether it may work a moment later.
struct Setback {
  std::string cause;
  bool passing = false;
};

const char* variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

bool is_web_page(const fs::path& path) {
  std::string start(256, '\0');
  start.resize(
      std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  // None of an atlas's files is markup.
  return trimmed(decoded_text(start)).starts_with('<');
}

struct Transfer {
  Run& run;
  std::string stage;
  std::exception_ptr stopped;
};

int report(void* context, curl_off_t total, curl_off_t done, curl_off_t, curl_off_t) {
  auto& transfer = *static_cast<Transfer*>(context);
  try {
    transfer.run.progress(transfer.stage, done / 1024, std::max(total, done + 1024) / 1024);
  } catch (...) {
    transfer.stopped = std::current_exception();
  }
  return transfer.stopped || done > kLargestFile ? 1 : 0;
}

std::optional<Setback> try_download(const std::string& url, const fs::path& path, Run& run) {
  const std::unique_ptr<std::FILE, decltype(&std::fclose)> file(std::fopen(path.c_str(), "wb"),
                                                                std::fclose);
  const auto cannot_write = [&] {
    return std::runtime_error(
        fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  };
  if (!file) throw cannot_write();

  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::array<char, CURL_ERROR_SIZE> cause{};
  Transfer transfer{run, "Fetching " + path.stem().string()};
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_USERAGENT, fmt::format("jetmatch/{}", version()).c_str());
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https:") ? "https" : "http,https");
  // libcurl leaves these to the program. Institutes that inspect traffic depend on them.
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const char* bundle = variable(name)) set(CURLOPT_CAINFO, bundle);
  }
  if (const char* certificates = variable("SSL_CERT_DIR")) set(CURLOPT_CAPATH, certificates);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kPatience);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kPatience);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEDATA, file.get());
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, report);
  set(CURLOPT_XFERINFODATA, &transfer);
  const CURLcode code = curl_easy_perform(curl.get());
  if (transfer.stopped) std::rethrow_exception(transfer.stopped);
  if (code != CURLE_OK) {
    long status = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
    const bool busy = status >= 500 || status == 408 || status == 429;
    const bool dropped = code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR ||
                         code == CURLE_SEND_ERROR || code == CURLE_GOT_NOTHING ||
                         code == CURLE_OPERATION_TIMEDOUT;
    return Setback{cause[0] != '\0' ? cause.data() : curl_easy_strerror(code), busy || dropped};
  }
  if (std::fflush(file.get()) != 0) throw cannot_write();
  if (is_web_page(path))
    return Setback{"the server sent a web page (HTML) in its place, perhaps to log in"};
  return std::nullopt;
}

// A file has its name in `folder` only once it is whole, and is then not fetched again.
fs::path download(std::string url, const fs::path& folder, Run& run) {
  const std::string name = url.substr(url.rfind('/') + 1);
  if (const char* mirror = variable("JETMATCH_MIRROR")) {
    url = fmt::format("{}{}{}", mirror, std::string_view(mirror).ends_with('/') ? "" : "/", name);
  }
  fs::path path = folder / name;
  if (fs::exists(path)) return path;
  const Staging staging(folder);
  const fs::path draft = staging.path() / (name + ".part");
  for (int tries = 1; const auto setback = try_download(url, draft, run); ++tries) {
    if (!setback->passing || tries == kTries) {
      throw std::runtime_error(fmt::format(
          "cannot fetch {}: {}. Try again, or get the files some other way and give --atlas the "
          "folder that `jetmatch atlas import` makes of them.",
          url, setback->cause));
    }
    std::this_thread::sleep_for(kFirstPause * (1 << (tries - 1)));
  }
  fs::rename(draft, path);
  return path;
}

}  // namespace

fs::path fetched_folder(const KnownAtlas& known) { return cache_folder() / "atlases" / known.name; }

fs::path downloads_folder(const KnownAtlas& known) {
  return cache_folder() / "downloads" / known.name;
}

bool is_fetched(const KnownAtlas& known) {
  std::error_code ignored;
  return fs::exists(fetched_folder(known) / kMetadataFile, ignored);
}

fs::path fetch_atlas(const KnownAtlas& known, Run& run) {
  fs::path folder = fetched_folder(known);

  if (is_fetched(known)) return folder;
  const FileLock lock(cache_folder() / "derived" / (known.name + ".lock"), run);
  if (is_fetched(known)) return folder;

  run.warn(fmt::format("fetching {}, once. {}. Please cite {}", known.name, known.terms,
                       known.citation));
  const fs::path downloads = downloads_folder(known);
  std::error_code error;
  if (fs::create_directories(downloads, error); error) {
    throw std::runtime_error(
        fmt::format("cannot make {}: {}. Set JETMATCH_CACHE to a folder that you can write to.",
                    downloads.string(), error.message()));
  }
  const Staging staging(folder.parent_path());
  ImportOptions options;
  options.structures = download(known.structures_url, downloads, run);
  options.labels = download(known.labels_url, downloads, run);
  for (const auto& [name, url] : known.template_urls) {
    options.templates.push_back(download(url, downloads, run));
    options.template_names.push_back(name);
  }
  options.name = known.metadata_name;
  // A file that came whole and cannot be read must be fetched again.
  const auto failure =
      failure_of([&] { save_atlas(import_atlas(options, run), staging.path() / "atlas", run); });
  fs::remove_all(downloads, error);
  if (failure) throw std::runtime_error(*failure);
  fs::remove_all(folder);
  fs::rename(staging.path() / "atlas", folder);
  return folder;
}

}  // namespace jetmatch
