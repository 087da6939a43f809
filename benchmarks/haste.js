// Makes the microphone deliver each block `window.haste` times, and times the page's frames.
window.haste = 1;
window.heardSeconds = 0;

const { set } = Object.getOwnPropertyDescriptor(MessagePort.prototype, "onmessage");
Object.defineProperty(MessagePort.prototype, "onmessage", {
  set(listener) {
    const repeating = (event) => {
      const audible = event.data?.pcm && !event.data.last;
      for (let left = audible ? window.haste : 1; left > 0; left--) listener(event);
      if (audible) window.heardSeconds += (window.haste * event.data.pcm.length) / 16_000;
    };
    set.call(this, listener && repeating);
  },
});

window.frameTimes = async (seconds) => {
  const frame = () => new Promise(requestAnimationFrame);
  const times = [];
  for (let last = await frame(), end = last + 1000 * seconds; last < end; ) {
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times;
};
