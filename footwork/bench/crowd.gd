extends SceneTree
## Times frames of a crowd whose bodies circle on hills, with each way to animate it in turn, and with none.
## It prints the microseconds for a character in each round.

const WARMING := 20
const TIMED := 60  # frames in a round
const SIDE := 65  # heights along the ground, a metre apart
const BLENDS := {
	"idle": Vector2(0, 0), "walk": Vector2(0, 1), "run": Vector2(0, 3),
	"left": Vector2(2, 0), "right": Vector2(-2, 0), "back": Vector2(0, -1),
}

var given: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])


class Walker extends "res://level/body.gd":
	var angle := randf() * TAU
	var speed := randf_range(0.8, 2.5)

	func _physics_process(delta: float) -> void:
		angle += 0.8 * delta
		move(Vector3(sin(angle), 0, cos(angle)) * speed, false, delta)


## As games do it: the velocity picks the blend, and a ray under each foot places that leg's target.
class Blended extends AnimationTree:
	var body: CharacterBody3D
	var skeleton: Skeleton3D
	var feet: Array[int]
	var targets: Array[Node3D]
	var ray := PhysicsRayQueryParameters3D.create(Vector3.ZERO, Vector3.DOWN, 1)

	func _physics_process(_delta: float) -> void:
		var own := body.velocity * body.basis
		set(&"parameters/blend_position", Vector2(-own.x, -own.z))
		for leg in feet.size():
			var foot := skeleton.global_transform * skeleton.get_bone_global_pose(feet[leg]).origin
			ray.from = foot + Vector3.UP
			ray.to = foot + Vector3.DOWN
			var hit := body.get_world_3d().direct_space_state.intersect_ray(ray)
			targets[leg].global_position = foot + Vector3.UP * (hit.position.y - body.position.y if hit else 0.0)


func _initialize() -> void:
	physics_interpolation = false
	root.add_child(_hills())
	var bodies := range(given.crowd).map(_walker)
	var times := {none = [], near = [], far = [], tree = []}
	for turn in given.rounds:
		for way in times:
			var characters := bodies.map(_dress.bind(way))
			await _frames(WARMING)
			var start := _microseconds()
			await _frames(TIMED)
			times[way].append((_microseconds() - start) / TIMED / given.crowd)
			for character in characters:
				character.free()
	print(JSON.stringify(times))
	quit()


func _frames(count: int) -> void:
	for frame in count:
		await process_frame


## Of this thread's CPU time where Linux tells it, and else of the clock.
func _microseconds() -> float:
	var counters := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return counters.get_line().get_slice(" ", 0).to_int() / 1000.0 if counters else float(Time.get_ticks_usec())


func _hills() -> StaticBody3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = SIDE
	shape.map_depth = SIDE
	shape.map_data = range(SIDE * SIDE).map(func(cell): return 0.3 * sin(0.9 * (cell % SIDE)) * cos(0.7 * (cell / SIDE)))
	return _shaped(StaticBody3D.new(), shape, 0)


func _shaped(body: PhysicsBody3D, shape: Shape3D, height: float) -> PhysicsBody3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	holder.position.y = height
	body.add_child(holder)
	return body


func _walker(number: int) -> Walker:
	var body: Walker = _shaped(Walker.new(), CapsuleShape3D.new(), 1)
	body.position = Vector3(number % 8 * 5 - 18, 0.35, number / 8 % 8 * 5 - 18)
	body.collision_layer = 2
	root.add_child(body)
	return body


func _dress(body: Walker, way: String) -> Node3D:
	var ours := way in ["near", "far"]
	var character: Node3D = load("res://%s.%s" % [given.name, "tscn" if ours else "glb"]).instantiate()
	character.rotation.y = PI
	body.add_child(character)
	if way == "far":
		character.find_child("FootworkModifier3D").detail = FootworkModifier3D.DETAIL_FAR
	if way == "tree":
		_blend(body, character)
	return character


func _blend(body: Walker, character: Node3D) -> void:
	var player: AnimationPlayer = character.find_child("AnimationPlayer")
	var takes := Array(player.get_animation_list())
	takes.sort_custom(func(a, b): return a.length() < b.length())
	var tree := Blended.new()
	tree.tree_root = AnimationNodeBlendSpace2D.new()
	for word in BLENDS:
		var clip := AnimationNodeAnimation.new()
		clip.animation = takes.pop_at(maxi(takes.find_custom(func(take): return take.containsn(word)), 0))
		player.get_animation(clip.animation).loop_mode = Animation.LOOP_LINEAR
		tree.tree_root.add_blend_point(clip, BLENDS[word])
	tree.body = body
	tree.skeleton = character.find_child("Skeleton3D")
	character.add_child(tree)
	tree.anim_player = tree.get_path_to(player)

	var ik := TwoBoneIK3D.new()
	tree.skeleton.add_child(ik)
	ik.setting_count = given.legs.size()
	for leg in ik.setting_count:
		var bones: Array = given.legs[leg].map(func(name): return tree.skeleton.find_bone(name.replace(":", "_")))
		var target := Node3D.new()
		var pole := Node3D.new()
		pole.position = Vector3(0, 0.5, 2)
		character.add_child(target)
		character.add_child(pole)
		ik.set_root_bone(leg, bones[0])
		ik.set_middle_bone(leg, bones[1])
		ik.set_end_bone(leg, bones[2])
		ik.set_target_node(leg, ik.get_path_to(target))
		ik.set_pole_node(leg, ik.get_path_to(pole))
		tree.feet.append(bones[2])
		tree.targets.append(target)
