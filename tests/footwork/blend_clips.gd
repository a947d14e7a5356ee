extends SceneTree
# Plays clips.glb, alone and in blends, and writes each frame's feet as JSON.

func _initialize():
	var job = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	var scene = load("res://clips.glb").instantiate()
	root.add_child(scene)
	await process_frame
	var player: AnimationPlayer = scene.get_node("AnimationPlayer")
	var skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D")[0]
	var found = {"loops": {}, "lengths": {}, "blends": [], "events": scene.get_node("contact_left").get_meta("extras", {})}
	for name in player.get_animation_list():
		found.loops[name] = player.get_animation(name).loop_mode
		found.lengths[name] = player.get_animation(name).length
	var tree = AnimationTree.new()
	scene.add_child(tree)
	tree.anim_player = tree.get_path_to(player)
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	var walk = player.get_animation("walk_forward")
	for track in walk.get_track_count():
		if str(walk.track_get_path(track)).ends_with("root"):
			tree.root_motion_track = walk.track_get_path(track)
	for pair in job.blends:
		var space = AnimationNodeBlendSpace1D.new()
		for end in 2:
			var node = AnimationNodeAnimation.new()
			node.animation = pair[end]
			space.add_blend_point(node, 2 * end - 1)
		tree.tree_root = space
		var travel = Vector3.ZERO
		var frames = []
		for frame in 300:
			tree.advance(1.0 / 60)
			travel += tree.get_root_motion_position()
			var row = []
			for bone in job.bones:
				var place = travel + skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone)).origin
				row += [place.x, place.y, place.z]
			frames.append(row + [scene.get_node("contact_left").position.y, scene.get_node("contact_right").position.y])
		found.blends.append(frames)
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()
