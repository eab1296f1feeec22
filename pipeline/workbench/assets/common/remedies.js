// Remedies are written for the command line. This says them as the screens offer them.

/** Each pair is a part of a remedy, and what stands for it on a screen. A test checks that Galley still says each. */
const ON_SCREEN = [
  ["add `--replace`", "tick “Replace a wrapper of that name”"],
  ["give its address too, with `--url`", "type its address in the field above"],
  ["make one with `galley wrap infer URL --save NAME`", "make one under Explore, Wrappers"],
  ["`galley sources` lists them all", "the SQL screen lists them all"],
  ["narrow the filter, or add --limit", "narrow the filter"],
  ["leave it out, or use `galley find`", "leave it out, or ask an admin"],
  ["try the filter with `galley find`", "try the filter under Explore"],
  ["name another edition with --edition", "choose another edition at the top"],
  ["build for another --date", "build with another day for “Prices valid on”"],
  ["leave out --strict", "build without “Fail on warnings”"],
  ["build without --no-pdf, or compare without --pdf", "build with “Typeset the proofs”"],
  ["`galley runs` lists", "the Runs screen lists"],
  ["`galley diff` lists", "the run's Changes tab lists"],
  ["build, and then `galley approve RUN`", "build, and then approve the run"],
  ["then run `galley approve RUN`", "then approve the run"],
  ["compare it with `galley show ITEM --stage transforms`", "compare it with the listing on the Suppression screen"],
  ["run `galley load` while its sources can be reached", "have an admin build with “Run the feeds first” while its sources can be reached"],
  ["add a transform of that name to transforms.toml", "add a transform of that name under Design, Transforms"],
  ["run `galley images fetch`", "upload it on the Data screen, or have an admin fetch it there"],
  ["the file that `galley translations export` wrote", "the file that you downloaded under Translations"],
  ["change that account with `galley user role` or `password`", "change that account's role or password on the Admin screen"],
  ["end that token with `galley user revoke`", "end that token on the Admin screen"],
  ["`galley user list` shows", "the Admin screen shows"],
  ["to print these, add --allow-expired", "to print these, choose “Make them with the prices that have ended”"],
  ["; to use the project's files as they are now, add --current-settings", "; or make the files on the run's Press tab"],
  ["add --current-settings to use it as it is now", "make the files on the run's Press tab, which uses it as it is now"],
];

/** The same for remedies that hold a name. @type {[RegExp, string][]} */
const WITH_NAMES = [
  [/add `--param (.+?)=VALUE`/, "fill in `$1`"],
  [/run `galley approve \d+`/, "approve it"],
  [/run `galley translations confirm .*`/, "confirm it under Content, Translations"],
  [/`galley translations export --language \S+` lists/, "the Translations screen lists"],
  [/add `\[tables\.(.+?)\]` to galley\.toml/, "add the table type `$1` under Design, Tables"],
  [/\bdocs\/(?:\w+\/)*([\w-]+)\.md/g, "the manual's page “$1”"],
];

/** @param {string} remedy */
export function onScreen(remedy) {
  let text = remedy;
  for (const [part, words] of ON_SCREEN) text = text.replace(part, words);
  for (const [pattern, words] of WITH_NAMES) text = text.replace(pattern, words);
  // What no screen offers is marked, so that nobody looks for it here.
  if (/`galley [a-z-]|[ `]--[a-z]/.test(text)) return `${text} (at the server's command line)`;
  if (/\b(?:galley|model)\.toml\b/.test(text)) return `${text} (in the project's folder on the server)`;
  return text;
}
