jetmatch_room(store USES io PRIVATE CURL::libcurl nlohmann_json::nlohmann_json TBB::tbb fmt::fmt)
jetmatch_embed(store ${CMAKE_CURRENT_SOURCE_DIR}/known_atlases.json)
