// Metres, seconds and radians, in glTF's and three.js's axes. A heading of zero faces +Z.
// A wrong argument throws a TypeError or a RangeError, and changes nothing.

export type Source = string | URL | ArrayBuffer | ArrayBufferView;
export type Gait = "stand" | "walk" | "run" | "crouch" | "jump" | "pace" | "trot" | "canter" | "gallop";
export type Foot = "left" | "right" | "left_front" | "right_front";

/** Reads a .footwork file. `wasm` is footwork.wasm, which is looked for beside this module. */
export function load(model: Source, wasm?: Source): Promise<Model>;

/** It lives as long as the model that made it. */
export interface Ground {
  readonly address: number;
}

export interface Hit {
  height: number;
  /** Straight up by default. */
  normal?: ArrayLike<number>;
}

export interface Model {
  /** The rig's, parents first. */
  readonly joints: string[];
  readonly parents: number[];
  /** The joints' names as the rig's file has them, which may be empty or repeated. */
  readonly nodeNames: string[];
  readonly styles: string[];
  /** The takes that `--actions` named. */
  readonly actions: string[];
  readonly feet: Foot[];
  /** The metres by which the worst joint misses Python's, over the file's reference steps. */
  selfTest(): number;
  /** A grid centred on the origin, with rows of `width` along x. It is copied. */
  heightField(heights: ArrayLike<number>, width: number, cell: number): Ground;
  /**
   * Any other ground. Nothing, or a height that is not finite, is no ground there. If it throws, the call that asked
   * goes on with no ground, and then throws that error.
   */
  ground(height: (x: number, z: number) => number | null | undefined): Ground;
  /**
   * A ground with levels, such as bridges and ledges. `probe` casts straight down from a point for `reach` metres, and
   * gives what it meets, its height alone, or nothing. It is asked a few times a step, and may throw as `ground` may.
   */
  probes(probe: (x: number, y: number, z: number, reach: number) => Hit | number | null | undefined): Ground;
  /** Standing at the origin. With no ground, the floor is level at zero. */
  characters(count?: number, ground?: Ground | null): Characters;
}

export interface Command {
  /** x and z, in the world. */
  velocity?: ArrayLike<number>;
  /** A heading. With none, or NaN, it faces along its travel. */
  facing?: number | null;
  gait?: Gait | null;
  /**
   * It begins when its name appears or changes, and plays to its end. While the name stays, a loop repeats and any
   * other take holds its last pose.
   */
  action?: string | null;
  /** A point in the world. */
  lookAt?: ArrayLike<number> | null;
}

/** The game's own capsule, as it is at the end of the step. */
export interface Body {
  /** Of its foot. */
  position: ArrayLike<number>;
  /** With none, or NaN, it faces along its travel. */
  heading?: number | null;
  /** True by default. */
  grounded?: boolean;
  /** It was put there. A move that no body could make counts as that too. */
  teleported?: boolean;
  /** How much of its move since the last step was a platform's doing, and how far that platform turned. */
  carried?: ArrayLike<number>;
  carriedTurn?: number;
}

export interface Status {
  airborne: boolean;
  /** Downwards, if a jump or a fall ended in the last step. Otherwise 0. */
  landingSpeed: number;
  /** Where each foot's sole is, in the world. */
  feet: [number, number, number][];
}

export interface ActionStatus {
  /** The one that is playing. */
  action: string | null;
  /** From 0 to 1. */
  progress: number;
  /** It came to its end in the last step. */
  ended: boolean;
  /** It has the legs: move your body by `velocity`, and not by the stick. */
  wholeBody: boolean;
  /** Of the take's root motion: x and z in the world. */
  velocity: [number, number];
}

export interface Root {
  position: [number, number, number];
  heading: number;
  /** For each foot, from 0 in the air to 1 planted. */
  contacts: number[];
  /** The feet that did so in the last step. */
  landed: Foot[];
  lifted: Foot[];
}

export interface Characters {
  readonly model: Model;
  readonly count: number;
  reset(who: number, x?: number, z?: number, heading?: number, idleSeconds?: number): void;
  /** Needed where the ground has levels. */
  resetOnBody(who: number, body: Body, idleSeconds?: number): void;
  /** "far" costs less. It stays until it is set again. */
  setDetail(who: number, detail: "near" | "far"): void;
  /** A style's name, or shares of several. It stays until it is set again. */
  setStyle(who: number, style: string | Record<string, number> | null): void;
  /** After your own collisions, or before each step to drive the root yourself. */
  setRoot(who: number, x: number, z: number, heading: number, velocity?: ArrayLike<number> | null): void;
  /**
   * One command for all, or one for each, and any frame time: 1/60 by default, and over a minute counts as one. A
   * character with a body follows it, and its command may then be empty.
   */
  step(commands: Command | Command[], seconds?: number, bodies?: Body | (Body | null)[] | null): void;
  status(who?: number): Status;
  actionStatus(who?: number): ActionStatus;
  root(who?: number): Root;
  /** For each joint, a translation and a quaternion in its parent's frame, as the rig's nodes take them. */
  local(who?: number, out?: Float32Array): Float32Array;
  /** For each joint, its position and its bone's quaternion in the world. */
  world(who?: number, out?: Float64Array): Float64Array;
  /** A snapshot of them all, for rollback. */
  save(): Uint8Array;
  restore(saved: Uint8Array): void;
  free(): void;
}
