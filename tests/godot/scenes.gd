extends SceneTree
## Slides each scene at the project's top along a floor, with no body, and prints how its bones and signals went.

var seen := {}


func _initialize() -> void:
	var ground := StaticBody3D.new()
	ground.add_child(CollisionShape3D.new())
	ground.get_child(0).shape = WorldBoundaryShape3D.new()
	root.add_child(ground)
	for file in DirAccess.get_files_at("res://"):
		if file.ends_with(".tscn"):
			_watch(file)
	await create_timer(3).timeout
	for file in seen:
		var own: Dictionary = seen[file]
		seen[file] = {feet = own.feet.size(), swung = own.swung.size(), signal_to_bone = own.furthest}
	print(JSON.stringify(seen))
	quit()


func _watch(file: String) -> void:
	var character: Node3D = load("res://" + file).instantiate()
	var modifier: FootworkModifier3D = character.find_child("FootworkModifier3D")
	var skeleton: Skeleton3D = modifier.get_parent()
	var own := {feet = {}, swung = {}, first = {}, step = null, furthest = 0.0}
	seen[file] = own
	root.add_child(character)
	physics_frame.connect(func(): character.position.z += 0.02)
	modifier.footstep.connect(func(foot, at): own.feet[foot] = true; own.step = at)
	skeleton.skeleton_updated.connect(_note.bind(skeleton, own))


func _note(skeleton: Skeleton3D, own: Dictionary) -> void:
	var nearest := INF
	for bone in skeleton.get_bone_count():
		var turn := skeleton.get_bone_pose_rotation(bone)
		if own.feet and turn.angle_to(own.first.get_or_add(bone, turn)) > 0.2:
			own.swung[bone] = true
		if own.step != null:
			nearest = minf(nearest, skeleton.to_global(skeleton.get_bone_global_pose(bone).origin).distance_to(own.step))
	if own.step != null:
		own.furthest = maxf(own.furthest, nearest)
	own.step = null
