// node adapter.mjs THREE MODEL RIG: the three.js adapter on a scene and its clones, as the manual has it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ThreeCharacter } from "../../../footwork/engines/web/footwork-three.js";
import { load } from "../../../footwork/engines/web/footwork.js";

const [three, file, rig] = process.argv.slice(2);
const { Box3, Group, Vector3 } = await import(`${three}/build/three.module.js`);
const { GLTFLoader } = await import(`${three}/examples/jsm/loaders/GLTFLoader.js`);
const { clone } = await import(`${three}/examples/jsm/utils/SkeletonUtils.js`);
const wasm = readFileSync(new URL("../../../footwork/engines/web/footwork.wasm", import.meta.url));
const model = await load(readFileSync(file), wasm);
const gltf = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(rig)).buffer, "");

const scenes = [gltf.scene, clone(gltf.scene), gltf.scene.clone()],
  world = new Group().add(...scenes),
  crowd = model.characters(3);
const heroes = scenes.map((scene, who) => new ThreeCharacter(crowd, who, scene));
crowd.step([{ velocity: [0, 1.3] }, { velocity: [1.3, 0] }, { velocity: [-1.3, 0] }], 3);
heroes.forEach((hero) => hero.update());
world.updateMatrixWorld(true);
heroes.forEach((hero, who) => {
  const joints = crowd.world(who),
    root = new Vector3(...crowd.root(who).position);
  hero.bones.forEach((bone, joint) => {
    const miss = bone.getWorldPosition(new Vector3()).distanceTo(new Vector3().fromArray(joints, 7 * joint));
    assert(miss < 0.002, `${model.joints[joint]} is ${miss} m off`);
  });
  const skins = hero.scene.getObjectsByProperty("isSkinnedMesh", true);
  assert(root.length() > 2.5 && skins.length > 0);
  for (const skin of skins) {
    assert(new Box3().setFromObject(skin, true).distanceToPoint(root) < 0.3, `the skin of ${who} was left behind`);
    assert(!skin.frustumCulled);
  }
});
assert.throws(() => new ThreeCharacter(crowd, 0, new Group()), /not the model's rig/);
assert.throws(() => new ThreeCharacter(crowd, 0, gltf), /such as gltf.scene/);
