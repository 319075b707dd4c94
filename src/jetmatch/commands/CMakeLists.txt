jetmatch_room(commands USES counting PRIVATE TBB::tbb fmt::fmt)
