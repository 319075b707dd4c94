jetmatch_room(counting USES ingest store results PRIVATE fmt::fmt)
