extends Node3D


func _ready() -> void:
	$Ground.bake_navigation_mesh(false)
