extends CharacterBody3D
## An ordinary game body. It knows nothing of the character under it, which follows by itself.

@export var walk_speed := 1.4
@export var run_speed := 4.0
@export var acceleration := 20.0
@export var turn_rate := 10.0
@export var jump_speed := 6.0
@export var gravity := 18.0


func move(wanted: Vector3, jump: bool, delta: float, turns := true) -> void:
	var level := Vector3(velocity.x, 0, velocity.z).move_toward(wanted, acceleration * delta)
	velocity = Vector3(level.x, velocity.y - gravity * delta, level.z)
	if jump and is_on_floor():
		velocity.y = jump_speed
	if wanted and turns:
		rotation.y = rotate_toward(rotation.y, atan2(-wanted.x, -wanted.z), turn_rate * delta)
	move_and_slide()
