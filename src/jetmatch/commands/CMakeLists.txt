jetmatch_room(commands USES editor PRIVATE fmt::fmt)
