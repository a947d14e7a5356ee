extends SceneTree
## Plays runs.json in the level, all at once, and writes what Godot showed to played.json.
## Each run is a capsule with the imported GLB under it, and a modifier that is given only its model.


class Run extends "res://level/body.gd":
	var plan: Dictionary
	var ticks := 0
	var mesh: Node3D
	var skeleton: Skeleton3D
	var modifier := FootworkModifier3D.new()
	var shape := CollisionShape3D.new()
	var soles := []  # heel, toe and edges of the left and then the right: each [bone, weight, place in that bone]s
	var platform: Node3D
	var record := {frames = [], steps = [], landings = []}

	func _ready() -> void:
		collision_layer = 2
		collision_mask = 1
		floor_max_angle = 0.95
		floor_snap_length = plan.get("snap", 0.3)
		shape.shape = CapsuleShape3D.new()
		shape.shape.radius = 0.4
		shape.shape.height = 1.8
		shape.position.y = 0.0 if plan.get("centred") else 0.9
		position = _vector(plan.start) + Vector3.UP * (0.9 - shape.position.y)
		add_child(shape)
		mesh = load("res://%s.glb" % plan.character).instantiate()
		skeleton = mesh.find_child("Skeleton3D")
		_find_soles()
		mesh.position = _vector(plan.get("offset", [0, 0, 0]))
		mesh.scale *= plan.get("scale", 1.0)
		mesh.rotation.y = PI
		add_child(mesh)
		modifier.model = load("res://%s.footwork" % plan.character)
		for property in plan.get("set", {}):
			modifier.set(property, plan.set[property])
		skeleton.add_child(modifier)
		if plan.has("take"):
			mesh.find_child("AnimationPlayer").play(plan.take)
		platform = get_parent().get_node(plan.get("platform", "Ground"))
		skeleton.skeleton_updated.connect(_note)
		modifier.footstep.connect(func(foot, at): record.steps.append([record.frames.size(), foot] + _list(at)))
		modifier.landed.connect(func(speed): record.landings.append([record.frames.size(), speed]))
		reset_physics_interpolation()

	func _physics_process(delta: float) -> void:
		var now: Dictionary = plan.moves.filter(func(each): return each.from <= ticks * delta + 1e-6).back()
		var first := absf(now.from - ticks * delta) < delta / 2
		var wanted := Vector3(now.get("x", 0.0), 0, now.get("z", 0.0))
		ticks += 1
		if first and now.has("put"):
			position = _vector(now.put)
			reset_physics_interpolation()
		if first and now.has("crouch"):
			shape.shape.height = now.crouch
		if plan.get("slides", true):
			move(wanted, first and now.get("jump", false), delta)
		else:
			position += wanted * delta
		if plan.get("turns") == "with platforms":
			rotate_y(get_platform_angular_velocity().y * delta)
		elif plan.has("turns"):
			if plan.turns == "mesh":
				mesh.rotation.y = rotate_toward(mesh.rotation.y, atan2(wanted.x, wanted.z), 10 * delta * signf(wanted.length()))
			rotation.y = 0

	func _find_soles() -> void:
		var points := []
		for worn: MeshInstance3D in skeleton.find_children("", "MeshInstance3D", false):
			for surface in worn.mesh.get_surface_count() if worn.skin else 0:
				points += _skinned(worn.mesh.surface_get_arrays(surface), worn.skin)
		points = points.filter(func(point): return point.any(_is_of_foot))
		var rested := skeleton.transform
		var above := skeleton.get_parent()
		while above != mesh:
			rested = above.transform * rested
			above = above.get_parent()
		var places := points.map(func(point): return rested * _place(point))
		var heights := places.map(func(place): return place.y)
		var top: float = heights.min() + 0.08
		for side in [1, -1]:
			var low := range(points.size()).filter(func(i): return heights[i] < top and places[i].x * side > 0)
			for way in [Vector3.FORWARD, Vector3.BACK, Vector3.LEFT, Vector3.RIGHT]:
				low.sort_custom(func(a, b): return places[a].dot(way + Vector3.DOWN) > places[b].dot(way + Vector3.DOWN))
				soles.append(points[low[0]])

	func _is_of_foot(part: Array) -> bool:
		return part[1] > 0.5 and ["foot", "toe"].any(skeleton.get_bone_name(part[0]).containsn)

	func _skinned(arrays: Array, skin: Skin) -> Array:
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var bones := range(skin.get_bind_count()).map(func(bind): return skeleton.find_bone(skin.get_bind_name(bind)))
		var each: int = arrays[Mesh.ARRAY_BONES].size() / vertices.size()
		var points := []
		for vertex in vertices.size():
			points.append([])
			for slot in range(vertex * each, vertex * each + each):
				var bind: int = arrays[Mesh.ARRAY_BONES][slot]
				var weight: float = arrays[Mesh.ARRAY_WEIGHTS][slot]
				if weight:
					points[-1].append([bones[bind], weight, skin.get_bind_pose(bind) * vertices[vertex]])
		return points

	func _place(point: Array) -> Vector3:
		var place := Vector3.ZERO
		for part in point:
			place += skeleton.get_bone_global_pose(part[0]) * part[2] * part[1]
		return place

	func _note() -> void:
		var drawn := skeleton.get_global_transform_interpolated()
		var foot: Vector3 = get_global_transform_interpolated() * shape.position + Vector3.DOWN * shape.shape.height / 2
		var places := soles.map(func(point): return drawn * _place(point))
		var frame := {foot = _list(foot), on_floor = is_on_floor(), soles = places.map(_list)}
		frame.on_platform = places.map(func(place): return _list(platform.to_local(place)))
		frame.bones = plan.get("bones", []).map(func(bone): return _list(skeleton.get_bone_pose_rotation(skeleton.find_bone(bone)) * Vector3.ONE))
		if record.get("frame") == Engine.get_process_frames():
			record.frames.pop_back()
		record.frame = Engine.get_process_frames()
		record.frames.append(frame)

	func _vector(values: Array) -> Vector3:
		return Vector3(values[0], values[1], values[2])

	func _list(vector: Vector3) -> Array:
		return [vector.x, vector.y, vector.z]


func _initialize() -> void:
	var given: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://runs.json"))
	var level: Node = load("res://level/level.tscn").instantiate()
	var runs := {}
	physics_interpolation = given.interpolated
	for body in level.find_children("", "CharacterBody3D", false):
		body.free()
	for name in given.runs:
		runs[name] = Run.new()
		runs[name].plan = given.runs[name]
		level.add_child(runs[name])
	root.add_child(level)
	await create_timer(given.seconds).timeout
	for name in runs:
		runs[name] = runs[name].record
	FileAccess.open("res://played.json", FileAccess.WRITE).store_string(JSON.stringify(runs))
	quit()
