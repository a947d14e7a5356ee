// node checks.mjs MODEL CHECK: what footwork.js does with a game's mistakes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { load } from "../../../footwork/engines/web/footwork.js";

const wasm = readFileSync(new URL("../../../footwork/engines/web/footwork.wasm", import.meta.url));
const model = await load(readFileSync(process.argv[2]), wasm);
const AHEAD = { velocity: [0, 1.3] };

function walked(hero, command = AHEAD, frames = 120) {
  for (let frame = 0; frame < frames; frame++) hero.step(command, 1 / 60);
  return hero.world();
}

function assertNear(ours, theirs, tolerance = 1e-3) {
  ours.forEach((value, at) => assert(Math.abs(value - theirs[at]) < tolerance, `${value} is not ${theirs[at]}`));
}

const checks = {
  holes() {
    const on = (ground) => walked(model.characters(1, ground));
    const whole = on(model.ground(() => 7));
    assert(whole[1] > 7.5 && whole[2] > 1.5);
    for (const bad of [NaN, Infinity, -Infinity, undefined, null]) {
      assertNear(on(model.ground((x, z) => (z > 1 ? bad : 7))), whole);
      const probed = model.characters(
        1,
        model.probes((x, y, z) => (z > 1 ? bad : 7)),
      );
      assert(Math.abs(walked(probed)[1] - whole[1]) < 0.02);
      const heights = Array.from({ length: 400 }, (_, at) => (at < 20 * 13 ? 7 : bad));
      assertNear(on(model.heightField(heights, 20, 0.5)), whole);
    }
  },

  errors() {
    for (const kind of ["ground", "probes"]) {
      let answer = () => 7;
      const ground = model[kind](() => answer()),
        hero = model.characters(1, ground),
        error = new Error("no ray");
      const saved = hero.save(),
        expected = walked(hero);
      answer = () => {
        throw error;
      };
      for (let time = 0; time < 300; time++) {
        for (const call of [() => hero.step(AHEAD, 0.1), () => model.characters(1, ground)])
          assert.throws(call, (thrown) => thrown === error);
      }
      for (const wrong of [7n, "7", { y: 7 }, Promise.resolve(7)]) {
        answer = () => wrong;
        assert.throws(() => hero.step(AHEAD, 0.1), /a height must be a number/);
      }
      answer = () => 7;
      assert(Math.abs(walked(hero)[1] - expected[1]) < 0.1);
      hero.restore(saved);
      assert.deepEqual(walked(hero), expected);
    }
    assert(model.selfTest() < 0.001);
  },

  defaults() {
    const expected = walked(model.characters());
    for (const same of [{ facing: NaN }, { facing: undefined }, { gait: "" }, { velocity: Float64Array.of(0, 1.3) }])
      assert.deepEqual(walked(model.characters(), { ...AHEAD, ...same }), expected);
    const hero = model.characters();
    for (let frame = 0; frame < 120; frame++) hero.step(AHEAD);
    assert.deepEqual(hero.world(), expected);

    const styled = (style) => {
      hero.reset(0);
      hero.setStyle(0, style);
      return walked(hero);
    };
    assertNear(styled({ "": 3, angry: 1 }), styled({ angry: 0.25 }));
    assert.notDeepEqual(styled({ angry: 0.25 }), expected);
  },

  async arguments() {
    const hero = model.characters(2),
      saved = hero.save();
    const velocities = [{ x: 1, y: 0 }, [1], [1, 0, 1], [NaN, 0], [0, Infinity], ["1", 0], "10", 1, null];
    const commands = [
      ...velocities.map((velocity) => ({ velocity })),
      ...["Throw", 0].map((action) => ({ action })),
      ...[[0, 1], { x: 0, y: 0, z: 1 }, [0, 0, NaN]].map((lookAt) => ({ lookAt })),
      ...[Infinity, "1", [0, 1]].map((facing) => ({ facing })),
      ...["fly", "toString", 2, 0].map((gait) => ({ gait })),
      ...[undefined, null, 3, "walk", [1, 0], [AHEAD], [AHEAD, null], { x: 1, y: 0 }, { style: "angry" }],
    ];
    const styles = ["old", 3, ["angry"], new Map([["angry", 1]]), { angry: -1 }, { angry: NaN }, { angry: "1" }];
    const position = [0, 0, 1];
    const bodies = [
      {},
      position,
      { position: [0, 1] },
      { position: { x: 0, y: 0, z: 1 } },
      { position, heading: "1" },
      { position, grounded: "no" },
      { position, onGround: false },
      { position, carried: [NaN, 0, 0] },
    ];
    const calls = [
      ...bodies.flatMap((body) => [() => hero.step(AHEAD, 0.1, [{ position }, body]), () => hero.resetOnBody(0, body)]),
      () => hero.setDetail(0, 1),
      ...commands.map((command) => () => hero.step(command, 0.1)),
      ...[NaN, Infinity, -0.1, null, "0.1"].map((seconds) => () => hero.step(AHEAD, seconds)),
      ...styles.map((style) => () => hero.setStyle(0, style)),
      ...[NaN, "1", null, [1, 2], 1e300].map((x) => () => hero.reset(0, x)),
      ...[
        [1, 2],
        [NaN, 0, 0],
        [0, 0, 0, { x: 1, y: 0 }],
        [0, 0, 0, [NaN, 0]],
      ].map((to) => () => hero.setRoot(0, ...to)),
      ...[2, -1, 0.5, "0", null].map((who) => () => hero.root(who)),
      ...[new Float64Array(7), []].flatMap((out) => [() => hero.world(0, out), () => hero.local(0, out)]),
      ...[saved.subarray(1), "x".repeat(saved.length)].map((other) => () => hero.restore(other)),
      () => model.ground(0),
      () => model.characters(1, () => 0),
      () => model.heightField([0, 0, 0, 0], 2, Infinity),
      () =>
        model.heightField(
          [
            [0, 0],
            [0, 0],
            [0, 0],
            [0, 0],
          ],
          2,
          1,
        ),
    ];
    calls.forEach((call, index) => assert.throws(call, /^(Type|Range)Error: (?!Cannot)/, `${index}: ${call}`));
    assert.deepEqual(hero.save(), saved);
    await assert.rejects(load(undefined, wasm), /needs an address or bytes/);
    hero.free();
    assert.throws(() => hero.root(), /were freed/);
  },
};
await checks[process.argv[3]]();
