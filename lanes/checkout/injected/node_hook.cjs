// Loaded into every Node process. Where that is Jest or Vitest, it adds our arguments, however it was started.
const fs = require("fs");
const path = require("path");

const [, script = "", subcommand] = process.argv;
const program = path.basename(script).replace(/\.[cm]?js$/, "");
const runner = program === "react-scripts" && subcommand === "test" ? "jest" : program;
const folder = process.env.DAWNPATROL_NODE;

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
