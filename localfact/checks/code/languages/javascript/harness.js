// Compiles or runs the blocks in job.json, and prints a report as its last line.
const fs = require("fs"), util = require("util"), vm = require("vm");
const job = JSON.parse(fs.readFileSync("job.json", "utf8"));
const MOST_TIMERS = 500, MOST_PRINTED = 2000, LONGEST = 5000;
const STYLE = { depth: 20, breakLength: Infinity, compact: true };
const { stringify } = JSON, { exit } = process, immediate = setImmediate;

function report(result) {
  const data = Buffer.from("\n" + stringify(result));
  for (let done = 0; done < data.length; ) done += fs.writeSync(1, data, done);
  exit(0);
}

function compile(source) {
  try {
    new vm.Script(`(async function () {${source}\n})`, { filename: "block" });
    return null;
  } catch (error) {
    const line = Number(/^block:(\d+)/.exec(error.stack)?.[1]), last = source.split("\n").length;
    return line > last ? { message: "Unexpected end of input", line: last } : { message: error.message, line: line || null };
  }
}

const runs = [];
let run;

function linesIn(stack) {
  return [...String(stack).matchAll(/block(\d+):(\d+):/g)].filter((at) => +at[1] === runs.length).map((at) => +at[2]);
}

function describe(error) {
  const isError = error instanceof Error;
  const message = (isError ? String(error.message) : util.inspect(error)).slice(0, 500);
  return { name: isError ? String(error.name) : "Uncaught", message, line: linesIn(error?.stack).pop() };
}

function print(text, line) {
  const lines = [...linesIn(new Error().stack), ...(line ? [line] : [])];
  if (run.printed.length < MOST_PRINTED) run.printed.push({ text: text.slice(0, LONGEST), lines });
  else run.is_endless = true;
  return true;
}

// The code calls these where it has a claim. A console knows its line, since `then(console.log)` leaves no trace of it.
const ear = {
  console(block, line) {
    const log = (...values) => void print(util.formatWithOptions(STYLE, ...values) + "\n", block === runs.length && line);
    return { ...console, log, info: log, warn: log, error: log, debug: log };
  },
  value(line, value) {
    const seen = (run.values[line] ??= []);
    if (seen.length < 50) seen.push(util.inspect(value, STYLE).slice(0, LONGEST));
    return value;
  },
  caught(line, error) {
    run.caught[line] = describe(error);
  },
};

// Waiting only moves a clock, so that neither a long delay nor a busy machine changes what is printed.
const timers = new Map();
let now = 0, lastTimer = 0;

function fakeTimers() {
  const schedule = (repeats) => (work, delay, ...values) => {
    const wait = Math.max(1, Number(delay) || 0);
    timers.set(++lastTimer, { due: now + wait, again: repeats && wait, work: () => work(...values) });
    return lastTimer;
  };
  const clear = (id) => void timers.delete(id), started = Date.now(), RealDate = Date;
  const FakeDate = new Proxy(RealDate, { construct: (_, values, kind) => Reflect.construct(RealDate, values.length ? values : [started + now], kind) });
  RealDate.now = () => started + now;
  Object.assign(globalThis, { setTimeout: schedule(false), setInterval: schedule(true), clearTimeout: clear, clearInterval: clear, Date: FakeDate });
}

async function drain() {
  for (let fired = 0; fired < MOST_TIMERS; fired++) {
    await new Promise(immediate);
    if (!timers.size || run.fault) return;
    const [id, timer] = [...timers].reduce((first, other) => (other[1].due < first[1].due ? other : first));
    now = timer.due;
    timers.delete(id);
    if (timer.again) timers.set(id, { ...timer, due: now + timer.again });
    await new Promise((done) => immediate(() => (done(), timer.work())));
  }
  run.is_endless = true;
}

async function runAll() {
  const shared = {}, fail = (error) => void (run.fault ??= describe(error));
  const share = (names) => Object.defineProperties(shared, Object.getOwnPropertyDescriptors(names));
  process.env.TZ = job.zone;
  Error.stackTraceLimit = 200;
  process.on("uncaughtException", fail).on("unhandledRejection", fail);
  process.stdout.write = process.stderr.write = (text) => print(String(text));
  process.exit = () => { throw new Error("exit"); };
  fakeTimers();
  for (const [source, names] of job.run) {
    runs.push((run = { printed: [], values: {}, caught: {} }));
    const strict = job.strict || /^(?:\s|\/\/.*\n)*['"]use strict/.test(source) ? "'use strict';" : "";
    const offer = names.map((name) => `get ${name}() { return ${name}; }, set ${name}(__new) { ${name} = __new; }`);
    const whole = `(function (__ear, __share, require, module) { with (this) return async function () {${strict} __share({${offer}}); ${source}\n} })`;
    await new Promise((done) => immediate(() => {
      done();
      vm.runInThisContext(whole, { filename: `block${runs.length}` }).call(shared, ear, share, require, { exports: {} }).call({}).catch(fail);
    }));
    await drain();
    timers.clear();
  }
  report(runs);
}

if (job.compile) report(job.compile.map(compile));
else runAll();
