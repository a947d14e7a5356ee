// Keys, a gamepad and touch, as one stick that is seen from the camera, and as the camera's orbit.

const DEAD_ZONE = 0.15,
  STICK_PIXELS = 70,
  WALKING_PUSH = 0.6;
const RADIANS_A_PIXEL = 0.008,
  RADIANS_A_SECOND = 2.5,
  PITCHES = [-0.2, 1.4],
  ZOOMS = [0.35, 3],
  ZOOM_A_PIXEL = 0.001,
  ZOOM_A_SECOND = 1.2;
// For each control, its keys and its button on a standard gamepad.
const CONTROLS = {
  ahead: { keys: ["KeyW", "ArrowUp"] },
  back: { keys: ["KeyS", "ArrowDown"] },
  left: { keys: ["KeyA", "ArrowLeft"] },
  right: { keys: ["KeyD", "ArrowRight"] },
  run: { keys: ["ShiftLeft", "ShiftRight"] },
  jump: { keys: ["Space"], button: 0 },
  crouch: { keys: ["KeyC"], button: 1 },
  facing: { keys: ["KeyF"], button: 6 },
  look: { keys: ["KeyL"], button: 7 },
  nearer: { keys: ["Equal", "NumpadAdd"], button: 12 },
  further: { keys: ["Minus", "NumpadSubtract"], button: 13 },
};
// An action's control is named by its number.
const ACTION_BUTTONS = [2, 3, 4, 5];
export const ACTION_KEYS = 9;
for (let action = 0; action < ACTION_KEYS; action++)
  CONTROLS[action] = { keys: [`Digit${action + 1}`], button: ACTION_BUTTONS[action] };

const clamp = (value, [least, most]) => Math.min(Math.max(value, least), most);

// A page in a frame may be denied gamepads by policy.
function gamepad() {
  try {
    return [...navigator.getGamepads()].find((each) => each?.connected);
  } catch {
    return undefined;
  }
}

export class Input {
  yaw = 0; // the heading that the camera looks along
  pitch = 0.2; // how far it looks down
  zoom = 1; // its distance, over the usual one
  #held = new Map(); // controls, by the key or button that holds each
  #tapped = new Set(); // controls that were pressed since the last frame, however briefly
  #touch = null;

  constructor(canvas) {
    this.#watchKeys();
    this.#watchPointers(canvas, document.getElementById("stick"));
    for (const button of document.querySelectorAll("[data-control]")) {
      button.onpointerdown = () => this.#press(button, button.dataset.control);
      button.onpointerup = button.onpointerleave = () => this.#held.delete(button);
      button.onclick = ({ detail }) => detail || this.#tapped.add(button.dataset.control); // by Enter
    }
  }

  #press(by, control) {
    this.#held.set(by, control);
    this.#tapped.add(control);
  }

  #watchKeys() {
    let tabbed = false; // someone who tabs to a menu keeps Space and the arrows for it
    const release = () => this.#held.clear();
    addEventListener("keydown", (event) => {
      const control = Object.keys(CONTROLS).find((each) => CONTROLS[each].keys.includes(event.code));
      const inMenu = event.target !== document.body;
      tabbed ||= event.code === "Tab";
      if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
      if (inMenu && tabbed && /^(Space|Arrow|Shift)/.test(event.code)) return;
      event.preventDefault(); // or a letter would choose a style
      document.activeElement?.blur();
      this.#press(event.code, control);
    });
    // A browser does not tell of keys that are let go while one of its menus is open, or while Command is down.
    addEventListener("keyup", ({ code, key }) => (key === "Meta" ? release() : this.#held.delete(code)));
    for (const type of ["blur", "contextmenu"]) addEventListener(type, release);
    for (const type of ["focus", "pointerdown"]) document.querySelector("select").addEventListener(type, release);
    addEventListener("pointerdown", () => (tabbed = false));
  }

  #watchPointers(canvas, ring) {
    const looking = new Map(); // where each pointer was
    canvas.onpointerdown = ({ pointerId, pointerType, clientX, clientY }) => {
      canvas.setPointerCapture(pointerId);
      if (pointerType !== "touch" || clientX > innerWidth / 2 || this.#touch)
        return void looking.set(pointerId, [clientX, clientY]);
      this.#touch = { pointerId, clientX, clientY, push: [0, 0] };
      Object.assign(ring.style, { left: `${clientX}px`, top: `${clientY}px` });
      ring.hidden = false;
    };
    canvas.onpointermove = ({ pointerId, clientX, clientY }) => {
      const touch = this.#touch;
      if (touch?.pointerId === pointerId)
        touch.push = [(clientX - touch.clientX) / STICK_PIXELS, (touch.clientY - clientY) / STICK_PIXELS];
      if (!looking.has(pointerId)) return;
      const [x, y] = looking.get(pointerId),
        other = [...looking].find(([each]) => each !== pointerId)?.[1];
      const apart = (across, down) => Math.hypot(across - other[0], down - other[1]) + 1;
      if (other) this.#orbit(0, 0, Math.log(apart(x, y) / apart(clientX, clientY)));
      else this.#orbit((clientX - x) * RADIANS_A_PIXEL, (clientY - y) * RADIANS_A_PIXEL, 0);
      looking.set(pointerId, [clientX, clientY]);
    };
    canvas.onlostpointercapture = ({ pointerId }) => {
      if (looking.delete(pointerId)) return;
      this.#touch = null;
      ring.hidden = true;
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#orbit(0, 0, event.deltaY * ZOOM_A_PIXEL);
    };
  }

  #orbit(right, down, out) {
    this.yaw -= right;
    this.pitch = clamp(this.pitch + down, PITCHES);
    this.zoom = clamp(this.zoom * Math.exp(out), ZOOMS);
  }

  // Once a frame: the wanted velocity, and the set of controls that are pressed. `walk` and `run` are speeds.
  read(seconds, walk, run) {
    const pad = gamepad(),
      pressed = new Set([...this.#held.values(), ...this.#tapped]);
    this.#tapped.clear();
    for (const [control, { button }] of Object.entries(CONTROLS))
      if (pad?.buttons[button]?.pressed) pressed.add(control);
    const along = (more, less) => pressed.has(more) - pressed.has(less),
      turn = (axis) => (Math.abs(pad?.axes[axis]) > DEAD_ZONE ? pad.axes[axis] * RADIANS_A_SECOND * seconds : 0);
    this.#orbit(turn(2), turn(3), along("further", "nearer") * ZOOM_A_SECOND * seconds);

    let [right, ahead] = [along("right", "left"), along("ahead", "back")],
      speed = pressed.has("run") ? run : walk;
    if (!right && !ahead) {
      [right, ahead] = this.#touch?.push ?? [pad?.axes[0] ?? 0, -(pad?.axes[1] ?? 0)];
      const push = Math.max(Math.min(Math.hypot(right, ahead), 1) - DEAD_ZONE, 0) / (1 - DEAD_ZONE);
      speed =
        push < WALKING_PUSH
          ? (walk * push) / WALKING_PUSH
          : walk + ((run - walk) * (push - WALKING_PUSH)) / (1 - WALKING_PUSH);
    }
    const course = this.yaw - Math.atan2(right, ahead);
    return { velocity: [speed * Math.sin(course), speed * Math.cos(course)], pressed };
  }
}
