"""A small level for a new project: one lane for each kind of ground, a player, and some walkers."""

import math
from pathlib import Path

from .scenes import Scene, quoted, vector

SCRIPTS = Path(__file__).with_name("template")
SHORTEST, TALLEST = 1.0, 2.4  # metres. A character outside these is scaled to fit the level
RADIUS = 0.4  # of a capsule
RISE, TREAD, STEPS = 0.15, 0.4, 8
DECK = RISE * STEPS
WALKERS = [(-9, 5), (-4, 8), (4, 8), (9, 5)]
COLOURS = {"grass": "0.42, 0.56, 0.36", "stone": "0.66, 0.64, 0.6", "wood": "0.66, 0.48, 0.3", "steel": "0.3, 0.5, 0.7"}

Triple = tuple[float, float, float]


class _Blocks:
    def __init__(self, scene: Scene, parent: str) -> None:
        self._scene, self._parent = scene, parent
        self._materials = {
            name: scene.resource("StandardMaterial3D", albedo_color=f"Color({colour}, 1)")
            for name, colour in COLOURS.items()
        }

    def add(self, name: str, top: Triple, size: Triple, look: str, kind: str = "StaticBody3D", **more: object) -> None:
        """`top` is the middle of its upper face."""
        scene, sized, lowered = self._scene, vector(*size), vector(0, -size[1] / 2, 0)
        body = scene.node(self._parent, name, kind, position=vector(*top), **more)
        scene.node(body, "Shape", "CollisionShape3D", position=lowered, shape=scene.resource("BoxShape3D", size=sized))
        mesh = scene.resource("BoxMesh", size=sized, material=self._materials[look])
        scene.node(body, "Mesh", "MeshInstance3D", position=lowered, mesh=mesh)


def _add_ground(scene: Scene) -> None:
    navigation = scene.resource(
        "NavigationMesh", geometry_parsed_geometry_type=1, agent_height=2.5, agent_radius=0.75, agent_max_climb=0.25
    )
    region = scene.node(".", "Ground", "NavigationRegion3D", navigation_mesh=navigation)
    blocks = _Blocks(scene, region)
    blocks.add("Floor", (0, 0, 0), (40, 1, 40), "grass")
    for step in range(1, STEPS + 1):
        blocks.add(f"Step{step}", (-6, step * RISE, -2 - (step - 0.5) * TREAD), (3, step * RISE, TREAD), "stone")
    run = STEPS * TREAD
    slope = vector(math.atan2(DECK, run + 1), 0, 0)
    blocks.add("Ramp", (-10, DECK / 2, -1.5 - run / 2), (3, 1.5, math.hypot(DECK, run + 1)), "stone", rotation=slope)
    blocks.add("Ledge", (-8, DECK, -4 - run), (7, DECK, 4), "stone")
    blocks.add("Box", (-2, 0.5, -4), (2, 0.5, 2), "wood")
    blocks.add("Bridge", (3, 2.8, -6), (6, 0.2, 3), "wood")
    blocks.add("LeftPier", (0.25, 2.6, -6), (0.5, 2.6, 3), "stone")
    blocks.add("RightPier", (5.75, 2.6, -6), (0.5, 2.6, 3), "stone")
    moving, script = _Blocks(scene, "."), scene.file("Script", "level/platform.gd")
    for name, top, size, motion in (
        ("Lift", (7.5, 0.1, -6), (3, 0.1, 3), {"travel": vector(0, 2.7, 0)}),
        ("Turntable", (13, 0.1, -5), (4, 0.1, 4), {"spin": 0.6}),
        ("Ferry", (-15, 0.1, -2), (3, 0.1, 3), {"travel": vector(0, 0, -6)}),
    ):
        moving.add(name, top, size, "steel", "AnimatableBody3D", script=script, **motion)


def _add_light(scene: Scene) -> None:
    sky = {"background_mode": 1, "background_color": "Color(0.68, 0.8, 0.92, 1)"}
    ambient = {"ambient_light_source": 2, "ambient_light_color": "Color(1, 1, 1, 1)", "ambient_light_energy": 0.45}
    environment = scene.resource("Environment", **sky, **ambient)
    scene.node(".", "Sky", "WorldEnvironment", environment=environment)
    shadows = {"shadow_enabled": "true", "directional_shadow_max_distance": 40.0}
    scene.node(".", "Sun", "DirectionalLight3D", rotation=vector(-0.9, 0.6, 0), light_energy=0.4, **shadows)


def _level_scene(name: str, height: float, heading: float, speeds: dict[str, float]) -> str:
    scene, tall = Scene(), min(max(height, SHORTEST), TALLEST)
    scale = tall / height
    scene.node(None, "Level", "Node3D", script=scene.file("Script", "level/level.gd"))
    _add_light(scene)
    _add_ground(scene)
    character = scene.file("PackedScene", f"{name}.tscn")
    capsule = scene.resource("CapsuleShape3D", radius=RADIUS, height=tall)

    def add_body(called: str, script: str, x: float, z: float) -> str:
        own = {"script": script, "walk_speed": speeds["walk"] * scale, "run_speed": speeds["run"] * scale}
        climbing = {"floor_max_angle": 0.95, "floor_snap_length": 0.3, "floor_constant_speed": "true"}
        body = scene.node(".", called, "CharacterBody3D", position=vector(x, 0, z), **climbing, **own)
        scene.node(body, "Shape", "CollisionShape3D", position=vector(0, tall / 2, 0), shape=capsule)
        scene.node(body, "Character", character, rotation=vector(0, math.pi - heading, 0), scale=vector(*[scale] * 3))
        return body

    player = add_body("Player", scene.file("Script", "level/player.gd"), 0, 3)
    arm = scene.node(player, "Arm", "SpringArm3D", top_level="true", spring_length=3 * tall, margin=0.2)
    scene.node(arm, "Camera", "Camera3D", fov=55.0)
    scene.node(player, "Action", "Label", offset_left=12.0, offset_top=32.0)
    walking = scene.file("Script", "level/walker.gd")
    for number, (x, z) in enumerate(WALKERS, 1):
        scene.node(add_body(f"Walker{number}", walking, x, z), "Agent", "NavigationAgent3D", path_height_offset=0.5)
    keys = "W A S D or a stick moves, Shift runs, Space jumps, C crouches. Drag to look round."
    scene.node(".", "Keys", "Label", offset_left=12.0, offset_top=8.0, text=quoted(keys))
    return scene.text()


def level_files(name: str, height: float, heading: float, speeds: dict[str, float]) -> dict[str, bytes]:
    """For the character of `name`.tscn, which faces `heading` there. Its `speeds` are of a walk and a run."""
    files = {f"level/{script.name}": script.read_bytes() for script in SCRIPTS.glob("*.gd")}
    files["level/level.tscn"] = _level_scene(name, height, heading, speeds).encode()
    return files | {"project.godot": (SCRIPTS / "settings.cfg").read_bytes()}
