// The recorder's last finished take, as a draft review that lasts until the next take.
import { Review } from "./review.js";
import { explain, say } from "./strings.js";

export class Result {
  #review = null;

  /** `handIn` is null except under a hand-in link. */
  constructor(views, bar, handIn) {
    const close = () => {
      this.#review?.close();
      this.#review = null;
      handIn?.offer(null);
    };
    views.root.addEventListener("begin", close);
    views.root.addEventListener("finish", ({ detail: { draft, timeline } }) => {
      if (!draft) return;
      this.#review = new Review(views, draft, { listenOnly: Boolean(handIn), onDeleted: close });
      this.#review.open(timeline).catch((error) => bar.problem(explain(error)));
      handIn?.offer(draft);
    });
    // A page that the browser may bring back keeps its draft until the server finds it idle.
    addEventListener("pagehide", ({ persisted }) => persisted || close());
  }

  /** Asks first if that would lose marks. Playback stops, or the microphone would hear it. */
  mayReplace() {
    this.#review?.player.pause();
    return !this.#review?.precious || confirm(say("confirm_replace"));
  }
}
