jetmatch_room(results USES ingest store report PRIVATE fmt::fmt)
