// The page that `footwork export -o hero.html` writes: a small game, whose character follows its capsule.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { load } from "footwork";
import { ThreeCharacter } from "footwork-three";
import { Capsule } from "page-capsule";
import { Input } from "page-input";
import { Level } from "page-level";
import { actionButtons, offerCrouch, propPicker, stylePicker } from "page-menus";

const SKY = 0xbcd3e6;
const CAMERA_RATE = 8; // a second, at which its height catches up
const LONGEST_FRAME = 0.25; // seconds; a tab that was hidden does not catch up

const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

function lights(scene, size) {
  const sun = new THREE.DirectionalLight(0xfff4e0, 2.2),
    reach = 4 * size;
  Object.assign(sun.shadow.camera, {
    left: -reach,
    right: reach,
    top: reach,
    bottom: -reach,
    near: 0.1 * size,
    far: 30 * size,
  });
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.normalBias = 0.02 * size;
  sun.castShadow = true;
  scene.add(sun, sun.target, new THREE.HemisphereLight(0xffffff, 0x6f7a5c, 1.6));
  return sun;
}

export async function play({ wasm, model: content, glb, crouches, leg, walk, run }) {
  const [model, gltf] = await Promise.all([
    load(decoded(content), decoded(wasm)),
    new GLTFLoader().parseAsync(decoded(glb).buffer, ""),
  ]);
  gltf.scene.traverse((node) => {
    node.castShadow = true;
    // With no environment to mirror, bare metal would be black.
    for (const material of [node.material ?? []].flat()) material.metalness = Math.min(material.metalness ?? 0, 0.4);
  });
  gltf.scene.updateMatrixWorld(true);
  const extent = new THREE.Box3().setFromObject(gltf.scene, true).getSize(new THREE.Vector3());
  const size = Math.max(extent.y, 0.7 * extent.z) / 1.7,
    level = new Level(size, leg);
  const characters = model.characters(1, model.probes(level.probe.bind(level)));
  const capsule = new Capsule(level, characters.status().feet[2]?.[2] ?? 0);
  const hero = new ThreeCharacter(characters, 0, gltf.scene);

  const scene = new THREE.Scene(),
    renderer = new THREE.WebGLRenderer({ antialias: true });
  const camera = new THREE.PerspectiveCamera(45, 1, 0.05 * size, 100 * size),
    sun = lights(scene, size);
  Object.assign(scene, { background: new THREE.Color(SKY), fog: new THREE.Fog(SKY, 8 * size, 30 * size) });
  scene.add(level.scene, gltf.scene);
  renderer.shadowMap.enabled = true;
  document.body.prepend(renderer.domElement);
  const resize = () => {
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener("resize", resize);
  resize();
  stylePicker(characters);
  propPicker(gltf, hero.bones);
  actionButtons(model.actions);
  offerCrouch(crouches);
  const input = new Input(renderer.domElement);
  input.yaw = Math.PI - 0.5; // from the front, a little to one side

  const target = new THREE.Vector3(0, 0.55 * extent.y, 0);
  function advance(seconds) {
    const { velocity, pressed } = input.read(seconds, walk, run),
      playing = characters.actionStatus(),
      turns = !pressed.has("facing") && !playing.wholeBody;
    if (pressed.has("jump") && !playing.wholeBody) capsule.jump();
    capsule.move(playing.wholeBody ? playing.velocity : velocity, turns, seconds);
    const command = {
      velocity,
      facing: turns ? null : capsule.heading,
      gait: crouches && pressed.has("crouch") ? "crouch" : null,
      action: model.actions[[...pressed].findLast((control) => control in model.actions)],
      lookAt: pressed.has("look") ? camera.position.toArray() : null,
    };
    characters.step(command, seconds, capsule.body);
    hero.update();

    const { x, y, z } = capsule.position,
      away = (4.3 * size * input.zoom) / Math.min(Math.sqrt(camera.aspect), 1),
      eye = camera.position;
    level.showAround(x, z);
    target.set(x, THREE.MathUtils.damp(target.y, y + 0.55 * extent.y, CAMERA_RATE, seconds), z);
    eye.setFromSphericalCoords(away, Math.PI / 2 - input.pitch, input.yaw + Math.PI).add(target);
    eye.y = Math.max(eye.y, level.under(eye.x, Infinity, eye.z).height + 0.3 * size);
    camera.lookAt(target);
    sun.target.position.copy(target);
    sun.position.copy(target).addScaledVector(new THREE.Vector3(4, 8, 5), size);
  }

  let before = performance.now();
  renderer.setAnimationLoop(() => {
    const now = performance.now();
    advance(THREE.MathUtils.clamp((now - before) / 1000, 0, LONGEST_FRAME));
    renderer.render(scene, camera);
    before = now;
  });
  return { characters, hero, capsule, input, renderer, camera, advance };
}
