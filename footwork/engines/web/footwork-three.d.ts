import type { Object3D } from "three";
import type { Characters, Root } from "./footwork.js";

export class ThreeCharacter {
  /**
   * `scene` is the loaded GLB's, or a clone of it. Its skinned meshes are no longer culled, as their bounds are those of
   * one pose. `bones` has a node for each of the model's joints; by default each is found by its path of names.
   */
  constructor(characters: Characters, who: number, scene: Object3D, bones?: Object3D[]);
  readonly scene: Object3D;
  readonly bones: Object3D[];
  /** Call it after each step. It places the scene, and poses its bones. */
  update(): Root;
}
