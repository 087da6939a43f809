// Wires the recorder's bar to one take at a time.
import { Bar } from "./bar.js";
import { addQuranFont, part } from "./dom.js";
import { HandIn } from "./hand-in.js";
import { onSwitch, startLanguage, withChoice } from "./language.js";
import { deskLink, secret } from "./links.js";
import { loadPlotly } from "./plot.js";
import { Recitation } from "./recitation.js";
import { Result } from "./result.js";
import { explain, say } from "./strings.js";
import { Upload } from "./upload.js";
import { Views } from "./views.js";

export function mount(element) {
  startLanguage();
  drawMasthead();
  onSwitch(drawMasthead);
  addQuranFont();
  loadPlotly(); // now, so that it does not load in the middle of a take

  const bar = new Bar(element);
  const token = secret("hand-in");
  const handIn = token ? new HandIn(document.querySelector(".hand-in"), token) : null;
  let views, result, take;

  async function run(Take, file) {
    views ??= new Views(document.querySelector(".views"));
    result ??= new Result(views, bar, handIn);
    if (!result.mayReplace()) return;
    take = new Take(bar, views, file);
    const status = await take.run(choices()).catch((error) => {
      if (error.name !== "AbortError") bar.problem(explain(error)); // or the visitor cancelled
    });
    take.close();
    take = null;
    bar.enter("idle", status ?? say("ready"));
  }

  bar.button.addEventListener("click", () => {
    if (!bar.pressable) return;
    if (take) take.stop();
    else run(Recitation);
  });
  bar.picker.addEventListener("change", () => {
    const [file] = bar.picker.files;
    if (file && !take) run(Upload, file);
    bar.picker.value = ""; // so that the same file can be chosen again
  });
  // Another teacher's link differs only after the #, which by itself loads nothing.
  addEventListener("hashchange", () => secret("hand-in") === token || location.reload());
  addEventListener("pagehide", () => take?.close());
  bar.button.disabled = false;
  bar.enter("idle", say("ready"));
}

function drawMasthead() {
  document.title = document.querySelector(".masthead h1").textContent;
  part(document, "desk-link").href = withChoice(deskLink());
}

/** Read from this visitor's page at the start of each take. The server keeps no choice. */
const choices = () => ({
  model: document.querySelector("[data-choice]")?.dataset.choice ?? "",
  // Gradio draws the box only once its accordion has been opened.
  passage:
    document.querySelector("#passage input")?.value ??
    new URLSearchParams(location.search).get("passage") ??
    "",
});
