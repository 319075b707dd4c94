jetmatch_room(geometry PUBLIC found::opencv)
