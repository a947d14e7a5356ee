extends "body.gd"
## Walks or runs to one place after another, rests between them, and looks at the player when near.

const PATIENCE := 25.0  # seconds, after which it gives a place up

var speed := 0.0
var rest := randf_range(0.2, 1.0)
var travelled := 0.0

@onready var agent: NavigationAgent3D = $Agent
@onready var footwork: FootworkModifier3D = $Character.find_child("FootworkModifier3D")
@onready var player: Node3D = $"../Player/Shape"


func _physics_process(delta: float) -> void:
	var wanted := Vector3.ZERO
	if rest > 0:
		rest -= delta
		if rest <= 0:
			agent.target_position = Vector3(randf_range(-12, 6), 1, randf_range(-10, 8))
			speed = run_speed if randf() < 0.25 else walk_speed
			travelled = 0
	elif agent.is_navigation_finished() or travelled > PATIENCE:
		rest = randf_range(1, 3)
	else:
		travelled += delta
		wanted = (agent.get_next_path_position() - global_position).slide(Vector3.UP).normalized() * speed
	move(wanted, false, delta)
	footwork.look_target = player if position.distance_to(player.global_position) < 5 else null
