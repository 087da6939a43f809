// The start of a page that is not Gradio's.
import { addQuranFont } from "./dom.js";
import { learn } from "./strings.js";

learn(JSON.parse(document.querySelector("#strings").textContent));
addQuranFont();
document.body.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);

export const problem = document.querySelector("#problem");
