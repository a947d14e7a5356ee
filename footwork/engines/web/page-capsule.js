// The game's own body, moved as a game moves it. The character only follows.
import * as THREE from "three";

// Lengths here are in the character's sizes, which is 1 for a person.
const RADIUS = 0.3,
  STEP_HEIGHT = 0.25,
  JUMP_HEIGHT = 0.75,
  FOREFEET_RADIUS = 0.1,
  FOREFEET_HEIGHT = 0.45; // above the stairs ahead, and below the lowest box
const GRAVITY = 14, // m/s²
  ACCELERATION = 14,
  IN_THE_AIR = 6,
  TURN_RATE = 9; // radians a second
const LONGEST_MOVE = 1 / 120; // seconds

export class Capsule {
  position = new THREE.Vector3(); // of its foot
  velocity = new THREE.Vector3();
  heading = 0;
  grounded = true;

  // `front` is how far ahead of it an animal's forefeet stand.
  constructor(level, front) {
    this.level = level;
    this.front = Math.min(front, 0.55 * level.size);
  }

  get body() {
    return { position: this.position.toArray(), heading: this.heading, grounded: this.grounded };
  }

  jump() {
    if (!this.grounded) return;
    this.velocity.y = Math.sqrt(2 * GRAVITY * JUMP_HEIGHT * this.level.size);
    this.grounded = false;
  }

  // Toward a velocity in x and z, and turning that way if it `turns`.
  move([x, z], turns, seconds) {
    const moves = Math.ceil(seconds / LONGEST_MOVE);
    for (let move = 0; move < moves; move++) {
      if (turns && (x || z)) this.#turn(Math.atan2(x, z), seconds / moves);
      this.#slide(x, z, seconds / moves);
      this.#fall(seconds / moves);
    }
  }

  #turn(wanted, seconds) {
    const left = THREE.MathUtils.euclideanModulo(wanted - this.heading + Math.PI, 2 * Math.PI) - Math.PI;
    this.heading += THREE.MathUtils.clamp(left, -TURN_RATE * seconds, TURN_RATE * seconds);
  }

  #slide(x, z, seconds) {
    const { position, velocity } = this,
      change = new THREE.Vector3(x - velocity.x, 0, z - velocity.z);
    velocity.add(change.clampLength(0, (this.grounded ? ACCELERATION : IN_THE_AIR) * seconds));
    this.#avoidWalls(this.front, FOREFEET_RADIUS, FOREFEET_HEIGHT, seconds);
    this.#avoidWalls(0, RADIUS, STEP_HEIGHT, seconds);
    position.x += velocity.x * seconds;
    position.z += velocity.z * seconds;
  }

  // A circle may close the gap to a wall. Where it overlaps one, having stepped off its top, it is eased out.
  #avoidWalls(ahead, radius, height, seconds) {
    const { position, velocity, heading, level } = this,
      [x, z] = [position.x + ahead * Math.sin(heading), position.z + ahead * Math.cos(heading)];
    for (const away of level.fromWalls(x, position.y + height * level.size, z)) {
      const least = Math.min((radius * level.size - away.length()) / seconds, level.size);
      velocity.addScaledVector(away.normalize(), Math.max(least - velocity.dot(away), 0));
    }
  }

  #fall(seconds) {
    const { position, velocity, level } = this,
      step = STEP_HEIGHT * level.size,
      floor = level.under(position.x, position.y + step, position.z).height;
    if (!(this.grounded && position.y - floor < step)) {
      velocity.y -= GRAVITY * seconds;
      position.y += velocity.y * seconds;
      this.grounded = position.y <= floor && velocity.y <= 0;
    }
    position.y = this.grounded ? floor : Math.max(position.y, floor);
    if (this.grounded) velocity.y = 0;
  }
}
