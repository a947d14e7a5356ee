// Keys, a gamepad and touch, as one stick that is seen from the camera.

const DEAD_ZONE = 0.15,
  STICK_PIXELS = 70,
  WALKING_PUSH = 0.6;
const RADIANS_A_PIXEL = 0.008,
  RADIANS_A_SECOND = 2.5;
const WAYS = {
  KeyW: [0, 1],
  ArrowUp: [0, 1],
  KeyS: [0, -1],
  ArrowDown: [0, -1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};
const PAD = { jump: 0, crouch: 1, facing: 6 };

export class Input {
  yaw = 0; // the heading that the camera looks along
  #keys = new Set();
  #held = new Set();
  #tapped = false;
  #touch = null;

  constructor(canvas) {
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      this.#keys.add(event.code);
      this.#tapped ||= event.code === "Space";
      if (event.target === document.body && (event.code in WAYS || event.code === "Space")) event.preventDefault();
    });
    addEventListener("keyup", (event) => this.#keys.delete(event.code));
    addEventListener("blur", () => this.#keys.clear());
    for (const button of document.querySelectorAll("[data-gait]")) {
      button.onpointerdown = () => {
        this.#held.add(button.dataset.gait);
        this.#tapped ||= button.dataset.gait === "jump";
      };
      button.onpointerup = button.onpointerleave = () => this.#held.delete(button.dataset.gait);
    }
    this.#watchPointers(canvas, document.getElementById("stick"));
  }

  #watchPointers(canvas, ring) {
    const looking = new Map();
    canvas.onpointerdown = ({ pointerId, pointerType, clientX, clientY }) => {
      canvas.setPointerCapture(pointerId);
      if (pointerType !== "touch" || clientX > innerWidth / 2 || this.#touch)
        return void looking.set(pointerId, clientX);
      this.#touch = { pointerId, clientX, clientY, push: [0, 0] };
      Object.assign(ring.style, { left: `${clientX}px`, top: `${clientY}px` });
      ring.hidden = false;
    };
    canvas.onpointermove = ({ pointerId, clientX, clientY }) => {
      const touch = this.#touch;
      if (touch?.pointerId === pointerId)
        touch.push = [(clientX - touch.clientX) / STICK_PIXELS, (touch.clientY - clientY) / STICK_PIXELS];
      if (!looking.has(pointerId)) return;
      this.yaw -= (clientX - looking.get(pointerId)) * RADIANS_A_PIXEL;
      looking.set(pointerId, clientX);
    };
    canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => {
      if (looking.delete(pointerId)) return;
      this.#touch = null;
      ring.hidden = true;
    };
  }

  // `walk` and `run` are speeds.
  command(seconds, walk, run) {
    const keys = this.#keys,
      pad = [...(navigator.getGamepads?.() ?? [])].find((each) => each?.connected);
    const pressed = (name) => Boolean(pad?.buttons[PAD[name]]?.pressed) || this.#held.has(name);
    if (Math.abs(pad?.axes[2]) > DEAD_ZONE) this.yaw -= pad.axes[2] * RADIANS_A_SECOND * seconds;

    let [right, ahead] = [...keys].reduce(
      ([x, y], key) => (key in WAYS ? [x + WAYS[key][0], y + WAYS[key][1]] : [x, y]),
      [0, 0],
    );
    let speed = keys.has("ShiftLeft") || keys.has("ShiftRight") ? run : walk;
    if (!right && !ahead) {
      [right, ahead] = this.#touch?.push ?? [pad?.axes[0] ?? 0, -(pad?.axes[1] ?? 0)];
      const push = Math.max(Math.min(Math.hypot(right, ahead), 1) - DEAD_ZONE, 0) / (1 - DEAD_ZONE);
      speed =
        push < WALKING_PUSH
          ? (walk * push) / WALKING_PUSH
          : walk + ((run - walk) * (push - WALKING_PUSH)) / (1 - WALKING_PUSH);
    }
    const course = this.yaw - Math.atan2(right, ahead),
      jumps = this.#tapped || keys.has("Space") || pressed("jump");
    this.#tapped = false;
    return {
      velocity: [speed * Math.sin(course), speed * Math.cos(course)],
      facing: keys.has("KeyF") || pressed("facing") ? this.yaw : null,
      gait: jumps ? "jump" : keys.has("KeyC") || pressed("crouch") ? "crouch" : null,
    };
  }
}
