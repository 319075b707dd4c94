jetmatch_room(base PRIVATE found::opencv TBB::tbb fmt::fmt)
