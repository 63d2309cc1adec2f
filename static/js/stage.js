// Draws bodies on a canvas, through a camera that can orbit and zoom.
import { seriesColours, token } from "./theme.js";

const CAMERA_DISTANCE = 4; // in body heights
const GRID_LINES = 6;
const FINGERTIP = 24;

export class Stage {
  yaw = 0.35;
  pitch = 0.18;
  zoom = 1;
  numbered = false;
  /** The camera follows the dancer's mean place over this many seconds either way. */
  lag = 0.75;
  /** Where the last body's joints were drawn. */
  points = [];

  /** With `apart`, each body has a panel of its own; otherwise they share one. */
  constructor(canvas, bodies, apart) {
    this.canvas = canvas;
    this.bodies = bodies;
    this.apart = apart;
    this.flat = bodies[0].dimensions === 2;
    this.readTheme();
  }

  readTheme() {
    const series = seriesColours();
    this.colours = { left: series[0], right: series[1], middle: token("ink"), filled: series[3], floor: token("line"), halo: token("surface"), series };
  }

  orbit(across, down) {
    this.yaw += across;
    this.pitch = Math.max(-0.3, Math.min(this.pitch + down, 1.5));
  }

  magnify(factor) {
    this.zoom = Math.max(0.3, Math.min(this.zoom * factor, 4));
  }

  /** Several bodies in one panel have a colour each; otherwise left and right do. */
  colourOf(body, side) {
    if (this.bodies.length > 1 && !this.apart) return this.colours.series[this.bodies.indexOf(body)];
    return this.colours[side ?? "middle"];
  }

  draw(seconds) {
    const { context, width, height } = cleared(this.canvas);
    const panels = this.apart ? this.bodies.map((body) => [body]) : [this.bodies];
    panels.forEach((bodies, position) => {
      const panel = { left: (position * width) / panels.length, width: width / panels.length, height };
      const [lead] = bodies;
      const centre = lead.centre(lead.frameAt(seconds), this.lag);
      const project = this.#camera(lead, centre, panel);
      context.save();
      context.beginPath();
      context.rect(panel.left, 0, panel.width, height);
      context.clip();
      if (!this.flat) this.#drawFloor(context, lead, centre, project);
      for (const body of bodies) {
        const frame = body.frameAt(seconds);
        this.points = body.pose(frame).map((point) => point && project(point));
        this.drawBody(context, body, frame, this.points, this.numbered ? 3 : Math.max(height / 110, 2));
      }
      context.fillStyle = this.colours.middle;
      if (bodies.length === 1 && !this.points.some(Boolean)) context.fillText("Nobody is seen in this frame.", panel.left + 12, height - 12);
      if (this.numbered) this.points.forEach((point, joint) => point && context.fillText(joint, point.x + 7, point.y - 5));
      if (panels.length > 1) context.fillText(lead.name, panel.left + 12, 22);
      context.restore();
    });
  }

  /** The joint that was drawn nearest to a place on the canvas, if one is within a fingertip of it. */
  jointAt(x, y) {
    const distances = this.points.map((point) => (point ? Math.hypot(point.x - x, point.y - y) : Infinity));
    const nearest = Math.min(...distances);
    return nearest < FINGERTIP ? distances.indexOf(nearest) : undefined;
  }

  #camera({ floor, size }, [centreX, centreZ], panel) {
    const [yaw, pitch] = this.flat ? [0, 0] : [this.yaw, this.pitch];
    const pixels = Math.min(panel.height, panel.width * 1.1) * 0.68 * this.zoom;
    return ([worldX, worldY, worldZ]) => {
      const [x, y, z] = [(worldX - centreX) / size, (worldY - floor) / size - 0.52, (worldZ - centreZ) / size];
      const across = x * Math.cos(yaw) + z * Math.sin(yaw);
      const towards = z * Math.cos(yaw) - x * Math.sin(yaw);
      const up = y * Math.cos(pitch) - towards * Math.sin(pitch);
      const near = towards * Math.cos(pitch) + y * Math.sin(pitch);
      const scale = (pixels * CAMERA_DISTANCE) / Math.max(CAMERA_DISTANCE - near, 0.5);
      return { x: panel.left + panel.width / 2 + across * scale, y: panel.height / 2 - up * scale, near };
    };
  }

  #drawFloor(context, { floor, size }, centre, project) {
    const cell = size / 4;
    const reach = GRID_LINES * cell;
    const [x, z] = centre.map((value) => Math.round(value / cell) * cell);
    context.strokeStyle = this.colours.floor;
    context.lineWidth = 1;
    for (let number = -GRID_LINES; number <= GRID_LINES; number++) {
      const offset = number * cell;
      line(context, project([x + offset, floor, z - reach]), project([x + offset, floor, z + reach]));
      line(context, project([x - reach, floor, z + offset]), project([x + reach, floor, z + offset]));
    }
  }

  /** `points` has {x, y, near} on the canvas for each joint, or null. */
  drawBody(context, body, frame, points, thickness) {
    const depth = ([a, b]) => points[a].near + points[b].near;
    const bones = body.bones.filter(([a, b]) => points[a] && points[b]).sort((one, other) => depth(one) - depth(other));
    context.lineWidth = thickness;
    for (const [a, b] of bones) {
      const filled = body.isFilled(frame, a) || body.isFilled(frame, b);
      const side = body.sides[a] && body.sides[b] && body.sides[a] !== body.sides[b] ? undefined : body.sides[a] ?? body.sides[b];
      context.strokeStyle = filled ? this.colours.filled : this.colourOf(body, side);
      context.setLineDash(filled ? [thickness, thickness * 1.8] : []);
      line(context, points[a], points[b]);
    }
    points.forEach((point, joint) => {
      if (!point) return;
      context.fillStyle = body.isFilled(frame, joint) ? this.colours.filled : this.colourOf(body, body.sides[joint]);
      context.beginPath();
      context.arc(point.x, point.y, thickness * 0.85, 0, 2 * Math.PI);
      context.fill();
    });
  }
}

/** Wipes a canvas and sizes it to the screen's pixels. Returns a context that measures in CSS pixels. */
export function cleared(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineCap = "round";
  context.font = `13px ${token("text")}`;
  return { context, width, height };
}

function line(context, from, to) {
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}
