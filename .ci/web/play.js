// usage: node play.js URL CHROMIUM FOLDER_FOR_SCREENSHOTS

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const [site, executablePath, screenshots] = process.argv.slice(2);
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage({ viewport: { width: 1200, height: 750 } });
page.setDefaultTimeout(40_000);
page.on("pageerror", (error) => console.log(error.message));

const shoot = (name) => page.screenshot({ path: `${screenshots}/${name}.png` });
const python = (code) => page.evaluate((text) => window.pyodide.runPython(text), code);

async function until(condition) {
  const isMet = (text) => window.pyodide.runPython(`bool(${text})`);
  await page.waitForFunction(isMet, condition, { polling: 50, timeout: 15_000 }).catch(async (error) => {
    await shoot("unmet");
    throw new Error(`never true: ${condition}`, { cause: error });
  });
}

async function started() {
  await page.waitForFunction(() => window.pyodide || document.querySelector("pre")?.textContent);
  await page.waitForTimeout(500);
  assert.equal(await page.textContent("pre"), "");
  assert(await python("import sys, physics; physics.COMPILED and 'numpy' not in sys.modules"));
}

async function openDemo(name, className) {
  await page.click(`a[href="?${name}"]`);
  await started();
  await python(`import gc; app = next(each for each in gc.get_objects() if type(each).__name__ == "${className}")`);
}

async function hold(key, condition) {
  await page.keyboard.down(key);
  await until(condition);
  await page.keyboard.up(key);
}

async function pointAt(worldPoint) {
  const [x, y] = JSON.parse(await python(`str(list(app.view.to_screen(${worldPoint})))`));
  const box = await page.locator("canvas").boundingBox();
  const scale = box.width / (await page.evaluate(() => document.querySelector("canvas").width));
  await page.mouse.move(box.x + x * scale, box.y + y * scale, { steps: 5 });
}

await page.goto(`${site}/demos/`);
await shoot("menu");
await openDemo("pyramid", "Viewer");
await until("app.world.time > 1.5");
await pointAt("app.world.bodies[-1].position");
await page.mouse.down();
await pointAt("(8, 14)");
await until("app.world.bodies[-1].position.distance_to((8, 14)) < 1");
await page.keyboard.press("Space");
await until("app.bomb and app.bomb.position.y < 4");
await shoot("pyramid");
await page.mouse.up();

await page.keyboard.press("Escape");
await openDemo("artillery", "Artillery");
await hold("ArrowRight", "app.player.body.position.x > 150");
await hold("ArrowUp", "app.player.elevation > 1");
await hold("Space", "app.winding > 0.6");
await until("app.last_blast[1] > 0");
await shoot("artillery");
await until("len(app.ground.shapes) > 1"); // by the rival's shell, if that one struck only crates

await page.click("#back");
await page.setViewportSize({ width: 800, height: 600 }); // smaller than the canvas
await openDemo("slingshot", "Slingshot");
await pointAt("(-10, 2.6)");
await page.mouse.down();
await pointAt("(-12, 2.3)");
await page.mouse.up();
await until("app.score > 0");
await shoot("slingshot");

const native = JSON.parse(readFileSync("native.json"));
await page.evaluate((text) => window.pyodide.FS.writeFile("timing.py", text), readFileSync("timing.py", "utf8"));
const here = JSON.parse(await python("import importlib; importlib.invalidate_caches(); __import__('timing').timings()"));
for (const [name, times] of Object.entries(here)) {
  const told = (key) => `${key} ${times[key].toPrecision(3)} ms, ${(times[key] / native[name][key]).toFixed(1)} × native`;
  console.log(`${name.padEnd(11)} ${told("step")}; ${told("frame")}`);
}

await page.goto(`${site}/game/`);
await started();
await page.mouse.click(400, 200);
await page.keyboard.press("Space");
await until("len(world.bodies) == 3 and world.time > 2");
await shoot("game");

await page.route("**/game.zip", () => {}); // which never answers
await page.goto(`${site}/game/`);
await page.waitForFunction(() => document.querySelector("progress").value > 0.5);
await shoot("loading");
await page.unrouteAll();
for (const lost of ["pyodide.asm.wasm", "pyodide.mjs", "pyodide-lock.json", "pygame_ce*", "game.zip"]) {
  await page.route(`**/${lost}`, (route) => route.fulfill({ status: 404 }));
  await page.goto(`${site}/game/`);
  await page.getByText("It could not be loaded").waitFor();
  await page.unrouteAll();
}
await shoot("failure");
await browser.close();
