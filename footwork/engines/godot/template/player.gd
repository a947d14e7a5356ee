extends "body.gd"

var chosen := 0  # of the model's actions

@onready var arm: SpringArm3D = $Arm
@onready var start := position
@onready var footwork: FootworkModifier3D = $Character.find_child("FootworkModifier3D")


func _ready() -> void:
	arm.add_excluded_object(get_rid())
	arm.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	arm.rotation.x = -0.35


func _physics_process(delta: float) -> void:
	var keys := Vector2(_axis(KEY_A, KEY_D), _axis(KEY_W, KEY_S)).normalized()
	var push := keys * (run_speed if Input.is_physical_key_pressed(KEY_SHIFT) else walk_speed)
	push += _stick(JOY_AXIS_LEFT_X, JOY_AXIS_LEFT_Y) * run_speed
	var crouching := _held(KEY_C, JOY_BUTTON_B)
	push = push.limit_length(walk_speed if crouching else run_speed)
	var wanted := Vector3(push.x, 0, push.y).rotated(Vector3.UP, arm.rotation.y)
	if footwork.is_action_whole_body():
		move(footwork.get_action_velocity(), false, delta, false)
	else:
		move(wanted, _held(KEY_SPACE, JOY_BUTTON_A), delta)
	if position.y < -20:
		position = start
		velocity = Vector3.ZERO
		reset_physics_interpolation()

	# Both are optional.
	footwork.stick_velocity = wanted
	footwork.gait = FootworkModifier3D.GAIT_CROUCH if crouching else FootworkModifier3D.GAIT_BY_SPEED


func _process(delta: float) -> void:
	_look(_stick(JOY_AXIS_RIGHT_X, JOY_AXIS_RIGHT_Y) * 3 * delta)
	arm.position = get_global_transform_interpolated() * $Shape.position


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask:
		_look(event.relative * 0.005)
	var actions := footwork.model.get_actions()
	if event is InputEventKey and event.pressed and not event.echo and actions:
		chosen = posmod(chosen + {KEY_LEFT: -1, KEY_RIGHT: 1}.get(event.physical_keycode, 0), actions.size())
		$Action.text = "E plays %s; Left and Right choose another." % actions[chosen]
		if event.physical_keycode == KEY_E:
			footwork.play_action(actions[chosen])


func _look(turn: Vector2) -> void:
	arm.rotation = Vector3(clampf(arm.rotation.x - turn.y, -1.4, 0.3), arm.rotation.y - turn.x, 0)


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


func _stick(x: JoyAxis, y: JoyAxis) -> Vector2:
	return Vector2(Input.get_joy_axis(0, x), Input.get_joy_axis(0, y)).move_toward(Vector2.ZERO, 0.15) / 0.85


func _held(key: Key, button: JoyButton) -> bool:
	return Input.is_physical_key_pressed(key) or Input.is_joy_button_pressed(0, button)
