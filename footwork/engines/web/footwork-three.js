// Shows one of Footwork's characters on a rig that three.js has loaded.

export class ThreeCharacter {
  #local;

  constructor(characters, who, scene, bones = named(scene, characters.model.joints)) {
    Object.assign(this, { characters, who, scene, bones });
    this.#local = new Float32Array(7 * bones.length);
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

// GLTFLoader changes some names, and keeps the file's own in `userData`.
function named(scene, joints) {
  const found = new Map();
  scene.traverse((node) => {
    const name = node.userData.name ?? node.name;
    if (node.isBone || !found.has(name)) found.set(name, node);
  });
  const missing = joints.filter((name) => !found.has(name));
  if (missing.length) throw new Error(`the scene is not the model's rig: it lacks ${missing.join(", ")}`);
  return joints.map((name) => found.get(name));
}
