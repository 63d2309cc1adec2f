// <style-timeline player="ID"> follows a <dance-player>, and plays the passage that is chosen on it.
class StyleTimeline extends HTMLElement {
  connectedCallback() {
    const player = document.getElementById(this.getAttribute("player"));
    const passages = this.querySelectorAll("button");
    player.addEventListener("timeupdate", () => {
      const time = player.currentTime;
      this.style.setProperty("--now", `${(100 * time) / player.duration}%`);
      for (const passage of passages) {
        passage.ariaCurrent = passage.dataset.start <= time && time < passage.dataset.end ? "time" : null;
      }
    });
    for (const passage of passages) {
      passage.onclick = () => {
        if (!player.duration) return;
        player.currentTime = Number(passage.dataset.start);
        player.play();
      };
    }
  }
}

customElements.define("style-timeline", StyleTimeline);
