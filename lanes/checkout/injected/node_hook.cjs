// Loaded into every Node process. Where that is Jest, Vitest or Mocha, it adds our arguments, however it was started.
const fs = require("fs");
const path = require("path");

const [, script = "", subcommand] = process.argv;
const program = path.basename(script).replace(/\.[cm]?js$/, "");
const runner = program === "react-scripts" && subcommand === "test" ? "jest" : program;
const folder = process.env.DAWNPATROL_NODE;
const typed = process.argv.slice(2);

// Jest and Mocha read their arguments as they load, and may run tests in this process, which must not see ours.
function restoreArguments() {
  if (process.mainModule) process.argv.splice(2, Infinity, ...typed);
  else setTimeout(restoreArguments, 10).unref();
}

if (folder && ["jest", "mocha", "_mocha"].includes(runner)) setImmediate(restoreArguments);

if (folder && (runner === "mocha" || runner === "_mocha")) {
  // Mocha is judged by its totals, which must count the tests after a failure too.
  delete process.env.DAWNPATROL_NODE;
  process.argv.push(...process.argv.splice(2).filter((word) => word !== "--bail" && word !== "-b"), "--no-bail");
}

if (folder && (runner === "jest" || runner === "vitest")) {
  // Leave alone a runner that a test starts.
  delete process.env.DAWNPATROL_NODE;
  const { add, flags, options } = JSON.parse(fs.readFileSync(path.join(folder, `${runner}.request`), "utf8"));
  const given = process.argv.splice(2);
  for (let at = 0; at < given.length; at++) {
    const name = given[at].split("=")[0];
    if (!flags.includes(name) && !options.includes(name)) process.argv.push(given[at]);
    const value = name === "--bail" ? /^\d+$/ : /^[^-]/;
    if (options.includes(given[at]) && value.test(given[at + 1] || "")) at++;
  }
  const report = path.join(folder, `${runner}-${process.pid}.json`);
  process.argv.push(`--outputFile${runner === "jest" ? "" : ".json"}=${report}`, ...add);
}
