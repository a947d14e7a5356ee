extends SceneTree
## Sets the node up wrongly in each way, then changes and frees things while it runs, and prints what came of it.

var seen := {}


class Glider extends CharacterBody3D:
	func _physics_process(delta: float) -> void:
		velocity = Vector3(0, velocity.y - 10 * delta, 1.2)
		move_and_slide()


func _initialize() -> void:
	await process_frame
	var ground := StaticBody3D.new()
	_shape(ground, WorldBoundaryShape3D.new())
	root.add_child(ground)
	_set_up_wrongly()
	await _change_things()
	await _try_a_style()
	seen["cut loads"] = load("res://cut.footwork") != null
	print(JSON.stringify(seen))
	quit()


func _shape(body: Node, shape: Shape3D) -> void:
	body.add_child(CollisionShape3D.new())
	body.get_child(-1).shape = shape


func _walker(scene := "knight") -> FootworkModifier3D:
	var body := Glider.new()
	_shape(body, CylinderShape3D.new())
	body.position = Vector3(3 * root.get_child_count(), 1, 0)
	body.add_child(load("res://%s.tscn" % scene).instantiate())
	root.add_child(body)
	return body.get_child(1).find_child("FootworkModifier3D")


func _body(modifier: Node) -> Node:
	return modifier.owner.get_parent()


func _set_up_wrongly() -> void:
	var mistakes := {
		"right": func(_node): pass,
		"no model": func(node): node.model = null,
		"no skeleton": func(node): node.reparent(node.owner),
		"other rig": func(node): node.model = load("res://platformer.footwork"),
		"style": func(node): node.style = "sneaky",
		"action": func(node): node.action = "Dance",
		"bone": func(node): node.bone_weights = {"tail": 0.0, "head": 0.0},
		"no shape": func(node): _body(node).get_child(0).free(),
		"beside": func(node): node.owner.reparent(root),
	}
	for case in mistakes:
		var modifier := _walker()
		mistakes[case].call(modifier)
		seen[case] = Array(modifier.get_warnings())


func _change_things() -> void:
	seen["freed by their own steps"] = 0
	for number in 6:
		var doomed := _walker()
		var other := _body(_walker())
		doomed.footstep.connect(_free.bind(_body(doomed), other), CONNECT_ONE_SHOT)
	var changes := {
		"a new model": func(node): node.model = node.model.duplicate(),
		"new data": func(node): node.model.data = node.model.data,
		"another body": func(node): node.owner.reparent(_body(_walker()), false),
		"a new bone": func(node): node.get_skeleton().add_bone("hat"),
		"a new size": func(node): node.owner.scale *= 1.5,
		"no size for a while": func(node): _for_a_while(node.owner, "scale", Vector3.ONE * 1e-5),
		"a rest": func(node): _for_a_while(node, "active", false),
		"a pause": func(node): _for_a_while(_body(node), "process_mode", Node.PROCESS_MODE_DISABLED),
		"a teleport": func(node): node.teleport(),
		"nonsense": func(node): node.set("stick_velocity", Vector3.INF); node.gait = -7; node.set("look_target", self); node.detail = 99,
	}
	var nodes := changes.keys().map(func(_change): return _walker())
	await create_timer(1).timeout
	for change in changes:
		changes[change].call(nodes[changes.keys().find(change)])
	await create_timer(0.5).timeout
	seen["steps after"] = {}
	for change in changes:
		seen["steps after"][change] = 0
		nodes[changes.keys().find(change)].footstep.connect(func(_foot, _at): seen["steps after"][change] += 1)
	await create_timer(2.5).timeout


func _free(_foot: int, _at: Vector3, own: Node, other: Node) -> void:
	own.queue_free()
	other.free()
	seen["freed by their own steps"] += 1


func _for_a_while(node: Node, property: String, value: Variant) -> void:
	var usual = node.get(property)
	node.set(property, value)
	await create_timer(0.3).timeout
	node.set(property, usual)


func _try_a_style() -> void:
	var pair := [_walker(), _walker()]
	var arms := [Vector3.ZERO, Vector3.ZERO]
	pair[1].style = pair[1].model.get_styles()[0]
	await create_timer(1.5).timeout
	for frame in 120:
		for one in 2:
			var skeleton: Skeleton3D = pair[one].get_skeleton()
			await pair[one].modification_processed
			arms[one] += skeleton.get_bone_global_pose(skeleton.find_bone("lowerarm.r")).basis.y / 120
	seen["style turns the arm by"] = arms[0].angle_to(arms[1])
