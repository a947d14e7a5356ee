// The page's level: boxes and stairs on a level yard, among hills. It repeats, so it has no edge.
import * as THREE from "three";

// Lengths here are in the character's sizes, which is 1 for a person.
const PERIOD = 44,
  CELLS = 132,
  YARD = [8.7, 14]; // the distances between which the hills begin
const STAIR_RISE = 0.2; // leg lengths

// Each from x to x, from z to z, and its top.
const boxes = (rise) => [
  ...Array.from({ length: 7 }, (_, step) => [3 + 0.35 * step, 3.35 + 0.35 * step, -5, -3, rise * (step + 1)]),
  [5.45, 7, -5, -3, 7 * rise],
  [5, 7, -2.3, -0.3, 7 * rise + 0.4],
  [-3.6, -2, -3.8, -2.2, 0.5],
  [-6, -4.2, -4.4, -2.6, 1],
  [-6.6, -4.8, -1.9, -0.1, 1.5],
];

function hills(x, z) {
  const [u, v] = [x, z].map((each) => (2 * Math.PI * each) / PERIOD);
  const height = 0.6 * Math.sin(2 * u + 1) * Math.cos(2 * v) + 0.25 * Math.sin(5 * v + 3 * u);
  return height * THREE.MathUtils.smoothstep(Math.hypot(x, z), ...YARD);
}

function terrain() {
  const geometry = new THREE.PlaneGeometry(PERIOD, PERIOD, CELLS, CELLS).rotateX(-Math.PI / 2),
    { position, normal } = geometry.attributes;
  for (let index = 0; index < position.count; index++) {
    const [x, z] = [position.getX(index), position.getZ(index)];
    position.setY(index, hills(x, z));
    normal.setXYZ(index, ...normalOfHills(x, z));
  }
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
  map.repeat.setScalar(PERIOD / 2);
  return new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ map }));
}

function normalOfHills(x, z) {
  const step = 0.01,
    slope = new THREE.Vector3(hills(x, z) - hills(x + step, z), step, hills(x, z) - hills(x, z + step));
  return slope.normalize().toArray();
}

// Its methods take and give metres.
export class Level {
  scene = new THREE.Group();
  #boxes;

  constructor(size, leg) {
    this.size = size;
    this.#boxes = boxes(Math.min((STAIR_RISE * leg) / size, 0.17));
    const tile = new THREE.Group().add(terrain()),
      wood = new THREE.MeshLambertMaterial({ color: 0xc9a36b });
    for (const [x0, x1, z0, z1, top] of this.#boxes) {
      const geometry = new THREE.BoxGeometry(x1 - x0, top, z1 - z0).translate((x0 + x1) / 2, top / 2, (z0 + z1) / 2);
      tile.add(Object.assign(new THREE.Mesh(geometry, wood), { castShadow: true }));
    }
    for (const mesh of tile.children) mesh.receiveShadow = true;
    for (const x of [-PERIOD, 0, PERIOD])
      for (const z of [-PERIOD, 0, PERIOD]) this.scene.add(tile.clone().translateX(x).translateZ(z));
    this.scene.scale.setScalar(size);
  }

  // The middle of the nearest tile, along one axis.
  #middle(place) {
    return Math.round(place / (PERIOD * this.size)) * PERIOD * this.size;
  }

  showAround(x, z) {
    this.scene.position.set(this.#middle(x), 0, this.#middle(z));
  }

  // The highest surface there that is not above `y`, or else the hills.
  under(x, y, z) {
    [x, y, z] = [x - this.#middle(x), y, z - this.#middle(z)].map((each) => each / this.size);
    const box = this.#boxes.find(([x0, x1, z0, z1, top]) => x >= x0 && x < x1 && z >= z0 && z < z1 && top <= y);
    if (box) return { height: box[4] * this.size, normal: [0, 1, 0] };
    return { height: hills(x, z) * this.size, normal: normalOfHills(x, z) };
  }

  // What a ray meets, straight down.
  probe(x, y, z, reach) {
    const hit = this.under(x, y, z);
    return hit.height <= y && hit.height >= y - reach ? hit : null;
  }

  // For each box that is higher than `y`, the way from its nearest point to there.
  fromWalls(x, y, z) {
    [x, z] = [x, z].map((each) => (each - this.#middle(each)) / this.size);
    const { clamp } = THREE.MathUtils;
    return this.#boxes
      .filter((box) => box[4] * this.size > y)
      .map(([x0, x1, z0, z1]) =>
        new THREE.Vector3(x - clamp(x, x0, x1), 0, z - clamp(z, z0, z1)).multiplyScalar(this.size),
      );
  }
}
