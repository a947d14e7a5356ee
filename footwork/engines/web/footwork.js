// Footwork's runtime for JavaScript. footwork.d.ts describes it, and runtime/footwork.h the functions under it.

const GAITS = { stand: 1, walk: 2, run: 3, crouch: 4, jump: 5, pace: 7, trot: 8, canter: 9, gallop: 10 };
// The sizes of footwork.h's structures, in bytes.
const COMMAND = 40,
  ROOT = 56,
  LOCAL = 28,
  WORLD = 40,
  FIELD = 24,
  GROUND = 12;

async function bytesOf(source) {
  if (typeof source !== "string" && !(source instanceof URL)) {
    return ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source}: ${response.status} ${response.statusText}`);
  return new Uint8Array(await response.arrayBuffer());
}

// One instance of the WebAssembly module. Its memory moves as it grows, so no view of it is kept.
class Runtime {
  heights = new Map();

  allocate(size) {
    const address = size < 2 ** 31 ? this.c.footwork_allocate(Math.max(size, 1)) : 0;
    if (!address) throw new RangeError(`there is no memory for ${size} bytes`);
    return address;
  }

  view(Type, address, length) {
    return new Type(this.c.memory.buffer, address, length);
  }

  text(address) {
    const bytes = this.view(Uint8Array, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }
}

export async function load(model, wasm = new URL("footwork.wasm", import.meta.url)) {
  const runtime = new Runtime();
  const [content, code] = await Promise.all([bytesOf(model), bytesOf(wasm)]);
  const host = { height: (ground, x, z) => runtime.heights.get(ground)(x, z) };
  const c = (runtime.c = (await WebAssembly.instantiate(code, { host })).instance.exports);
  c._initialize();
  const bytes = runtime.allocate(content.length),
    error = runtime.allocate(4);
  runtime.view(Uint8Array, bytes).set(content);
  const address = c.footwork_load(bytes, content.length, error);
  if (!address) throw new Error(`the model ${runtime.text(runtime.view(Uint32Array, error, 1)[0])}`);
  [bytes, error].forEach((each) => c.footwork_release(each));
  return new Model(runtime, address);
}

class Model {
  #runtime;
  #address;

  constructor(runtime, address) {
    const c = runtime.c,
      list = (length, item) => Array.from({ length }, (_, index) => item(index));
    this.#runtime = runtime;
    this.#address = address;
    this.joints = list(c.footwork_joint_count(address), (joint) => runtime.text(c.footwork_joint_name(address, joint)));
    this.parents = list(this.joints.length, (joint) => c.footwork_joint_parent(address, joint));
    this.styles = list(c.footwork_style_count(address), (style) => runtime.text(c.footwork_style_name(address, style)));
    this.feet = ["left", "right", "left_front", "right_front"].slice(0, c.footwork_foot_count(address));
  }

  selfTest() {
    return this.#runtime.c.footwork_self_test(this.#address);
  }

  heightField(heights, width, cell) {
    const runtime = this.#runtime,
      depth = heights.length / width,
      size = 4 * heights.length;
    if (!(Number.isInteger(width) && Number.isInteger(depth) && width > 1 && depth > 1 && cell > 0)) {
      throw new RangeError("a height field needs whole rows, at least 2 by 2, and a cell above zero");
    }
    const [field, ground, own, smooth, scratch] = [FIELD, GROUND, size, size, size].map((each) =>
      runtime.allocate(each),
    );
    runtime.view(Float32Array, own, heights.length).set(heights);
    runtime.view(Int32Array, field, 4).set([own, smooth, width, depth]);
    runtime.view(Float64Array, field + 16, 1)[0] = cell;
    runtime.c.footwork_blur(this.#address, field, smooth, scratch);
    runtime.c.footwork_release(scratch);
    runtime.c.footwork_field_ground(field, ground);
    return { runtime, address: ground };
  }

  ground(height) {
    const runtime = this.#runtime,
      address = runtime.allocate(GROUND);
    runtime.heights.set(address, height);
    runtime.c.footwork_host_ground(address);
    return { runtime, address };
  }

  characters(count = 1, ground = null) {
    if (!(Number.isInteger(count) && count > 0))
      throw new RangeError(`count must be a whole number above zero, not ${count}`);
    if (ground && ground.runtime !== this.#runtime) throw new RangeError("that ground was made by another model");
    return new Characters(this.#runtime, this, this.#address, count, ground?.address ?? 0);
  }
}

class Characters {
  #runtime;
  #model;
  #ground;
  #size;
  #at;

  constructor(runtime, model, address, count, ground) {
    const joints = model.joints.length,
      size = runtime.c.footwork_character_size(address);
    const sizes = {
      states: count * size,
      commands: count * COMMAND,
      root: ROOT,
      local: joints * LOCAL,
      world: joints * WORLD,
    };
    sizes.arguments = 16 + 4 * model.styles.length;
    this.model = model;
    this.count = count;
    this.#runtime = runtime;
    this.#model = address;
    this.#ground = ground;
    this.#size = size;
    this.#at = Object.fromEntries(Object.entries(sizes).map(([name, bytes]) => [name, runtime.allocate(bytes)]));
    for (let who = 0; who < count; who++) this.reset(who);
  }

  #state(who) {
    if (!this.#at) throw new Error("these characters were freed");
    if (!(Number.isInteger(who) && who >= 0 && who < this.count)) throw new RangeError(`there is no character ${who}`);
    return this.#at.states + who * this.#size;
  }

  reset(who, x = 0, z = 0, heading = 0, idleSeconds = who) {
    if (!Number.isFinite(x + z + heading + idleSeconds)) throw new RangeError("a place and a heading must be finite");
    this.#runtime.c.footwork_reset(this.#model, this.#state(who), this.#ground, x, z, heading, idleSeconds);
  }

  setStyle(who, style) {
    const state = this.#state(who),
      names = this.model.styles,
      wanted = typeof style === "string" ? { [style]: 1 } : (style ?? {});
    const unknown = Object.keys(wanted).find((name) => name && !names.includes(name));
    if (unknown) throw new RangeError(`unknown style ${unknown}; choose from ${names.join(", ") || "none"}`);
    this.#runtime.view(Float32Array, this.#at.arguments, names.length).set(names.map((name) => wanted[name] ?? 0));
    this.#runtime.c.footwork_set_styles(this.#model, state, this.#at.arguments);
  }

  setRoot(who, x, z, heading, velocity = null) {
    const state = this.#state(who);
    if (velocity) this.#runtime.view(Float64Array, this.#at.arguments, 2).set(velocity);
    this.#runtime.c.footwork_set_root(this.#model, state, x, z, heading, velocity ? this.#at.arguments : 0);
  }

  step(commands, seconds) {
    const states = this.#state(0),
      each = Array.isArray(commands);
    if (each && commands.length !== this.count)
      throw new RangeError(`needs one command or ${this.count}, not ${commands.length}`);
    const numbers = this.#runtime.view(Float64Array, this.#at.commands),
      integers = this.#runtime.view(Int32Array, this.#at.commands);
    for (let who = 0; who < this.count; who++) {
      const { velocity = [0, 0], facing = null, gait = null } = each ? commands[who] : commands,
        at = (who * COMMAND) / 8;
      if (gait && !Object.hasOwn(GAITS, gait))
        throw new RangeError(`unknown gait ${gait}; choose from ${Object.keys(GAITS).join(", ")}`);
      numbers[at] = velocity[0];
      numbers[at + 1] = velocity[1];
      numbers[at + 2] = facing === null ? 0 : Math.sin(facing);
      numbers[at + 3] = facing === null ? 0 : Math.cos(facing);
      integers[2 * at + 8] = gait ? GAITS[gait] : 0;
    }
    this.#runtime.c.footwork_step(this.#model, states, this.count, this.#at.commands, seconds, this.#ground);
  }

  root(who = 0) {
    const runtime = this.#runtime,
      state = this.#state(who),
      at = this.#at.root,
      feet = this.model.feet;
    runtime.c.footwork_pose(this.#model, state, this.#ground, at, 0, 0);
    const [x, y, z, heading] = runtime.view(Float64Array, at, 4),
      [landed, lifted] = runtime.view(Uint32Array, at + 48, 2);
    const named = (bits) => feet.filter((_, foot) => (bits >> foot) & 1);
    const contacts = [...runtime.view(Float32Array, at + 32, feet.length)];
    return { position: [x, y, z], heading, contacts, landed: named(landed), lifted: named(lifted) };
  }

  local(who = 0, out = new Float32Array(7 * this.model.joints.length)) {
    this.#runtime.c.footwork_pose(this.#model, this.#state(who), this.#ground, 0, this.#at.local, 0);
    out.set(this.#runtime.view(Float32Array, this.#at.local, 7 * this.model.joints.length));
    return out;
  }

  world(who = 0, out = new Float64Array(7 * this.model.joints.length)) {
    this.#runtime.c.footwork_pose(this.#model, this.#state(who), this.#ground, 0, 0, this.#at.world);
    const doubles = this.#runtime.view(Float64Array, this.#at.world),
      floats = this.#runtime.view(Float32Array, this.#at.world);
    for (let joint = 0; joint < this.model.joints.length; joint++) {
      for (let axis = 0; axis < 3; axis++) out[7 * joint + axis] = doubles[(joint * WORLD) / 8 + axis];
      for (let part = 0; part < 4; part++) out[7 * joint + 3 + part] = floats[(joint * WORLD) / 4 + 6 + part];
    }
    return out;
  }

  save() {
    return this.#runtime.view(Uint8Array, this.#state(0), this.count * this.#size).slice();
  }

  restore(saved) {
    if (saved.length !== this.count * this.#size) throw new RangeError("that was saved from other characters");
    this.#runtime.view(Uint8Array, this.#state(0), saved.length).set(saved);
  }

  free() {
    Object.values(this.#at ?? {}).forEach((address) => this.#runtime.c.footwork_release(address));
    this.#at = null;
  }
}
