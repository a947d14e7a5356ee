// node follow.mjs MODEL < ROWS, as test_following.py describes them.
import { readFileSync } from "node:fs";
import { load } from "../../../footwork/engines/web/footwork.js";

const wasm = readFileSync(new URL("../../../footwork/engines/web/footwork.wasm", import.meta.url));
const model = await load(readFileSync(process.argv[2]), wasm);
const [[slopeX, slopeZ, bridge, onBody, far], ...rows] = readFileSync(0, "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split(" ").map(Number));
const probes = model.probes((x, y, z, reach) => {
  const floor = slopeX * x + slopeZ * z,
    height = y > floor + bridge ? floor + bridge : floor;
  return height <= y && height >= y - reach ? { height, normal: [-slopeX, 1, -slopeZ] } : null;
});
const hero = model.characters(1, bridge ? probes : model.ground((x, z) => slopeX * x + slopeZ * z));
if (onBody) hero.resetOnBody(0, { position: [0, 0, 0], heading: 0 });
if (far) hero.setDetail(0, "far");
for (const [seconds, vx, vz, action, looks, lx, ly, lz, follows, ...fields] of rows) {
  const [x, y, z, heading, cx, cy, cz, carriedTurn, grounded, teleported] = fields;
  const body = {
    position: [x, y, z],
    heading,
    carried: [cx, cy, cz],
    carriedTurn,
    grounded: grounded > 0,
    teleported: teleported > 0,
  };
  hero.step(
    { velocity: [vx, vz], action: model.actions[action], lookAt: looks ? [lx, ly, lz] : null },
    seconds,
    follows ? body : null,
  );
  const { airborne, landingSpeed, feet } = hero.status();
  const { action: playing, progress, ended, wholeBody, velocity } = hero.actionStatus();
  const acting = [model.actions.indexOf(playing), progress, +ended, +wholeBody, ...velocity];
  console.log(
    [+airborne, landingSpeed, 0, ...acting, ...feet.flat(), ...hero.world().filter((_, at) => at % 7 < 3)].join(" "),
  );
}
