// Footwork's runtime for JavaScript. footwork.d.ts describes it, and runtime/footwork.h the functions under it.

const GAITS = { stand: 1, walk: 2, run: 3, crouch: 4, jump: 5, pace: 7, trot: 8, canter: 9, gallop: 10 };
const COMMAND_FIELDS = ["velocity", "facing", "gait", "action", "lookAt"],
  BODY_FIELDS = ["position", "heading", "grounded", "teleported", "carried", "carriedTurn"],
  DETAILS = ["near", "far"];
// The sizes of footwork.h's structures, in bytes.
const COMMAND = 40,
  BODY = 72,
  STATUS = 104,
  PROBES = 8,
  POINT = 24,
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

// None is along the travel, which the module takes as NaN.
function headingOf(value, name) {
  return value === undefined || value === null || Number.isNaN(value) ? NaN : number(value, name);
}

function flag(value, name) {
  if (typeof value !== "boolean") throw new TypeError(`${name} must be true or false, not ${shown(value)}`);
  return Number(value);
}

// One value for all, or one for each.
function ofCharacter(values, who, count, name) {
  if (!Array.isArray(values)) return values;
  if (values.length !== count) throw new RangeError(`needs one ${name} or ${count}, not ${values.length}`);
  return values[who];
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
  guarded(method, missing) {
    return (...given) => {
      try {
        if (!this.#errors.length) return method.apply(this, given);
      } catch (error) {
        this.#errors.push(error);
      }
      return missing;
    };
  }

  height(ground, x, z) {
    return heightOf(this.grounds.get(ground)(x, z));
  }

  probe(ground, x, y, z, reach, hit) {
    const found = this.grounds.get(ground)(x, y, z, reach),
      { height, normal = [0, 1, 0] } = found?.height === undefined ? { height: found } : found;
    if (!Number.isFinite(heightOf(height))) return 0;
    this.view(Float32Array, hit, 4).set([height, ...vector(normal, "normal", 3)]);
    return 1;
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
  const host = { height: runtime.guarded(runtime.height, NaN), probe: runtime.guarded(runtime.probe, 0) };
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
    this.actions = list(c.footwork_action_count(address), (action) =>
      runtime.text(c.footwork_action_name(address, action)),
    );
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

  #groundOf(callback) {
    if (typeof callback !== "function") throw new TypeError(`a ground needs a function, not ${shown(callback)}`);
    const runtime = this.#runtime,
      address = runtime.allocate(GROUND);
    runtime.grounds.set(address, callback);
    return { runtime, address };
  }

  ground(height) {
    const ground = this.#groundOf(height);
    this.#runtime.c.footwork_host_ground(ground.address);
    return ground;
  }

  probes(probe) {
    const ground = this.#groundOf(probe);
    this.#runtime.c.footwork_host_probes(this.#runtime.allocate(PROBES), ground.address);
    return ground;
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
      bodies: count * BODY,
      points: count * POINT,
      status: STATUS, // and an action's, which is smaller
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

  resetOnBody(who, body, idleSeconds = who) {
    const state = this.#state(who),
      at = this.#writeBody(who, body);
    this.#runtime.c.footwork_reset_on_body(this.#model, state, this.#ground, at, number(idleSeconds, "idleSeconds"));
    this.#runtime.rethrow();
  }

  #writeBody(who, body) {
    const {
      position,
      heading,
      grounded = true,
      teleported = false,
      carried = [0, 0, 0],
      carriedTurn = 0,
    } = record(body, "a body", BODY_FIELDS);
    const at = this.#at.bodies + who * BODY,
      numbers = this.#runtime.view(Float64Array, at, 8);
    numbers.set(vector(position, "position", 3));
    numbers[3] = headingOf(heading, "heading");
    numbers.set(vector(carried, "carried", 3), 4);
    numbers[7] = number(carriedTurn, "carriedTurn");
    this.#runtime.view(Int32Array, at + 64, 2).set([flag(grounded, "grounded"), flag(teleported, "teleported")]);
    return at;
  }

  setDetail(who, detail) {
    this.#runtime.c.footwork_set_detail(this.#model, this.#state(who), choice(detail, "detail", DETAILS));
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

  // Gives what is set apart from footwork.h's command: the action's number, and the address of the point to look at.
  #writeCommand(who, command) {
    const {
      velocity = [0, 0],
      facing,
      gait = null,
      action = null,
      lookAt = null,
    } = record(command, "a command", COMMAND_FIELDS);
    const at = this.#at.commands + who * COMMAND,
      numbers = this.#runtime.view(Float64Array, at, 4),
      heading = headingOf(facing, "facing");
    numbers.set(vector(velocity, "velocity", 2));
    numbers[2] = Math.sin(heading) || 0;
    numbers[3] = Math.cos(heading) || 0;
    if (gait !== null && gait !== "") choice(gait, "gait", Object.keys(GAITS));
    this.#runtime.view(Int32Array, at + 32, 1)[0] = gait ? GAITS[gait] : 0;
    const point = lookAt === null ? 0 : this.#at.points + who * POINT;
    if (point) this.#runtime.view(Float64Array, point, 3).set(vector(lookAt, "lookAt", 3));
    return {
      action: action === null || action === "" ? -1 : choice(action, "action", this.model.actions),
      point,
      body: 0,
    };
  }

  step(commands, seconds = TICK, bodies = null) {
    const { c } = this.#runtime,
      states = this.#state(0),
      settings = []; // made only once all of them have been checked
    number(seconds, "seconds", 0);
    for (let who = 0; who < this.count; who++) {
      const body = ofCharacter(bodies, who, this.count, "body");
      settings.push(this.#writeCommand(who, ofCharacter(commands, who, this.count, "command")));
      if (body !== null) settings[who].body = this.#writeBody(who, body);
    }
    settings.forEach(({ body, action, point }, who) => {
      const state = this.#state(who);
      c.footwork_set_body(this.#model, state, body);
      c.footwork_set_action(this.#model, state, action);
      c.footwork_set_look(this.#model, state, point);
    });
    c.footwork_step(this.#model, states, this.count, this.#at.commands, seconds, this.#ground);
    this.#runtime.rethrow();
  }

  #pose(who, root, local, world) {
    this.#runtime.c.footwork_pose(this.#model, this.#state(who), 0, root, local, world);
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

  status(who = 0) {
    const runtime = this.#runtime,
      at = this.#at.status;
    runtime.c.footwork_status(this.#model, this.#state(who), at);
    return {
      airborne: Boolean(runtime.view(Int32Array, at, 1)[0]),
      landingSpeed: runtime.view(Float32Array, at + 4, 1)[0],
      feet: this.model.feet.map((_, foot) => [...runtime.view(Float64Array, at + 8 + 24 * foot, 3)]),
    };
  }

  actionStatus(who = 0) {
    const runtime = this.#runtime,
      at = this.#at.status;
    runtime.c.footwork_action_status(this.#model, this.#state(who), at);
    const [action, , ended, wholeBody] = runtime.view(Int32Array, at, 4);
    return {
      action: this.model.actions[action] ?? null,
      progress: runtime.view(Float32Array, at + 4, 1)[0],
      ended: Boolean(ended),
      wholeBody: Boolean(wholeBody),
      velocity: [...runtime.view(Float64Array, at + 16, 2)],
    };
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
