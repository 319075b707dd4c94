jetmatch_room(ingest USES io PRIVATE fmt::fmt)
