// node drive.mjs MODEL SCRIPT OUT, as script.py describes them.
import { readFileSync, writeFileSync } from "node:fs";
import { load } from "../../footwork/engines/web/footwork.js";

const GAITS = [null, "stand", "walk", "run", "crouch", "jump", null, "pace", "trot", "canter", "gallop"];
const [file, script, out] = process.argv.slice(2);
const model = await load(
  readFileSync(file),
  readFileSync(new URL("../../footwork/engines/web/footwork.wasm", import.meta.url)),
);
const numbers = new Float64Array(new Uint8Array(readFileSync(script)).buffer),
  [frames, width, depth, cell, ...start] = numbers.subarray(0, 7);
const hero = model.characters(1, model.heightField(numbers.subarray(7, 7 + width * depth), width, cell));
const joints = model.joints.length,
  rows = new Float64Array(frames * (joints + 1) * 14),
  length = 6 + model.styles.length;
const bits = (feet) => feet.reduce((sum, foot) => sum + 2 ** model.feet.indexOf(foot), 0);
hero.reset(0, ...start);
for (let frame = 0; frame < frames; frame++) {
  const at = 7 + width * depth + frame * length,
    [vx, vz, fx, fz, gait, seconds, ...shares] = numbers.subarray(at, at + length);
  hero.setStyle(0, Object.fromEntries(model.styles.map((style, index) => [style, shares[index]])));
  const saved = hero.save();
  hero.step({ velocity: [1, 1] }, 0.03);
  hero.restore(saved);
  hero.step({ velocity: [vx, vz], facing: fx || fz ? Math.atan2(fx, fz) : null, gait: GAITS[gait] }, seconds);
  const root = hero.root(),
    world = hero.world(),
    local = hero.local(),
    first = frame * (joints + 1) * 14;
  const facts = [
    bits(root.landed),
    bits(root.lifted),
    ...root.contacts.slice(0, 2),
    saved.length,
    frame ? 0 : model.selfTest(),
  ];
  rows.set([...root.position, root.heading, ...facts], first);
  for (let joint = 0; joint < joints; joint++) {
    rows.set(
      [...world.subarray(7 * joint, 7 * joint + 7), ...local.subarray(7 * joint, 7 * joint + 7)],
      first + 14 * (joint + 1),
    );
  }
}
writeFileSync(out, rows);
