// assets/strings for the browser. The server fills it in.
export const { strings, directions } = GIVEN;
