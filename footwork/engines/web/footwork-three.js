// Shows one of Footwork's characters on a rig that three.js has loaded.

export class ThreeCharacter {
  #local;

  constructor(characters, who, scene, bones) {
    const model = characters.model;
    if (!scene?.isObject3D) throw new TypeError("the scene must be an Object3D, such as gltf.scene");
    bones ??= rigsIn(scene, model).next().value;
    if (!bones) throw new Error(`the scene is not the model's rig: ${fault(scene, model)}`);
    if (bones.length !== model.joints.length) throw new RangeError(`needs ${model.joints.length} bones, one a joint`);
    Object.assign(this, { characters, who, scene, bones });
    this.#local = new Float32Array(7 * bones.length);
    scene.traverse((node) => {
      if (!node.isSkinnedMesh) return;
      node.frustumCulled = false; // its bounding sphere is that of one pose
      rebind(node, bones, model);
    });
  }

  update() {
    const root = this.characters.root(this.who),
      local = this.characters.local(this.who, this.#local);
    this.scene.position.fromArray(root.position);
    this.scene.rotation.set(0, root.heading, 0);
    this.bones.forEach((bone, joint) => {
      bone.position.fromArray(local, 7 * joint);
      bone.quaternion.fromArray(local, 7 * joint + 3);
    });
    return root;
  }
}

// GLTFLoader changes some names and makes others up, and keeps the file's own in `userData`.
function isNamedAs(node, model, joint) {
  const wanted = model.nodeNames[joint];
  return wanted ? node.userData.name === wanted || node.name === wanted : !node.userData.name;
}

// Whether the joint and all below it are at `node`, in which case they are put in `bones`. Siblings of one name keep
// the file's order, and a joint with no children is rather a bone than a prop.
function match(node, model, joint, bones) {
  if (!isNamedAs(node, model, joint)) return false;
  bones[joint] = node;
  const free = new Set(node.children),
    isProp = (each) => !each.isBone && each.type !== "Object3D";
  return model.parents.every((parent, child) => {
    if (parent !== joint) return true;
    const order = model.parents.includes(child) ? [...free] : [...free].sort((a, b) => isProp(a) - isProp(b));
    return free.delete(order.find((each) => match(each, model, child, bones)));
  });
}

// The bones of each copy of the rig at or under `node`.
function* rigsIn(node, model) {
  const bones = [];
  if (match(node, model, 0, bones)) yield bones;
  else for (const child of node.children) yield* rigsIn(child, model);
}

function fault(scene, model) {
  const nodes = [];
  scene.traverse((node) => nodes.push(node));
  const missing = model.joints.filter((_, joint) => !nodes.some((node) => isNamedAs(node, model, joint)));
  return missing.length ? `it lacks ${missing.join(", ")}` : "its bones have other parents";
}

// After a plain `scene.clone()`, a mesh still follows the bones of the original.
function rebind(mesh, bones, model) {
  const skeleton = mesh.skeleton;
  if (skeleton.bones.some((bone) => bones.includes(bone))) return;
  const originals = [];
  let top = skeleton.bones[0];
  while (top && !match(top, model, 0, originals)) top = top.parent;
  if (!top) return;
  mesh.skeleton = skeleton.clone();
  mesh.skeleton.bones = skeleton.bones.map((bone) => bones[originals.indexOf(bone)] ?? bone);
}
