// Shows the menu, or loads Pyodide, the engine and the game, and runs main.py.

const settings = JSON.parse(document.body.dataset.settings);
const runtime = new URL(settings.pyodide, location).href;
const find = (selector) => document.querySelector(selector);

// Pyodide's two large files, with their rough sizes. It waits for ever if one is missing, so they are fetched first.
const RUNTIME_SIZES = { [`${runtime}pyodide.asm.wasm`]: 9.6e6, [`${runtime}python_stdlib.zip`]: 2.5e6 };
const DOWNLOAD_SHARE = 0.8; // of the progress bar

function say(message, { progress = null, detail = "" } = {}) {
  find("#message").textContent = message;
  find("pre").textContent = detail;
  find("progress").value = progress ?? 0;
  find("progress").hidden = progress === null;
  find("#status").hidden = false;
  find("canvas").hidden = true;
}

async function download(url, onBytes) {
  const response = await fetch(url).catch(() => ({ status: "no answer" }));
  if (!response.ok) throw new Error(`Cannot fetch ${url} (${response.status}).`);
  const chunks = [];
  const reader = response.body.getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    chunks.push(part.value);
    onBytes(part.value.length);
  }
  return new Blob(chunks).arrayBuffer();
}

async function downloadAll(sizes) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let done = 0;
  const count = (bytes) => (find("progress").value = DOWNLOAD_SHARE * Math.min((done += bytes) / total, 1));
  const entries = Object.keys(sizes).map(async (url) => [url, await download(url, count)]);
  return Object.fromEntries(await Promise.all(entries));
}

async function load() {
  say("Downloading…", { progress: 0 });
  const files = await downloadAll({ ...RUNTIME_SIZES, ...settings.sizes });

  say("Starting Python…", { progress: DOWNLOAD_SHARE });
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: runtime });

  say("Loading packages…", { progress: (1 + DOWNLOAD_SHARE) / 2 });
  const errors = []; // Pyodide reports these, and does not throw them
  const options = { errorCallback: (error) => errors.push(error) };
  await pyodide.loadPackage(new URL(settings.wheel, location).href, options);
  await pyodide.loadPackagesFromImports(settings.imports.map((name) => `import ${name}`).join("\n"), options);
  if (errors.length > 0) throw new Error(errors.join("\n"));
  pyodide.unpackArchive(files["game.zip"], "zip");
  return pyodide;
}

async function play(pyodide, choices) {
  const canvas = find("canvas");
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", () => window.focus()); // inside a frame, keys come only after this
  canvas.hidden = false;
  find("#status").hidden = true;
  pyodide.canvas.setCanvas2D(canvas);
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
  await pyodide.pyimport("physics.web.launcher").launch(choices, nextFrame);
}

async function run(choices) {
  let failure = "It could not be loaded. Check your connection, and reload the page.";
  try {
    window.pyodide = await load(); // for the browser's console
    failure = "It has stopped with an error.";
    await play(window.pyodide, choices);
    if (choices.length > 0) location.search = "";
    say("It has ended. Reload the page to play again.");
  } catch (error) {
    say(failure, { detail: error.message });
  }
}

const choice = decodeURIComponent(location.search.slice(1));
if (settings.choices.length === 0) {
  run([]);
} else if (settings.choices.includes(choice)) {
  find("#back").hidden = false;
  run([choice]);
} else {
  find("main").hidden = true;
  find("nav").hidden = false;
}
