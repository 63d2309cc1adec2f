// <dance-plot figure="JSON"> draws a Plotly figure in our theme. plotly.js is large, so it loads on first need.
import { onThemeChange, seriesColours, token } from "./theme.js";

const USUAL_HEIGHT = 360;

let loading;
function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const src = new URL("../plotly/plotly.min.js", import.meta.url);
    const script = { src, fetchPriority: "low", onload: resolve, onerror: reject }; // the player's motion comes first
    document.head.append(Object.assign(document.createElement("script"), script));
  });
  return loading.then(() => window.Plotly);
}

// One plot to a task, so that a page of ten leaves room for the player and for scrolling.
let lastTurn = Promise.resolve();
const nextTurn = () => (lastTurn = lastTurn.then(() => new Promise((resolve) => setTimeout(resolve))));

// A plot that is folded away has no width yet, and may never be wanted.
const unfolded = (element) =>
  new Promise((resolve) => {
    const watcher = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        watcher.disconnect();
        resolve();
      },
      { rootMargin: "100000px" }, // however far down the page, so that a printed page has its plots
    );
    watcher.observe(element);
  });

function theme() {
  const axis = { gridcolor: token("line"), zeroline: false, automargin: true, title: { standoff: 10 } };
  return {
    // Plotly's own choice of text colour ignores transparency and the dark theme.
    data: { heatmap: [{ textfont: { color: token("ink") } }], bar: [{ insidetextfont: { color: token("surface") } }] },
    layout: {
      colorway: seriesColours(),
      font: { family: token("text"), color: token("ink"), size: 12 },
      paper_bgcolor: token("surface"),
      plot_bgcolor: token("surface"),
      margin: { l: 8, r: 12, t: 16, b: 8 },
      xaxis: axis,
      yaxis: { ...axis, ticklabelstandoff: 6 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      polar: { bgcolor: token("surface"), angularaxis: axis, radialaxis: axis },
      shapedefaults: { line: { color: token("ink") } },
      hoverlabel: { bgcolor: token("surface"), bordercolor: token("edge"), font: { color: token("ink") } },
    },
  };
}

class DancePlot extends HTMLElement {
  static observedAttributes = ["figure"];
  #area = document.createElement("div");
  #listening;

  attributeChangedCallback() {
    if (this.#listening) this.#draw();
  }

  async connectedCallback() {
    const save = Object.assign(document.createElement("button"), { className: "quiet", textContent: "SVG" });
    save.ariaLabel = "Download this plot as SVG";
    save.onclick = () => window.Plotly.downloadImage(this.#area, { format: "svg", filename: this.getAttribute("name") });
    this.replaceChildren(this.#area, save);
    this.#listening = new AbortController();
    onThemeChange(() => this.#draw(), this.#listening.signal);
    await this.#draw();
    this.#area.removeAllListeners("plotly_click");
    this.#area.on("plotly_click", ({ points: [point] }) => this.#choose(point));
  }

  disconnectedCallback() {
    this.#listening.abort();
  }

  async #draw() {
    await unfolded(this);
    const Plotly = await loadPlotly();
    await nextTurn();
    const { data, layout } = JSON.parse(this.getAttribute("figure"));
    // When the window is resized, Plotly forgets the layout's height and takes that of its container.
    this.#area.style.height = `${layout.height ?? USUAL_HEIGHT}px`;
    await Plotly.react(this.#area, data, { ...layout, template: theme() }, { responsive: true, displayModeBar: false });
  }

  async #choose({ x, y, customdata }) {
    this.dispatchEvent(new CustomEvent("choose", { detail: { x, y, customdata } }));
    if (!this.hasAttribute("on-click")) return;
    const panel = this.parentElement.querySelector("[data-chosen]");
    await window.htmx.ajax("GET", this.getAttribute("on-click"), { source: panel, target: panel, values: { x, y } });
    panel.scrollIntoView({ block: "nearest" });
  }
}

// <live-plots src="..."> keeps a running experiment's plots up to date.
class LivePlots extends HTMLElement {
  async connectedCallback() {
    while (this.isConnected) {
      const plots = await fetch(this.getAttribute("src")).then((response) => response.json()).catch(() => []);
      plots.forEach((plot) => this.#show(plot));
      await new Promise((resolve) => setTimeout(resolve, 1500));
    }
  }

  #show({ key, title, figure }) {
    const shown = this.querySelector(`dance-plot[name="${key}"]`);
    if (shown) return shown.setAttribute("figure", figure);
    const card = Object.assign(document.createElement("figure"), { className: "card plot" });
    const plot = document.createElement("dance-plot");
    plot.setAttribute("name", key);
    plot.setAttribute("figure", figure);
    card.append(Object.assign(document.createElement("h2"), { textContent: title }), plot);
    this.append(card);
  }
}

customElements.define("dance-plot", DancePlot);
customElements.define("live-plots", LivePlots);
