// Stands in for http.cc and unpack.cc, in a build with -DTIC_WITH_DOWNLOADS=OFF.

#include "base/error.h"
#include "io/downloads/http.h"
#include "io/downloads/unpack.h"

namespace tic {

std::optional<HttpFailure> http_get(const HttpRequest& /*request*/,
                                    const HttpReceiver& /*receiver*/) {
  return HttpFailure{.reason = "only a build with -DTIC_WITH_DOWNLOADS=ON can download",
                     .cure = "Fetch the files yourself, and give their folder instead"};
}

std::optional<HttpFailure> http_head(const HttpRequest& request,
                                     const std::vector<std::string>& /*final_headers*/,
                                     HttpHeaders& /*headers*/) {
  return http_get(request, {});
}

std::vector<fs::path> unpack(const fs::path& archive_file, const fs::path& /*folder*/) {
  fail(
      "{} is an archive, which only a build with -DTIC_WITH_DOWNLOADS=ON can open. Unpack it, and "
      "give the folder instead",
      archive_file.string());
}

}  // namespace tic
