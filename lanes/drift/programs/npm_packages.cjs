// List, look up and replace the packages in one project's node_modules, with npm and its own copy of semver.
const { spawnSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const request = JSON.parse(fs.readFileSync(0, "utf8"));
process.chdir(request.root);
const STORE = path.resolve("node_modules/.dawnpatrol");
const RENAMES = path.join(STORE, "renames.json");
const FIELDS = ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];
const PUBLIC = /^registry\.(npmjs\.org|yarnpkg\.com)$/;
const cli = request.cli || npm(["exec", "--offline", "--call", 'printf %s "$npm_execpath"']);
const semver = require("module").createRequire(cli)("semver");

function stop(reason) {
  console.error(reason);
  process.exit(1);
}

function npm(args, cwd = ".") {
  const settings = { loglevel: "error", audit: "false", fund: "false", ignore_scripts: "true", ...request.settings };
  const env = { ...process.env, npm_config_fetch_retries: "1", npm_config_fetch_retry_mintimeout: "500" };
  for (const [name, value] of Object.entries(settings)) env[`npm_config_${name}`] = value;
  const done = spawnSync("npm", args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 28 });
  if (done.status === 0) return done.stdout;
  if (done.error) stop("npm cannot be started");
  const [, code = ""] = /^npm (?:error|ERR!) code (\S+)/m.exec(done.stderr) || [];
  if (/^E\d{3}$/.test(code)) stop(`the registry answered ${code.slice(1)}`);
  if (/^(ECONN|ENOTFOUND|EAI_AGAIN)|TIMED?OUT|UNREACH/.test(code)) stop("the registry did not answer");
  if (/invalid json response/.test(done.stderr)) stop("the registry answered with no list of releases");
  const lines = done.stderr.split("\n").map((line) => line.replace(/^npm (error|ERR!) ?(notarget )?/, ""));
  return stop(`npm says: ${lines.find((line) => line && !/^(code|errno|syscall) /.test(line)) || "nothing"}`);
}

function read(file) {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8").trim());
  } catch {
    return null;
  }
}

function write(file, value) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

const manifestOf = (folder) => read(path.join(folder, "package.json")) || {};
const storeFor = (...parts) => path.join(STORE, require("crypto").createHash("sha256").update(`${parts}`).digest("hex"));

// Without links, which lead to a workspace or to a folder that is listed anyway.
function folders(parent) {
  const entries = fs.existsSync(parent) ? fs.readdirSync(parent, { withFileTypes: true }) : [];
  return entries.filter((each) => each.isDirectory() && each.name[0] !== ".").map((each) => path.join(parent, each.name));
}

function packagesIn(folder) {
  const found = folders(path.join(folder, "node_modules"));
  return found.flatMap((each) => (path.basename(each)[0] === "@" ? folders(each) : [each]));
}

const packagesUnder = (folder) => packagesIn(folder).flatMap((each) => [each, ...packagesUnder(each)]);

function resolve(from, name) {
  for (let folder = from; ; folder = path.dirname(folder)) {
    const found = path.join(folder, "node_modules", name);
    if (fs.existsSync(found)) return path.relative(".", fs.realpathSync(found));
    if (folder === ".") return null;
  }
}

// Null for a git address, a file or an alias.
const rangeOf = (spec) => semver.validRange(spec) || (/^([a-z][\w.-]*|catalog:.*)$/.test(spec) ? "*" : null);

function scan() {
  const places = [...request.projects, ...folders("node_modules/.pnpm")].flatMap(packagesUnder);
  const found = new Map(places.map((place) => [place, { ...manifestOf(place), wanted: [] }]));
  for (const by of [...request.projects, ...places]) {
    const manifest = found.get(by) || manifestOf(by);
    for (const field of found.has(by) ? FIELDS.slice(0, -1) : FIELDS) {
      for (const [name, spec] of Object.entries(manifest[field] || {})) {
        found.get(resolve(by, name))?.wanted.push({ by, range: rangeOf(spec) });
      }
    }
  }
  const locked = read("node_modules/.package-lock.json")?.packages || {};
  const isFromRegistry = ([place, each]) =>
    place.endsWith(`node_modules/${each.name}`) &&
    semver.valid(each.version) &&
    each.wanted.every(({ range }) => range) &&
    !/^(file:|git)/.test(locked[place]?.resolved || "");
  return new Map([...found].filter(isFromRegistry));
}

function installed() {
  return { cli, packages: Object.fromEntries([...scan()].map(([place, each]) => [place, [each.name, each.version]])) };
}

// A lock file or Yarn's variables may have led set-up to a private registry, whose names no other may be asked for.
function checkRegistries() {
  const settings = JSON.parse(npm(["config", "list", "--json"]));
  const hostOf = (url) => /^https?:\/\/(?:[^/]*@)?([^/]+)/.exec(url || "")?.[1];
  const isOther = (url, registry) => hostOf(url) && hostOf(url) !== hostOf(registry) && !PUBLIC.test(hostOf(url));
  for (const name of ["YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER"]) {
    if (isOther(process.env[name], settings.registry)) stop(`${name} names a registry that npm cannot be told of`);
  }
  const locked = read("node_modules/.package-lock.json")?.packages || {};
  for (const [place, { name }] of scan()) {
    const registry = settings[`${name.split("/")[0]}:registry`] || settings.registry;
    if (isOther(locked[place]?.resolved, registry)) stop(`${name} came from a registry that npm's settings do not name`);
  }
  return true;
}

// A folder in which npm reads the project's settings, and leaves its files alone.
function scratch() {
  fs.mkdirSync(STORE, { recursive: true });
  const folder = fs.mkdtempSync(path.join(STORE, "npm-"));
  if (fs.existsSync(".npmrc")) fs.copyFileSync(".npmrc", path.join(folder, ".npmrc"));
  write(path.join(folder, "package.json"), {});
  return folder;
}

// The versions of each package that a fresh install would have given at a time.
function resolvedAt({ before }) {
  const folder = scratch();
  for (const project of request.projects) {
    const manifest = manifestOf(project);
    for (const field of FIELDS) {
      manifest[field] = Object.fromEntries(Object.entries(manifest[field] || {}).filter(([, spec]) => semver.validRange(spec) || spec === "latest"));
    }
    write(path.join(folder, project, "package.json"), manifest);
  }
  npm(["install", "--prefix", folder, "--package-lock-only", "--package-lock", "--force", `--before=${before}`], folder);
  const entries = Object.entries(read(path.join(folder, "package-lock.json")).packages);
  const found = entries.filter(([place, each]) => place.includes("node_modules/") && each.version);
  return found.map(([place, each]) => [each.name || place.split("node_modules/").pop(), each.version]);
}

// Choose for each place a green version that the packages which stay as they are can use.
function moves({ candidates, onlyOlder }) {
  undo();
  const packages = scan();
  const rejecting = (place, version) => {
    const { wanted, version: now } = packages.get(place);
    return wanted.filter(({ range }) => semver.satisfies(now, range) && !semver.satisfies(version, range)).map(({ by }) => by);
  };
  let moved = new Set(Object.keys(candidates));
  for (;;) {
    const chosen = [...moved].flatMap((place) => {
      const isPossible = (version) => semver.valid(version) && (!onlyOlder.includes(place) || semver.lt(version, packages.get(place).version));
      const options = semver.rsort(candidates[place].filter(isPossible)).map((before) => ({ place, before, along: rejecting(place, before) }));
      const usable = options.filter(({ along }) => along.every((by) => moved.has(by)));
      const dependents = packages.get(place).wanted.filter(({ by }) => moved.has(by)).length;
      return usable.length ? [{ ...(usable.find(({ along }) => !along.length) || usable[0]), dependents }] : [];
    });
    if (chosen.length === moved.size) return chosen;
    moved = new Set(chosen.map(({ place }) => place));
  }
}

function releases({ name, above, below }) {
  const all = [JSON.parse(npm(["view", "--json", "--", name, "versions"]))].flat();
  return semver.sort(all.filter((each) => !semver.prerelease(each) && semver.gt(each, above) && semver.lt(each, below)));
}

// Every replacement is made by renames, so that undoing them gives back just what set-up made.
function undo() {
  for (const [from, to] of (read(RENAMES) || []).reverse()) if (fs.existsSync(to)) fs.renameSync(to, from);
  fs.rmSync(RENAMES, { force: true });
}

function download(wanted) {
  const missing = wanted.filter(({ folder }) => !fs.existsSync(folder));
  if (!missing.length) return;
  const files = scratch();
  npm(["pack", "--prefix", files, "--", ...new Set(missing.map(({ name, version }) => `${name}@${version}`))], files);
  for (const { name, version, folder } of missing) {
    const [file, unpacked] = [`${name.replace("@", "").replace("/", "-")}-${version}.tgz`, fs.mkdtempSync(`${files}/`)];
    const tar = ["-xzf", file, "--no-same-owner", "--strip-components=1", "-C", unpacked];
    if (spawnSync("tar", tar, { cwd: files }).status !== 0) stop(`${name} ${version} cannot be unpacked`);
    const { bin } = manifestOf(unpacked);
    for (const program of typeof bin === "string" ? [bin] : Object.values(bin || {})) {
      if (fs.existsSync(path.join(unpacked, program))) fs.chmodSync(path.join(unpacked, program), 0o755);
    }
    fs.renameSync(unpacked, folder);
  }
}

// Each of these gets its own copy of all that it needs.
function installApart(wanted, before) {
  const missing = wanted.filter((each) => each.before === before && !fs.existsSync(each.folder));
  if (!missing.length) return;
  const folder = scratch();
  const dependencies = Object.fromEntries(missing.map(({ name, range }, at) => [`d${at}`, `npm:${name}@${range}`]));
  write(path.join(folder, "package.json"), { dependencies });
  const layout = parseInt(npm(["--version"]), 10) >= 9 ? "--install-strategy=shallow" : "--global-style";
  npm(["install", "--prefix", folder, layout, "--legacy-peer-deps", ...(before ? [`--before=${before}`] : [])], folder);
  missing.forEach((each, at) => fs.renameSync(path.join(folder, "node_modules", `d${at}`), each.folder));
}

function unmet({ place, version, before }) {
  const { dependencies, optionalDependencies: optional = {} } = manifestOf(place);
  return Object.entries({ ...dependencies, ...optional }).flatMap(([name, range]) => {
    const found = resolve(place, name);
    const isMet = found ? semver.satisfies(manifestOf(found).version, range) : name in optional;
    const target = path.join(place, "node_modules", name);
    return isMet || !semver.validRange(range) ? [] : [{ name, range, before, target, folder: storeFor(target, version, range) }];
  });
}

function put({ versions }) {
  undo();
  const renames = [];
  process.on("exit", () => write(RENAMES, renames));
  const rename = (from, to) => {
    fs.mkdirSync(path.dirname(to), { recursive: true });
    fs.renameSync(from, to);
    renames.push([from, to]);
  };
  const replace = (target, folder) => {
    const aside = path.join(STORE, `aside-${renames.length}`);
    if (fs.existsSync(target)) rename(target, aside);
    rename(folder, target);
    return aside;
  };
  const wanted = versions.map((each) => ({ ...each, folder: storeFor(each.place, each.version) }));
  download(wanted);
  for (const { place, folder } of wanted) {
    const aside = replace(place, folder);
    for (const inner of packagesIn(aside)) {
      const target = path.join(place, path.relative(aside, inner));
      if (!fs.existsSync(target)) rename(inner, target);
    }
  }
  const needed = wanted.flatMap(unmet);
  for (const before of new Set(needed.map((each) => each.before))) installApart(needed, before);
  // The deepest first, since an outer one takes the place of all that is inside it.
  for (const { target, folder } of needed.sort((a, b) => b.target.length - a.target.length)) replace(target, folder);
  return installed();
}

console.log(JSON.stringify({ installed, checkRegistries, resolvedAt, moves, releases, put }[request.do](request)));
