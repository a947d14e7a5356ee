// Footwork's runtime for JavaScript. footwork.d.ts describes it, and runtime/footwork.h the functions under it.

const GAITS = { stand: 1, walk: 2, run: 3, crouch: 4, jump: 5, pace: 7, trot: 8, canter: 9, gallop: 10 };
const COMMAND_FIELDS = ["velocity", "facing", "gait"];
// The sizes of footwork.h's structures, in bytes.
const COMMAND = 40,
  ROOT = 56,
  LOCAL = 28,
  WORLD = 40,
  FIELD = 24,
  GROUND = 12;

const TICK = 1 / 60, // seconds
  FURTHEST = 1e9; // metres

// JavaScript would pass anything to the module as some number, so each argument is checked.
function number(value, name, least = -FURTHEST) {
  if (typeof value !== "number") throw new TypeError(`${name} must be a number, not ${shown(value)}`);
  if (value >= least && value <= FURTHEST) return value;
  throw new RangeError(`${name} must be from ${least} to ${FURTHEST}, not ${value}`);
}

function vector(value, name, length) {
  if (typeof value !== "object" || value?.length !== length)
    throw new TypeError(`${name} must be an array of ${length} numbers, not ${shown(value)}`);
  for (let axis = 0; axis < length; axis++) number(value[axis], name);
  return value;
}

function record(value, name, fields) {
  if (typeof value !== "object" || value === null || Symbol.iterator in value)
    throw new TypeError(`${name} must be an object such as {${fields.join(", ")}}, not ${shown(value)}`);
  for (const field in value) if (field) choice(field, `part of ${name}`, fields);
  return value;
}

function choice(value, name, choices) {
  const index = choices.indexOf(value);
  if (index < 0) throw new RangeError(`unknown ${name}: ${shown(value)}; choose from ${choices.join(", ") || "none"}`);
  return index;
}

function shown(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  return "length" in value ? `an array of ${value.length}` : `{${Object.keys(value).join(", ")}}`;
}

// What a missed ray gives is no ground, which the module takes as NaN.
function heightOf(value) {
  if (typeof value === "number") return value;
  if (value === undefined || value === null || value === false) return NaN;
  throw new TypeError(`a height must be a number, or nothing, not ${shown(value)}`);
}

async function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source?.byteLength !== undefined) return new Uint8Array(source);
  if (typeof source !== "string" && !(source instanceof URL))
    throw new TypeError(`load needs an address or bytes, not ${shown(source)}`);
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source}: ${response.status} ${response.statusText}`);
  return new Uint8Array(await response.arrayBuffer());
}

// One instance of the WebAssembly module. Its memory moves as it grows, so no view of it is kept.
class Runtime {
  grounds = new Map(); // the game's callbacks, by their grounds' addresses
  #errors = [];

  // An error that unwound the module would leave its stack pointer behind. So it waits for `rethrow`, and until then
  // there is no ground.
  guarded(callback, missing) {
    return (...given) => {
      try {
        if (!this.#errors.length) return callback(...given);
      } catch (error) {
        this.#errors.push(error);
      }
      return missing;
    };
  }

  rethrow() {
    if (this.#errors.length) throw this.#errors.pop();
  }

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
  const host = { height: runtime.guarded((ground, x, z) => heightOf(runtime.grounds.get(ground)(x, z)), NaN) };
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
    this.nodeNames = list(this.joints.length, (joint) => runtime.text(c.footwork_node_name(address, joint)));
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
    if (!(Number.isInteger(width) && Number.isInteger(depth) && width > 1 && depth > 1 && number(cell, "cell") > 0)) {
      throw new RangeError("a height field needs whole rows, at least 2 by 2, and a cell above zero");
    }
    const rows = Float32Array.from(heights, heightOf);
    const [field, ground, own, smooth, scratch] = [FIELD, GROUND, size, size, size].map((each) =>
      runtime.allocate(each),
    );
    runtime.view(Float32Array, own, heights.length).set(rows);
    runtime.view(Int32Array, field, 4).set([own, smooth, width, depth]);
    runtime.view(Float64Array, field + 16, 1)[0] = cell;
    runtime.c.footwork_blur(this.#address, field, smooth, scratch);
    runtime.c.footwork_release(scratch);
    runtime.c.footwork_field_ground(field, ground);
    return { runtime, address: ground };
  }

  ground(height) {
    if (typeof height !== "function") throw new TypeError(`a ground needs a function, not ${shown(height)}`);
    const runtime = this.#runtime,
      address = runtime.allocate(GROUND);
    runtime.grounds.set(address, height);
    runtime.c.footwork_host_ground(address);
    return { runtime, address };
  }

  characters(count = 1, ground = null) {
    if (!(Number.isInteger(count) && count > 0))
      throw new RangeError(`count must be a whole number above zero, not ${count}`);
    if (ground !== null && ground.runtime !== this.#runtime)
      throw new RangeError("the ground must be one that this model made");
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
    if (!this.#at.states) throw new Error("these characters were freed");
    if (!(Number.isInteger(who) && who >= 0 && who < this.count))
      throw new RangeError(`there is no character ${shown(who)}`);
    return this.#at.states + who * this.#size;
  }

  reset(who, x = 0, z = 0, heading = 0, idleSeconds = who) {
    const place = [number(x, "x"), number(z, "z"), number(heading, "heading"), number(idleSeconds, "idleSeconds")];
    this.#runtime.c.footwork_reset(this.#model, this.#state(who), this.#ground, ...place);
    this.#runtime.rethrow();
  }

  setStyle(who, style) {
    const state = this.#state(who),
      names = this.model.styles,
      wanted = record(typeof style === "string" ? { [style]: 1 } : (style ?? {}), "a style", names);
    const shares = this.#runtime.view(Float32Array, this.#at.arguments, names.length).fill(0),
      total = Object.entries(wanted).reduce((sum, [name, share]) => sum + number(share, `the share of ${name}`, 0), 0);
    for (const name in wanted) if (name) shares[names.indexOf(name)] = wanted[name] / Math.max(total, 1);
    this.#runtime.c.footwork_set_styles(this.#model, state, this.#at.arguments);
  }

  setRoot(who, x, z, heading, velocity = null) {
    const place = [number(x, "x"), number(z, "z"), number(heading, "heading")];
    const state = this.#state(who);
    if (velocity !== null) this.#runtime.view(Float64Array, this.#at.arguments, 2).set(vector(velocity, "velocity", 2));
    this.#runtime.c.footwork_set_root(this.#model, state, ...place, velocity ? this.#at.arguments : 0);
  }

  step(commands, seconds = TICK) {
    number(seconds, "seconds", 0);
    const states = this.#state(0),
      each = Array.isArray(commands);
    if (each && commands.length !== this.count)
      throw new RangeError(`needs one command or ${this.count}, not ${commands.length}`);
    const numbers = this.#runtime.view(Float64Array, this.#at.commands),
      integers = this.#runtime.view(Int32Array, this.#at.commands);
    for (let who = 0; who < this.count; who++) {
      const {
        velocity = [0, 0],
        facing = null,
        gait = null,
      } = record(each ? commands[who] : commands, "a command", COMMAND_FIELDS);
      const at = (who * COMMAND) / 8,
        faces = facing !== null && !Number.isNaN(facing);
      vector(velocity, "velocity", 2);
      if (faces) number(facing, "facing");
      if (gait !== null && gait !== "") choice(gait, "gait", Object.keys(GAITS));
      numbers[at] = velocity[0];
      numbers[at + 1] = velocity[1];
      numbers[at + 2] = faces ? Math.sin(facing) : 0;
      numbers[at + 3] = faces ? Math.cos(facing) : 0;
      integers[2 * at + 8] = gait ? GAITS[gait] : 0;
    }
    this.#runtime.c.footwork_step(this.#model, states, this.count, this.#at.commands, seconds, this.#ground);
    this.#runtime.rethrow();
  }

  #pose(who, root, local, world) {
    this.#runtime.c.footwork_pose(this.#model, this.#state(who), this.#ground, root, local, world);
    this.#runtime.rethrow();
  }

  #checkRoom(out) {
    const length = 7 * this.model.joints.length;
    if (!(ArrayBuffer.isView(out) && out.length >= length))
      throw new RangeError(`out must be a typed array with room for ${length} numbers`);
  }

  root(who = 0) {
    const runtime = this.#runtime,
      at = this.#at.root,
      feet = this.model.feet;
    this.#pose(who, at, 0, 0);
    const [x, y, z, heading] = runtime.view(Float64Array, at, 4),
      [landed, lifted] = runtime.view(Uint32Array, at + 48, 2);
    const named = (bits) => feet.filter((_, foot) => (bits >> foot) & 1);
    const contacts = [...runtime.view(Float32Array, at + 32, feet.length)];
    return { position: [x, y, z], heading, contacts, landed: named(landed), lifted: named(lifted) };
  }

  local(who = 0, out = new Float32Array(7 * this.model.joints.length)) {
    this.#checkRoom(out);
    this.#pose(who, 0, this.#at.local, 0);
    out.set(this.#runtime.view(Float32Array, this.#at.local, 7 * this.model.joints.length));
    return out;
  }

  world(who = 0, out = new Float64Array(7 * this.model.joints.length)) {
    this.#checkRoom(out);
    this.#pose(who, 0, 0, this.#at.world);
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
    if (!(saved instanceof Uint8Array && saved.length === this.count * this.#size))
      throw new RangeError("restore needs what `save` gave for such characters");
    this.#runtime.view(Uint8Array, this.#state(0), saved.length).set(saved);
  }

  free() {
    Object.values(this.#at).forEach((address) => this.#runtime.c.footwork_release(address));
    this.#at = {};
  }
}
