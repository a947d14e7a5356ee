// The page's menus. Each offers only what this character has.
import { ACTION_KEYS } from "page-input";

const PHONE_WIDTH = 600; // pixels, under which an open menu would hide the character

export function stylePicker(characters) {
  const row = document.getElementById("styles"),
    select = row.querySelector("select");
  select.append(new Option("default", ""), ...characters.model.styles.map((style) => new Option(style, style)));
  select.onchange = () => characters.setStyle(0, select.value);
  row.hidden = !characters.model.styles.length;
}

// A box to tick for each mesh that a bone carries. The address remembers those that are hidden.
export function propPicker(gltf, bones) {
  const menu = document.getElementById("props"),
    hidden = new URLSearchParams(location.hash.slice(1)).getAll("hide"),
    props = [];
  bones[0].traverse((node) => {
    const source = gltf.parser.json.nodes[gltf.parser.associations.get(node)?.nodes];
    if (
      source?.mesh !== undefined &&
      !bones.some((bone) => bone.parent === node) &&
      !node.getObjectByProperty("isSkinnedMesh", true)
    )
      props.push(node);
  });
  for (const prop of props) {
    const label = menu.appendChild(document.createElement("label")),
      box = Object.assign(document.createElement("input"), { type: "checkbox" });
    box.checked = prop.visible = !hidden.includes(prop.name);
    box.onchange = () => {
      prop.visible = box.checked;
      location.hash = new URLSearchParams(props.filter((each) => !each.visible).map(({ name }) => ["hide", name]));
    };
    label.append(box, prop.userData.name ?? prop.name);
  }
  menu.hidden = !props.length;
}

export function actionButtons(actions) {
  const menu = document.getElementById("actions");
  actions.forEach((name, action) => {
    const button = menu.appendChild(document.createElement("button"));
    button.dataset.control = action;
    button.textContent = action < ACTION_KEYS ? `${action + 1} ${name}` : name;
  });
  menu.open = actions.length <= ACTION_KEYS && innerWidth > PHONE_WIDTH;
  for (const element of document.querySelectorAll(".actions")) element.hidden = !actions.length;
}

export function offerCrouch(crouches) {
  for (const element of document.querySelectorAll(".crouch")) element.hidden = !crouches;
}
