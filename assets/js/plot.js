// The confidence plot. A point is [seconds, height, text, Latin reading].
import { onSwitch } from "./language.js";
import { say } from "./strings.js";

const LIVE_SECONDS = 15;
const LIVE_POINTS = 400; // so that a redraw costs the same however long the take is
const SVG_POINTS = 5000;
const INK = "#8a8580"; // these three read on light and on dark
const GREEN = "#12a071";
const VIOLET = "#9a6fe0";
const CONFIG = { displayModeBar: false, responsive: true, showTips: false };

let loading;

/** Loaded apart from the page, so that neither recording nor the other views wait for it. */
export const loadPlotly = () =>
  (loading ??= new Promise((resolve) => {
    const src = new URL("plotly.js", import.meta.url);
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  }));

const inSight = (element) =>
  new Promise((resolve) => {
    const seen = (entries) => entries.some((entry) => entry.isIntersecting) && resolve();
    new IntersectionObserver(seen).observe(element);
  });

export class Plot {
  #element;
  #plotly;
  #scores = [];
  /** Gets the time of a point that was tapped. */
  onPick = null;

  constructor(element) {
    this.#element = element;
    // Plotly is most of a shared link's bytes, and many readers never scroll to it.
    this.#plotly = loading ?? inSight(element).then(loadPlotly);
    onSwitch(() => this.#relabel());
  }

  async clear() {
    this.#scores = [];
    await this.#draw([], [], [-0.3, LIVE_SECONDS]);
  }

  /** Tokens are final and are added. Scores are provisional and replace the recent ones. */
  async extend(tokens, scores) {
    const Plotly = await this.#plotly;
    const { x, y, text } = columns(tokens);
    const end = Math.max(LIVE_SECONDS, (x.at(-1) ?? 0) + 1);
    Plotly.extendTraces(this.#element, { x: [x], y: [y], text: [text] }, [0], LIVE_POINTS);
    if (scores.length) {
      const earlier = this.#scores.filter(([start]) => start < scores[0][0]);
      this.#scores = [...earlier, ...scores].slice(-LIVE_POINTS);
      const { x, y, text } = columns(this.#scores);
      Plotly.update(this.#element, { x: [x], y: [y], text: [text] }, { showlegend: true }, [1]);
    }
    if (end > LIVE_SECONDS) {
      Plotly.relayout(this.#element, { "xaxis.range": [end - LIVE_SECONDS, end] });
    }
  }

  async finish(tokens, scores) {
    await this.#draw(tokens, scores, [-0.3, (tokens.at(-1)?.[0] ?? 0) + 1]);
  }

  /** A line at the moment being played, or none. */
  cursor(x) {
    const line = { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: INK } };
    const shapes = x === null ? [] : [line];
    if (this.#element.data) window.Plotly.relayout(this.#element, { shapes });
  }

  #relabel() {
    if (!this.#element.data) return;
    const [name, hovertemplate] = [names(), names().map(hover)];
    window.Plotly.update(this.#element, { name, hovertemplate }, { "xaxis.ticksuffix": unit() });
  }

  async #draw(tokens, scores, range) {
    const [confidence, score] = names();
    const traces = [
      trace(tokens, confidence, { color: GREEN, symbol: "circle" }),
      trace(scores, score, { color: VIOLET, symbol: "diamond-open" }),
    ];
    (await this.#plotly).react(this.#element, traces, layout(range, scores.length > 0), CONFIG);
    this.#element.removeAllListeners("plotly_click");
    this.#element.on("plotly_click", ({ points }) => this.onPick?.(points[0].x));
  }
}

const columns = (points) => ({
  x: points.map((point) => point[0]),
  y: points.map((point) => point[1]),
  text: points.map(([, , text, latin]) => (latin ? `${text}\u200e  ${latin}` : text)),
});

const names = () => [say("confidence"), say("score")];
const unit = () => ` ${say("seconds")}`;

// The plot runs left to right in any language, so the sentence is isolated to keep its own way.
const hover = (name) =>
  `%{text}<br>\u2068${say("point", { name, height: "%{y:.0%}", time: "%{x:.2f}" })}\u2069<extra></extra>`;

const trace = (points, name, marker) => ({
  ...columns(points),
  name,
  type: points.length > SVG_POINTS ? "scattergl" : "scatter",
  mode: "markers",
  marker: { ...marker, size: 7, opacity: 0.85 },
  hovertemplate: hover(name),
});

function layout(range, showlegend) {
  const axis = { gridcolor: `${INK}33`, zeroline: false };
  return {
    showlegend,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    margin: { l: 46, r: 8, t: 8, b: 26 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { color: INK, family: "system-ui, sans-serif" },
    hoverlabel: { font: { size: 16, family: "var(--heard-font)" } },
    // On a touch screen a drag has to scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    xaxis: { ...axis, range, ticksuffix: unit() },
    yaxis: { ...axis, range: [-0.05, 1.06], dtick: 0.5, tickformat: ".0%", fixedrange: true },
  };
}
