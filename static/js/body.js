// One moving skeleton, as apps/datasets/playback.py sends it.

export const MISSING = -32768;
export const decodeSteps = (base64) => new Int16Array(decode(base64).buffer);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export class Body {
  constructor({ steps, filled, ...facts }) {
    Object.assign(this, facts);
    this.steps = decodeSteps(steps);
    this.filled = filled && decode(filled);
    this.seconds = this.frames / this.fps;
    this.rename(this.joints);
    this.#measure();
  }

  rename(joints) {
    this.joints = joints;
    this.sides = joints.map((name) => name.match(/^(left|right)_/)?.[1]);
  }

  frameAt(seconds) {
    return Math.max(0, Math.min(Math.floor(seconds * this.fps + 1e-6), this.frames - 1));
  }

  /** [x, y, z] for each joint, or null where it is missing. */
  pose(frame) {
    return this.joints.map((_, joint) => {
      if (this.isMissing(frame, joint)) return null;
      const at = (frame * this.joints.length + joint) * this.dimensions;
      return [0, 1, 2].map((axis) => (axis < this.dimensions ? this.origin[axis] + this.steps[at + axis] * this.scale : 0));
    });
  }

  isMissing(frame, joint) {
    return this.steps[(frame * this.joints.length + joint) * this.dimensions] === MISSING;
  }

  isFilled(frame, joint) {
    return Boolean(this.filled?.[frame * this.joints.length + joint]);
  }

  /** Where on the floor the dancer is, smoothed so that a camera can follow. */
  centre(frame) {
    const reach = Math.ceil(this.fps * 0.75);
    const stride = Math.ceil(reach / 16);
    const points = [];
    for (let at = frame - reach; at <= frame + reach; at += stride) {
      points.push(...this.pose(Math.max(0, Math.min(at, this.frames - 1))).filter(Boolean));
    }
    const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    return points.length ? [mean(0), mean(2)] : [this.origin[0], this.origin[2] ?? 0];
  }

  /** The floor and the body's size, from typical frames so that a tracking glitch cannot shrink the picture. */
  #measure() {
    const lows = [];
    const highs = [];
    const widths = [];
    for (let frame = 0; frame < this.frames; frame += Math.ceil(this.frames / 200)) {
      const points = this.pose(frame).filter(Boolean);
      if (!points.length) continue;
      const along = (axis) => points.map((point) => point[axis]);
      lows.push(Math.min(...along(1)));
      highs.push(Math.max(...along(1)));
      widths.push(Math.max(...along(0)) - Math.min(...along(0)));
    }
    this.floor = median(lows) ?? 0;
    const tall = highs.toSorted((a, b) => a - b)[Math.floor(highs.length * 0.9)] - this.floor;
    this.size = Math.max(tall, median(widths)) || 1;
  }
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
