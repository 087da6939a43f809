// Wires the recorder's bar to one take at a time.
import { Bar } from "./bar.js";
import { Recitation } from "./recitation.js";
import { learn, Problem, say } from "./strings.js";
import { Upload } from "./upload.js";
import { Views } from "./views.js";

export function mount(element, strings) {
  learn(strings);
  const font = new FontFace("Quran", `url("${new URL("quran.ttf", import.meta.url)}")`);
  document.fonts.add(font);
  font.load();

  const bar = new Bar(element);
  let views, take;

  async function run(Take, file) {
    views ??= new Views(document.querySelector(".views"));
    take = new Take(bar, views, file);
    const status = await take.run(choices()).catch((error) => explain(bar, error));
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
  addEventListener("pagehide", () => take?.close());
  bar.button.disabled = false;
  bar.enter("idle", say("ready"));
}

/** Read from this visitor's page at the start of each take. The server keeps no choice. */
const choices = () => ({
  model: document.querySelector("[data-choice]")?.dataset.choice ?? "",
  passage: document.querySelector("#passage input")?.value ?? "",
});

function explain(bar, error) {
  if (error.name === "AbortError") return; // the visitor cancelled
  if (!(error instanceof Problem)) reportError(error);
  bar.problem(error instanceof Problem ? error.message : say("failed"));
}
