// The game's own body, moved as a game moves it. The character only follows.
import * as THREE from "three";

// Lengths here are in the character's sizes, which is 1 for a person.
const RADIUS = 0.3,
  STEP_HEIGHT = 0.25,
  JUMP_HEIGHT = 0.75;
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

  constructor(level) {
    this.level = level;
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
    const { position, velocity, level } = this,
      change = new THREE.Vector3(x - velocity.x, 0, z - velocity.z);
    velocity.add(change.clampLength(0, (this.grounded ? ACCELERATION : IN_THE_AIR) * seconds));
    for (const away of level.fromWalls(position.x, position.y + STEP_HEIGHT * level.size, position.z)) {
      // It may close the gap to a wall. Where it overlaps one, having stepped off its top, it is eased out.
      const gap = away.length() - RADIUS * level.size,
        least = gap > 0 ? -gap / seconds : Math.min(-gap / seconds, level.size);
      velocity.addScaledVector(away.normalize(), Math.max(least - velocity.dot(away), 0));
    }
    position.x += velocity.x * seconds;
    position.z += velocity.z * seconds;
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
