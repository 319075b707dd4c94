jetmatch_room(commands USES ingest store report PRIVATE TBB::tbb fmt::fmt)
