// The page that `footwork export -o hero.html` writes: one character on uneven ground.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { load } from "footwork";
import { ThreeCharacter } from "footwork-three";
import { Input } from "page-input";
import { offerCrouch, propPicker, stylePicker } from "page-menus";

const SKY = 0xbcd3e6,
  CELLS = 241,
  CELL = 0.25,
  MARGIN = 2; // the last two are in the character's sizes
const LONGEST_FRAME = 0.25; // seconds; a tab that was hidden does not catch up

const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

// Level in the middle, and rolling further out. `size` is 1 for a person.
function heightAt(x, z, size) {
  [x, z] = [x / size, z / size];
  const hills =
    0.55 * Math.sin(0.33 * x + 1) * Math.cos(0.27 * z) +
    0.22 * Math.sin(0.71 * z + 0.4 * x) +
    0.05 * Math.sin(1.9 * x - 1.3 * z);
  return size * hills * THREE.MathUtils.smoothstep(Math.hypot(x, z), 1, 7);
}

function terrain(size) {
  const side = (CELLS - 1) * CELL * size,
    geometry = new THREE.PlaneGeometry(side, side, CELLS - 1, CELLS - 1).rotateX(-Math.PI / 2);
  const points = geometry.attributes.position,
    heights = new Float32Array(points.count);
  for (let index = 0; index < points.count; index++)
    points.setY(index, (heights[index] = heightAt(points.getX(index), points.getZ(index), size)));
  geometry.computeVertexNormals();
  const [light, dark] = [
    [143, 168, 116, 255],
    [128, 154, 104, 255],
  ];
  const map = new THREE.DataTexture(new Uint8Array([...light, ...dark, ...dark, ...light]), 2, 2);
  Object.assign(map, {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    colorSpace: THREE.SRGBColorSpace,
    needsUpdate: true,
  });
  map.repeat.setScalar(side / size / 2);
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ map }));
  mesh.receiveShadow = true;
  return { mesh, heights, reach: side / 2 - MARGIN * size };
}

function lights(scene, size) {
  const sun = new THREE.DirectionalLight(0xfff4e0, 2.2),
    reach = 3 * size;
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

export async function play({ wasm, model: content, glb, crouches, walk, run }) {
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
    ground = terrain(size);
  const characters = model.characters(1, model.heightField(ground.heights, CELLS, CELL * size));
  const hero = new ThreeCharacter(characters, 0, gltf.scene);

  const scene = new THREE.Scene(),
    renderer = new THREE.WebGLRenderer({ antialias: true });
  const camera = new THREE.PerspectiveCamera(45, 1, 0.05 * size, 100 * size),
    sun = lights(scene, size);
  Object.assign(scene, { background: new THREE.Color(SKY), fog: new THREE.Fog(SKY, 8 * size, 30 * size) });
  scene.add(ground.mesh, gltf.scene);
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
  offerCrouch(crouches);
  const input = new Input(renderer.domElement);
  input.yaw = Math.PI - 0.5; // from the front, a little to one side

  let facing = null;
  function advance(seconds) {
    const { velocity, pressed } = input.read(seconds, walk, run);
    facing = pressed.has("facing") ? (facing ?? characters.root().heading) : null;
    characters.step({ velocity, facing, gait: ["jump", "crouch"].find((gait) => pressed.has(gait)) }, seconds);
    const {
        position: [x, , z],
        heading,
      } = characters.root(),
      kept = [x, z].map((each) => THREE.MathUtils.clamp(each, -ground.reach, ground.reach));
    if (kept[0] !== x || kept[1] !== z) characters.setRoot(0, ...kept, heading);
    hero.update();
    const target = gltf.scene.position.clone().setY(gltf.scene.position.y + 0.55 * extent.y),
      away = (4.3 * size * input.zoom) / Math.min(Math.sqrt(camera.aspect), 1);
    camera.position.setFromSphericalCoords(away, Math.PI / 2 - input.pitch, input.yaw + Math.PI).add(target);
    camera.position.y = Math.max(camera.position.y, heightAt(camera.position.x, camera.position.z, size) + 0.4 * size);
    camera.lookAt(target);
    sun.target.position.copy(target);
    sun.position.copy(target).addScaledVector(new THREE.Vector3(4, 8, 5), size);
  }
  const draw = () => renderer.render(scene, camera);

  let before = performance.now();
  renderer.setAnimationLoop(() => {
    const now = performance.now();
    advance(Math.min((now - before) / 1000, LONGEST_FRAME));
    draw();
    before = now;
  });
  return { characters, hero, input, renderer, camera, advance, draw };
}
