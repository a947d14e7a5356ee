extends SceneTree
## Plays the project's own level with keys, and prints what each of its characters did.


func _initialize() -> void:
	seed(1)
	var level: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(level)
	var seen := {}
	for body in level.find_children("", "CharacterBody3D", false):
		var own := {start = body.position, steps = 0, landings = 0}
		var modifier: FootworkModifier3D = body.get_node("Character").find_child("FootworkModifier3D")
		modifier.footstep.connect(func(_foot, _at): own.steps += 1)
		modifier.landed.connect(func(_speed): own.landings += 1)
		seen[body.name] = own
	await _hold(KEY_S, 4)
	await _hold(KEY_SPACE, 0.1)
	await create_timer(2).timeout
	for name in seen:
		seen[name].metres = level.get_node(String(name)).position.distance_to(seen[name].start)
	print(JSON.stringify(seen))
	quit()


func _hold(key: Key, seconds: float) -> void:
	for pressed in [true, false]:
		var event := InputEventKey.new()
		event.physical_keycode = key
		event.pressed = pressed
		Input.parse_input_event(event)
		await create_timer(seconds if pressed else 0.0).timeout
