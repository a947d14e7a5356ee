"""glTF and FBX files made, and GLB played back, with json, struct and scipy: none of it is the code under test."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

KINDS = {"<f4": 5126, "<i2": 5122, "<u2": 5123, "|u1": 5121, "<u4": 5125}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TICKS = 46186158000  # FBX's, in a second


def matrix(translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1), **_):
    linear = Rotation.from_quat(rotation).as_matrix() * np.asarray(scale)[..., None, :]
    made = np.tile(np.eye(4), (*np.broadcast_shapes(linear.shape[:-2], np.shape(translation)[:-1]), 1, 1))
    made[..., :3, :3], made[..., :3, 3] = linear, translation
    return made


def parts(transform):
    scale = np.linalg.norm(transform[:3, :3], axis=0)
    turn = Rotation.from_matrix(transform[:3, :3] / scale).as_quat()
    return {"translation": transform[:3, 3].tolist(), "rotation": turn.tolist(), "scale": scale.tolist()}


def red_png():
    Image.new("RGB", (2, 2), "red").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Gltf:
    def __init__(self, nodes):
        self.json = {"asset": {"version": "2.0"}, "nodes": nodes, "accessors": [], "bufferViews": [], "animations": []}
        self.data, self.more_buffers = b"", []

    def view(self, data, **more):
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **more})
        self.data += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def array(self, values, kind="<f4", storage="plain"):
        values = np.reshape(values, (len(values), -1))
        accessor = {"count": len(values), "type": SHAPES[values.shape[1]]}
        if storage == "normalised" and values.shape[1] == 4:
            values, kind, accessor["normalized"] = np.rint(values * 32767), "<i2", True
        values = values.astype(kind)
        accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        if storage == "strided":
            wide = np.pad(values, [(0, 0), (1, 2)], constant_values=7)
            accessor |= {"bufferView": self.view(wide.tobytes(), byteStride=wide[0].nbytes), "byteOffset": 4}
        elif storage == "sparse":
            rows = np.flatnonzero(values.any(axis=1)).astype("<u2")
            accessor["sparse"] = {"count": len(rows), "values": {"bufferView": self.view(values[rows].tobytes())}}
            accessor["sparse"]["indices"] = {"bufferView": self.view(rows.tobytes()), "componentType": 5123}
        else:
            accessor["bufferView"] = self.view(values.tobytes())
        self.json["accessors"].append(accessor | {"componentType": KINDS[values.dtype.str]})
        return len(self.json["accessors"]) - 1

    def animate(self, name, times, curves, interpolation="LINEAR", storage="plain"):
        """`curves` are values by (node, part)."""
        keys = self.array(times, storage=storage)
        outputs = [self.array(values, storage=storage) for values in curves.values()]
        samplers = [{"input": keys, "output": output, "interpolation": interpolation} for output in outputs]
        channels = [{"sampler": n, "target": {"node": node, "path": part}} for n, (node, part) in enumerate(curves)]
        self.json["animations"].append({"name": name, "samplers": samplers, "channels": channels})

    def save(self, path, linked=False):
        buffer = {"byteLength": len(self.data)}
        if linked:
            path.with_name("the data.bin").write_bytes(self.data)
            buffer["uri"] = "the%20data.bin"
        elif path.suffix == ".gltf":
            buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        raw = json.dumps(self.json | {"buffers": [buffer, *self.more_buffers]}).encode()
        if path.suffix in (".glb", ".vrm", ".vrma"):
            raw += b" " * (-len(raw) % 4)
            raw = struct.pack("<I4s", len(raw), b"JSON") + raw + struct.pack("<I4s", len(self.data), b"BIN") + self.data
            raw = struct.pack("<4sII", b"glTF", 2, 12 + len(raw)) + raw
        path.write_bytes(raw)
        return path


def character(clip, posed=False, frames=0):
    """A clip in cm with Y up, as a modelling tool exports it: Z up in a scaled armature, each joint with axes of its
    own, and a red triangle at each joint. `posed` leaves the nodes in a frame of the clip, and not in the bind pose.
    """
    names, parents, rest = clip.skeleton.names, clip.skeleton.parents, clip.skeleton.rest.positions.astype(float)
    rest -= [0, rest[:, 1].min() - 2, 0]
    armature, count = matrix(rotation=Rotation.from_rotvec([-np.pi / 2, 0, 0]).as_quat(), scale=[0.01] * 3), len(names)
    axes, metres = Rotation.random(count, 1), matrix(scale=[0.01] * 3)

    def worlds(places, turns):
        return np.array([metres @ matrix(place, turn) for place, turn in zip(places, turns.as_quat(), strict=True)])

    def local(world):
        return [
            parts(np.linalg.inv(world[above] if above >= 0 else armature) @ world[j]) for j, above in enumerate(parents)
        ]

    def at(frame):
        return local(worlds(clip.poses.positions[frame], Rotation.from_quat(clip.poses.rotations[frame]) * axes))

    bind = worlds(rest, axes)
    nodes = [{"name": name, **own} for name, own in zip(names, at(9) if posed else local(bind), strict=True)]
    for joint, parent in list(enumerate(parents))[1:]:
        nodes[parent].setdefault("children", []).append(joint)
    file = Gltf([*nodes, {"name": "Body", "mesh": 0, "skin": 0}, {"children": [0, count], **parts(armature)}])
    to_mesh = np.linalg.inv(armature) @ metres
    points = (rest[:, None] + np.eye(3)).reshape(-1, 3) @ to_mesh[:3, :3].T
    attributes = {
        "POSITION": file.array(points),
        "TEXCOORD_0": file.array(np.full((len(points), 2), 0.3)),
        "JOINTS_0": file.array(np.outer(np.repeat(range(count), 3), [1, 0, 0, 0]), "<u2"),
        "WEIGHTS_0": file.array(np.tile([1, 0, 0, 0], (len(points), 1))),
    }
    binds = file.array((np.linalg.inv(bind) @ armature).swapaxes(1, 2))
    file.json |= {
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": binds}],
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "materials": [{"name": "suit", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "data:image/png;base64," + base64.b64encode(red_png()).decode()}],
    }
    if keys := [at(frame) for frame in range(frames)]:
        moving = [(joint, part) for joint in range(count) for part in ("translation", "rotation")]
        curves = {(joint, part): [key[joint][part] for key in keys] for joint, part in moving}
        file.animate("walk", np.arange(frames) / clip.fps, curves)
    return file


class Played:
    """A GLB whose accessors are plain, and whose channels have a key in every frame or only one.

    It plays the animation of that `name`, or else the only one.
    """

    def __init__(self, path, name=None):
        raw = path.read_bytes()
        size = struct.unpack_from("<I", raw, 12)[0]
        assert struct.unpack_from("<4sII", raw) == (b"glTF", 2, len(raw)) and size % 4 == 0
        self.json, self.data = json.loads(raw[20 : 20 + size]), raw[28 + size :]
        self.nodes = self.json["nodes"]
        (self.animation,) = (each for each in self.json["animations"] if name in (None, each.get("name")))
        self.named = {node.get("name"): index for index, node in enumerate(self.nodes)}

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.data[view["byteOffset"] :][: view["byteLength"]]

    def array(self, index):
        accessor = self.json["accessors"][index]
        kind = next(kind for kind, code in KINDS.items() if code == accessor["componentType"])
        return np.frombuffer(self.view(accessor["bufferView"]), kind).reshape(accessor["count"], -1)

    def worlds(self, frame):
        """By node, of those in the scene. `frame` may be an array of them."""
        nodes, found = [dict(node) for node in self.nodes], {}
        for channel in self.animation["channels"]:
            values = self.array(self.animation["samplers"][channel["sampler"]]["output"])
            nodes[channel["target"]["node"]][channel["target"]["path"]] = values[
                np.multiply(frame, len(values) > 1)
            ].astype(float)
        waiting = [(node, np.eye(4)) for node in self.json["scenes"][0]["nodes"]]
        while waiting:
            node, above = waiting.pop()
            assert node not in found
            found[node] = above @ matrix(**nodes[node])
            waiting += [(child, found[node]) for child in nodes[node].get("children", [])]
        return found

    def throughout(self, names):
        """(frames, names, 4, 4)."""
        frames = np.arange(max(len(self.array(sampler["input"])) for sampler in self.animation["samplers"]))
        worlds = self.worlds(frames)
        return np.stack([np.broadcast_to(worlds[self.named[name]], (len(frames), 4, 4)) for name in names], axis=1)

    def places(self, frame, names):
        worlds = self.worlds(frame)
        return np.array([worlds[self.named[name]][:3, 3] for name in names])

    def skinned(self, frame):
        """The points of each skinned mesh."""
        worlds, meshes = self.worlds(frame), []
        for node in (self.nodes[index] for index in sorted(worlds) if "skin" in self.nodes[index]):
            skin, (primitive,) = self.json["skins"][node["skin"]], self.json["meshes"][node["mesh"]]["primitives"]
            binds = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
            moves = np.array([worlds[joint] for joint in skin["joints"]]) @ binds
            points, joints, weights = (
                self.array(primitive["attributes"][n]) for n in ("POSITION", "JOINTS_0", "WEIGHTS_0")
            )
            meshes.append(
                np.einsum("vi,viab,vb->va", weights, moves[joints], np.c_[points, np.ones(len(points))])[:, :3]
            )
        return meshes


def fbx(
    names,
    parents,
    offsets,
    takes=(),
    fps=30,
    pre_rotations=None,
    up=1,
    centimetres=1.0,
    keyed=None,
    skinned=True,
    texture=None,
    bound_at=None,
    crouch=0,
):
    """ASCII FBX 7.4, with a green square skinned to each joint. `takes` are (name, root positions, XYZ degrees).

    Their keys are at the frames `keyed`, or else at each frame. A `texture` is (its file's name, its properties), and
    covers each square; it gives the opacity too. `bound_at` is the matrix of the mesh's node when it was bound; that
    node now stands at the origin. With a `crouch`, each joint's node stands that much lower than it was bound.
    """
    objects, links, ids = [], [], iter(range(10_000, 10**6))

    def add(kind, name, subtype, body, *parents):
        number, label = next(ids), {"AnimationStack": "AnimStack"}.get(kind, kind)
        objects.append(f'{kind}: {number}, "{label}::{name}", "{subtype}" {{\n{body}\n}}')
        links.extend(
            f'C: "OP",{number},{p[0]},"{p[1]}"' if isinstance(p, tuple) else f'C: "OO",{number},{p}' for p in parents
        )
        return number

    def listed(name, values):
        values = np.ravel(values).tolist()
        return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"

    def properties(**values):
        rows = (f'P: "{n.replace("_", " ")}", "", "", "A",{",".join(map(str, np.ravel(v)))}' for n, v in values.items())
        return "Properties70: {\n" + "\n".join(rows) + "\n}"

    bones, binds, before = [], [], np.zeros((len(names), 3)) if pre_rotations is None else pre_rotations
    for name, parent, offset, pre in zip(names, parents, offsets, before, strict=True):
        own = properties(Lcl_Translation=np.subtract(offset, [0, crouch, 0]), PreRotation=pre, RotationActive=1)
        bones.append(add("Model", name, "LimbNode", own, bones[parent] if parent >= 0 else 0))
        add("NodeAttribute", name, "LimbNode", 'TypeFlags: "Skeleton"', bones[-1])
        turn = Rotation.from_euler("xyz", pre, degrees=True).as_quat()
        binds.append((binds[parent] if parent >= 0 else np.eye(4)) @ matrix(offset, turn))
    if skinned:
        corners = np.array(binds)[:, None, :3, 3] + np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]) / centimetres
        bound_at = np.eye(4) if bound_at is None else bound_at
        corners = (corners - bound_at[:3, 3]) @ np.linalg.inv(bound_at[:3, :3]).T
        faces = np.arange(4 * len(names)).reshape(-1, 4) * [1, 1, 1, -1] - [0, 0, 0, 1]
        body = add("Model", "Body", "Mesh", "Version: 232", 0)
        suit = add("Material", "suit", "", 'ShadingModel: "phong"\n' + properties(DiffuseColor=[0.0, 1.0, 0.0]), body)
        shape = listed("Vertices", corners) + listed("PolygonVertexIndex", faces)
        if texture:
            named = f'RelativeFilename: "{texture[0]}"\n{properties(**texture[1])}'
            add("Texture", "paint", "", named, (suit, "DiffuseColor"), (suit, "TransparentColor"))
            uvs = listed("UV", np.tile([0, 0, 1, 0, 1, 1, 0, 1], len(names)))
            mapping = 'MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"'
            shape += f"LayerElementUV: 0 {{\n{mapping}\n{uvs}}}\n"
        mesh = add("Geometry", "Body", "Mesh", shape, body)
        skin = add("Deformer", "", "Skin", "Version: 101", mesh)
        for joint, bind in enumerate(binds):
            weights = listed("Indexes", 4 * joint + np.arange(4)) + listed("Weights", np.ones(4))
            frames = listed("Transform", (np.linalg.inv(bind) @ bound_at).T) + listed("TransformLink", bind.T)
            links.append(f'C: "OO",{bones[joint]},{add("Deformer", "", "Cluster", weights + frames, skin)}')
    for name, places, angles in takes:
        ticks = (np.array(range(len(places)) if keyed is None else keyed) * TICKS // fps).astype(int)
        stack = add("AnimationStack", name, "", properties(LocalStart=0, LocalStop=ticks[-1]))
        layer = add("AnimationLayer", "base", "", "", stack)
        turning = [(bone, "Lcl Rotation", angles[:, joint]) for joint, bone in enumerate(bones)]
        for bone, part, values in [(bones[0], "Lcl Translation", places), *turning]:
            node = add("AnimationCurveNode", part[4], "", "", layer, (bone, part))
            flags = (
                listed("KeyAttrFlags", 4) + listed("KeyAttrDataFloat", [0] * 4) + listed("KeyAttrRefCount", len(ticks))
            )
            for axis, series in zip("XYZ", values.T, strict=True):
                keys = listed("KeyTime", ticks) + listed("KeyValueFloat", series)
                add("AnimationCurve", "", "", keys + flags, (node, f"d|{axis}"))
    axes = {"UpAxis": up, "UpAxisSign": 1, "FrontAxis": 3 - up, "FrontAxisSign": 3 - 2 * up, "CoordAxis": 0}
    settings = properties(**axes, CoordAxisSign=1, UnitScaleFactor=centimetres, TimeMode=6)  # 30 frames a second
    sections = {"FBXHeaderExtension": ["FBXVersion: 7400"], "GlobalSettings": [settings]}
    sections |= {"Objects": objects, "Connections": links}
    return "; FBX 7.4.0 project file\n" + "".join(
        f"{n}: {{\n" + "\n".join(rows) + "\n}\n" for n, rows in sections.items()
    )
