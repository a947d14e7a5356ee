// Plays the recordings that lineage.py wrote, as capsules over a grid. Lengths are body lengths.
"use strict";
const recordings = JSON.parse(document.getElementById("recordings").textContent);
const [canvas, choice, command, terms] = ["replay", "genome", "command", "terms"].map((id) => document.getElementById(id));
const pen = canvas.getContext("2d");
const COLOURS = { "-1": "#a34700", 0: "#d55e00", 1: "#f08a3a" };
const PITCH = 0.25, CELL = 0.5, CELLS = 6;
let yaw = -1.15, playing;

function choose() {
  const recording = recordings[choice.value];
  const bytes = Uint8Array.from(atob(recording.ends), (letter) => letter.charCodeAt(0));
  playing = { ...recording, ends: new DataView(bytes.buffer), began: performance.now() };
  command.textContent = recording.command;
  terms.replaceChildren();
  const body = terms.createTBody();
  for (const [name, value] of recording.rows) {
    const row = body.insertRow();
    row.appendChild(document.createElement("th")).textContent = name;
    row.insertCell().textContent = value;
  }
  draw(0);
}

// Pixels across and down, and the nearness to the eye.
function seen([x, y, z]) {
  const scale = canvas.width / 2.3;
  const across = x * Math.cos(yaw) - z * Math.sin(yaw), near = x * Math.sin(yaw) + z * Math.cos(yaw);
  const up = y * Math.cos(PITCH) - near * Math.sin(PITCH);
  return [canvas.width / 2 + scale * across, 0.8 * canvas.height - scale * up, near + y * Math.sin(PITCH)];
}

function stroke(start, end, width, colour) {
  Object.assign(pen, { lineWidth: width * canvas.width / 2.3, strokeStyle: colour, lineCap: "round" });
  pen.beginPath();
  pen.moveTo(...seen(start).slice(0, 2));
  pen.lineTo(...seen(end).slice(0, 2));
  pen.stroke();
}

function draw(frame) {
  const { radii, sides, track, ends, grain, fps } = playing, [x, z] = track[frame], far = CELL * CELLS;
  pen.fillStyle = "#eef1f4";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (let line = -far; line <= far; line += CELL) {
    stroke([line - (x % CELL), 0, -far], [line - (x % CELL), 0, far], 0.003, "#c3cad2");
    stroke([-far, 0, line - (z % CELL)], [far, 0, line - (z % CELL)], 0.003, "#c3cad2");
  }
  const point = (index) => [0, 1, 2].map((axis) => ends.getInt16(2 * (3 * index + axis), true) / grain);
  const limbs = radii.map((radius, limb) => {
    const index = 2 * (frame * radii.length + limb);
    return { radius, side: sides[limb], start: point(index), end: point(index + 1) };
  });
  const flat = ([x, , z]) => [x, 0, z], nearness = (limb) => seen(limb.start)[2] + seen(limb.end)[2];
  for (const limb of limbs) stroke(flat(limb.start), flat(limb.end), limb.radius, "#cfd5dc");
  for (const limb of limbs.sort((a, b) => nearness(a) - nearness(b))) {
    stroke(limb.start, limb.end, 2 * limb.radius, COLOURS[limb.side]);
  }
  const size = 13 * canvas.width / canvas.clientWidth;
  Object.assign(pen, { fillStyle: "#555", font: `${size}px system-ui, sans-serif` });
  pen.fillText(`${(frame / fps).toFixed(1)} s`, 0.7 * size, 1.5 * size);
}

function tick(now) {
  draw(Math.floor(Math.max(now - playing.began, 0) / 1000 * playing.fps) % playing.track.length);
  requestAnimationFrame(tick);
}

choice.addEventListener("change", choose);
window.addEventListener("pageshow", choose); // Back restores the menu after this script has run, with no change event
canvas.addEventListener("pointermove", (event) => (yaw -= event.buttons ? event.movementX / 150 : 0));
choose();
requestAnimationFrame(tick);
