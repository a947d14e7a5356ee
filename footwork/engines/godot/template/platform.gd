extends AnimatableBody3D
## Goes to and fro by `travel`, with a wait at each end, and turns by `spin` radians a second.

@export var travel := Vector3.ZERO
@export var spin := 0.0
@export var period := 10.0

var time := 0.0

@onready var start := position


func _physics_process(delta: float) -> void:
	time += delta
	var share := smoothstep(0.2, 0.8, pingpong(2 * time / period, 1))
	transform = Transform3D(Basis(Vector3.UP, spin * time), start + travel * share)
