#include "jetmatch/io/cell_counter.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <stdexcept>

#include "jetmatch/io/text.h"

namespace jetmatch {

std::optional<Table> parse_cell_counter(std::string_view bytes, const std::string& name) {
  // Room for a declaration and the root's name, in any encoding.
  constexpr std::size_t kOpening = 1024;
  constexpr const char* kRoot = "CellCounter_Marker_File";
  if (decoded_text(bytes.substr(0, kOpening)).find(std::string("<") + kRoot) == std::string::npos) {
    return std::nullopt;
  }
  pugi::xml_document document;
  if (const auto parsed = document.load_string(decoded_text(bytes).c_str()); !parsed) {
    throw std::runtime_error(fmt::format("{} is damaged ({} at byte {}). Save the markers again.",
                                         name, parsed.description(), parsed.offset));
  }
  const pugi::xml_node root = document.child(kRoot);
  const std::string file = root.child("Image_Properties").child_value("Image_Filename");
  Table table{{"file", "MarkerX", "MarkerY", "MarkerZ", "class"}};
  for (const pugi::xml_node type : root.child("Marker_Data").children("Marker_Type")) {
    const std::string number = type.child_value("Type");
    const std::string own = type.child_value("Name");
    // Its table of results has the number, so a type that was not renamed keeps that.
    const std::string label = own.empty() || own == "Type " + number ? number : own;
    for (const pugi::xml_node marker : type.children("Marker")) {
      table.rows.push_back({file, marker.child_value("MarkerX"), marker.child_value("MarkerY"),
                            marker.child_value("MarkerZ"), label});
    }
  }
  // The image was examined, and has no cells.
  if (table.rows.empty()) table.rows.push_back({file});
  return table;
}

}  // namespace jetmatch
