jetmatch_room(shapes USES registration study PRIVATE TBB::tbb fmt::fmt)
