extends SceneTree
## Has standing knights act and look, and prints how that compares with Godot's own playing of the take.

var seen := {"ended": {}, "arm from the take": {}}


func _initialize() -> void:
	var ground := StaticBody3D.new()
	ground.add_child(CollisionShape3D.new())
	ground.get_child(0).shape = WorldBoundaryShape3D.new()
	root.add_child(ground)
	var knights := {}
	for name in ["once", "twice", "plain", "artist's", "looking", "dodging"]:
		root.add_child(load("res://knight.tscn").instantiate())
		knights[name] = root.get_child(-1).find_child("FootworkModifier3D")
	for name in ["once", "twice", "plain"]:
		seen.ended[name] = []
		knights[name].action_ended.connect(seen.ended[name].append)
	var target := Node3D.new()
	target.position = Vector3(20, 1.5, 20)
	root.add_child(target)
	var looking: FootworkModifier3D = knights.looking
	looking.look_target = target
	await create_timer(0.5).timeout

	var player: AnimationPlayer = knights["artist's"].owner.find_child("AnimationPlayer")
	var length := player.get_animation("Throw").length
	knights["artist's"].influence = 0
	player.play("Throw")
	knights.once.play_action("Throw")
	knights.twice.play_action("Throw")
	await create_timer(length / 2).timeout
	seen.progress = knights.once.get_action_progress()
	var drawn := await _bone(knights["artist's"], "lowerarm.r", false)
	for name in ["once", "plain"]:
		seen["arm from the take"][name] = drawn.y.angle_to((await _bone(knights[name], "lowerarm.r")).y)
	await create_timer(length).timeout
	knights.twice.play_action("Throw")
	seen["looks aside"] = await _yaw(looking) if looking.look_target == target else NAN
	target.free()

	knights.dodging.action = "Dodge_Backward"
	seen.dodge = {"whole body": false, "backwards": 0.0}
	for tick in 120:
		await physics_frame
		seen.dodge["whole body"] = seen.dodge["whole body"] or knights.dodging.is_action_whole_body()
		seen.dodge.backwards -= knights.dodging.get_action_velocity().z / 60
	seen["looks aside, target freed"] = await _yaw(looking)
	seen.actions = looking.model.get_actions().size()
	print(JSON.stringify(seen))
	quit()


func _bone(modifier: FootworkModifier3D, name: String, modified := true) -> Basis:
	var skeleton := modifier.get_skeleton()
	if modified:
		await modifier.modification_processed
	return skeleton.get_bone_global_pose(skeleton.find_bone(name)).basis


func _yaw(modifier: FootworkModifier3D) -> float:
	var skeleton := modifier.get_skeleton()
	var ahead := skeleton.get_bone_global_rest(skeleton.find_bone("head")).basis
	return (await _bone(modifier, "head")).get_euler().y - ahead.get_euler().y
