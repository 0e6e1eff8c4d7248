/** Something that can be measured at a position, such as `energy` or a declared field. */
export interface Quantity {
  name: string;
  description: string;
  unit: string;
  min: number;
  max: number;
  /** The names of its values from 0 up, if it is declared with states. */
  states: string[];
  /** Whether it exists only where a cell lives. */
  needsCell: boolean;
}

/** What a world has, by name, with all that its scenario declares. */
export interface Model {
  biology: "standard" | "blank";
  /** The view that it is drawn in by default. */
  view: string;
  views: { name: string; description: string }[];
  quantities: Quantity[];
  /** Its reactions, and then its contacts. */
  rules: string[];
}

/** What the colours of a view mean. Each colour is written as `#rrggbb`. */
export interface Legend {
  /** A scale's colours from its bottom to its top, evenly spaced. Empty if the view has none. */
  scale: string[];
  /** The values along that scale, evenly spaced. */
  marks: string[];
  /** Colours that stand for a kind of cell or of ground. */
  kinds: { name: string; colour: string }[];
}

/** One quantity over a rectangle. */
export interface Plane {
  width: number;
  height: number;
  /** Row by row. A value is NaN outside the region, and for a quantity of cells where there is no cell. */
  data: Float32Array | Float64Array;
}
