// <song-player src="waveform.json"> adds a waveform and the tempo to the <audio> inside it.
class SongPlayer extends HTMLElement {
  async connectedCallback() {
    const { levels, seconds, tempo } = await (await fetch(this.getAttribute("src"))).json();
    const audio = this.querySelector("audio");
    const bars = levels.map((level, at) => `M${at + 0.5} ${-level - 0.01}V${level + 0.01}`).join("");
    const shape = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -1 ${levels.length} 2" preserveAspectRatio="none"><path d="${bars}" stroke="black" stroke-width="0.7"/></svg>`;

    const waveform = Object.assign(document.createElement("div"), { className: "waveform" });
    waveform.style.maskImage = `url("data:image/svg+xml,${encodeURIComponent(shape)}")`;
    waveform.onclick = ({ offsetX }) => {
      audio.currentTime = (offsetX / waveform.clientWidth) * seconds;
      audio.play();
    };
    audio.ontimeupdate = () => waveform.style.setProperty("--played", `${(100 * audio.currentTime) / seconds}%`);
    audio.before(waveform);
    audio.after(Object.assign(document.createElement("p"), { className: "help", textContent: tempo }));
  }
}

customElements.define("song-player", SongPlayer);
