// The browser's share of assets/strings, handed over by the server.
const strings = {};

export const learn = (given) => Object.assign(strings, given);

export const say = (key, fields = {}) =>
  strings[`browser.${key}`].replace(/\{(\w+)\}/g, (_, name) => fields[name]);

/** An error whose message is written for the visitor. */
export class Problem extends Error {}

/** What to tell the visitor of an error. One that was not written for them is also logged. */
export function explain(error) {
  if (error instanceof Problem) return error.message;
  reportError(error);
  return say("failed");
}
