// A player's video, with the skeleton drawn over it. While it plays it is the player's clock.
import { cleared } from "./stage.js";

const STYLES = { rel: "stylesheet", href: new URL("../css/film.css", import.meta.url) };

export class Film {
  /** Given the canvas's context, the frame, and a function from a point in the video to one on the canvas. */
  drawOthers = () => {};

  constructor({ src, start, pace }, stage) {
    Object.assign(this, { start, pace, stage, body: stage.bodies[0] });
    this.video = Object.assign(document.createElement("video"), { src, playsInline: true, preload: "auto" });
    this.canvas = document.createElement("canvas");
    this.element = Object.assign(document.createElement("div"), { className: "film" });
    this.element.append(Object.assign(document.createElement("link"), STYLES), this.video, this.canvas);
    this.seek(0);
  }

  play() {
    this.video.play().catch(() => {}); // a pause before it has started rejects; a real fault sends "error"
  }

  pause() {
    this.video.pause();
  }

  /** To the middle of the frame, since its very start may still show the one before. */
  seek(seconds) {
    this.video.currentTime = this.start + ((this.body.frameAt(seconds) + 0.5) / this.body.fps) * this.pace;
  }

  /** Keeps playing at a speed, from the start again after the clip's end. Returns the clip's time. */
  advance(speed) {
    this.video.playbackRate = Math.max(0.1, Math.min(speed * this.pace, 8));
    const seconds = (this.video.currentTime - this.start) / this.pace;
    if (seconds < this.body.seconds && !this.video.ended) return Math.max(seconds, 0);
    this.seek(0);
    this.play();
    return 0;
  }

  draw(seconds) {
    const { context, width, height } = cleared(this.canvas);
    const { videoWidth, videoHeight } = this.video;
    const scale = Math.min(width / videoWidth, height / videoHeight);
    const frame = this.body.frameAt(seconds);
    const place = (point) =>
      point && videoWidth ? { x: width / 2 + (point[0] - 0.5) * videoWidth * scale, y: height / 2 + (point[1] - 0.5) * videoHeight * scale, near: 0 } : null;
    Object.assign(context, { shadowColor: this.stage.colours.halo, shadowBlur: 3 }); // on any picture, the bones or their halo stand out
    this.drawOthers(context, frame, place);
    // Beside its original, a restored body is the one to judge against the picture.
    const body = this.stage.bodies.findLast((each) => each.isInVideo);
    this.stage.drawBody(context, body, frame, body.poseInVideo(frame).map(place), 2.5);
  }
}
