// One moving skeleton, as apps/datasets/playback.py sends it: in stretches of frames, some with only every so many.

const MISSING = -32768;
const STEPS_ACROSS_VIDEO = 10000;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export class Body {
  #stretches = [];

  constructor({ stretches, ...facts }) {
    Object.assign(this, facts);
    this.seconds = this.frames / this.fps;
    this.add(stretches);
    this.rename(this.joints);
    this.#measure();
  }

  add(stretches) {
    for (const { steps, filled, inVideo, ...place } of stretches) {
      this.#stretches.push({
        ...place,
        steps: decodeSteps(steps, this.joints.length * this.dimensions),
        filled: filled && decode(filled),
        inVideo: inVideo && decodeSteps(inVideo, this.joints.length * 2),
      });
    }
    this.#stretches.sort((one, other) => one.stride - other.stride);
  }

  rename(joints) {
    this.joints = joints;
    this.sides = joints.map((name) => name.match(/^(left|right)_/)?.[1]);
  }

  frameAt(seconds) {
    return Math.max(0, Math.min(Math.floor(seconds * this.fps + 1e-6), this.frames - 1));
  }

  /** [x, y, z] for each joint, or null where it is missing. Until its window has come, a frame shows an earlier one. */
  pose(frame) {
    const [{ steps, origin, scale }, first] = this.#find(frame);
    return this.joints.map((_, joint) => {
      const at = (first + joint) * this.dimensions;
      if (steps[at] === MISSING) return null;
      return [0, 1, 2].map((axis) => (axis < this.dimensions ? origin[axis] + steps[at + axis] * scale : 0));
    });
  }

  /** [x, y] for each joint as shares of the video's picture, or null where that is not known. */
  poseInVideo(frame) {
    const [{ inVideo: steps, stride }, first] = this.#find(frame);
    return this.joints.map((_, joint) => (stride > 1 ? null : inVideo(steps, first + joint)));
  }

  isFilled(frame, joint) {
    const [{ filled }, first] = this.#find(frame);
    return Boolean(filled?.[first + joint]);
  }

  /** Where on the floor the dancer is, averaged over some seconds either way so that a camera can follow. */
  centre(frame, seconds) {
    const reach = Math.ceil(this.fps * seconds);
    const points = [];
    for (let at = frame - reach; at <= frame + reach; at += Math.ceil(reach / 16) || 1) {
      points.push(...this.pose(Math.max(0, Math.min(at, this.frames - 1))).filter(Boolean));
    }
    const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    const [{ origin }] = this.#find(frame);
    return points.length ? [mean(0), mean(2)] : [origin[0], origin[2] ?? 0];
  }

  /** The finest stretch that covers a frame, and the number in it of that frame's first point. */
  #find(frame) {
    const stretch = this.#stretches.find(({ start, stop }) => start <= frame && frame < stop);
    return [stretch, Math.floor((frame - stretch.start) / stretch.stride) * this.joints.length];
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

/** One of a run of points, as shares of the video's picture, or null. */
export function inVideo(steps, point) {
  return steps[2 * point] === MISSING ? null : [steps[2 * point] / STEPS_ACROSS_VIDEO, steps[2 * point + 1] / STEPS_ACROSS_VIDEO];
}

/** Each frame comes as its acceleration: one sum over time gives velocities, and a second gives places. */
export function decodeSteps(base64, perFrame) {
  const steps = new Int16Array(decode(base64).buffer);
  for (let sum = 0; sum < 2; sum++) {
    for (let at = perFrame; at < steps.length; at++) steps[at] += steps[at - perFrame];
  }
  return steps;
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
