const SIGNS = { f: ["✕", "fail"], w: ["▲", "warn"], s: ["□", "text"], a: ["○", "text"], r: ["↻", "warn"] };
const WORDS = { f: "fail", w: "warn", s: "snoozed or excluded", l: "learning", a: "late", r: "restated" };
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -7, PageDown: 7, Home: -Infinity, End: Infinity };
const isHoliday = (mark) => mark !== mark.toLowerCase();
const plots = new Map();

// A way to write numbers with the fewest digits that show a hundredth of their range.
function writer(numbers, options = {}) {
  const size = Math.max(...numbers.map(Math.abs));
  const range = Math.max(...numbers) - Math.min(...numbers) || size || 1;
  const digits = Math.min(Math.max(Math.ceil(Math.log10(size / range || 1)) + 3, 4), 12);
  const isWhole = (n) => !options.notation && Math.abs(n) >= 10 ** (digits - 2);
  return (n) => n.toLocaleString("en", isWhole(n) ? { maximumFractionDigits: 0 } : { ...options, maximumSignificantDigits: digits });
}

// Times are wall times, so they are shown as they stand, whatever the reader's zone.
function when(chart, i) {
  const date = new Date(chart.times[i] * 1000);
  const text = date.toISOString().slice(0, chart.unit === "day" ? 10 : 16).replace("T", " ");
  return `${date.toUTCString().slice(0, 3)} ${text}`;
}

function describe(chart, i, number) {
  const [value, expected, low, high] = chart.columns.map((column) => column[i]);
  const mark = chart.marks[i];
  const range = low != null && high != null ? `${number(low)} to ${number(high)}`
    : low != null ? `from ${number(low)}` : high != null ? `up to ${number(high)}` : null;
  return `${when(chart, i)}: ` + [
    `${chart.names[0]} ${value == null ? "unknown" : number(value)}`.trim(),
    expected != null && `${mark === "r" ? "was" : chart.names[1]} ${number(expected)}`,
    range && `normal ${range}`,
    isHoliday(mark) && "holiday",
    WORDS[mark.toLowerCase()],
    chart.changes[i] && `SQL changed: ${chart.changes[i]}`,
  ].filter(Boolean).join(" · ");
}

// Each level has a shape of its own as well as a colour.
function drawMarks(plot, chart) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.font = `bold ${15 * devicePixelRatio}px system-ui, sans-serif`;
  ctx.textAlign = "center";
  ctx.textBaseline = "middle";
  [...chart.marks].forEach((mark, i) => {
    const x = plot.valToPos(i, "x", true);
    const value = chart.columns[0][i];
    const [sign, ink] = SIGNS[mark.toLowerCase()] ?? [];
    if (chart.changes[i]) {
      ctx.fillStyle = colour("change");
      const dash = 3 * devicePixelRatio;
      for (let y = 0; y < bbox.height; y += 2 * dash) ctx.fillRect(x - dash / 4, bbox.top + y, dash / 2, dash);
    }
    if (sign) {
      ctx.fillStyle = colour(ink);
      ctx.fillText(sign, x, value == null ? bbox.top + bbox.height : plot.valToPos(value, "y", true));
    }
    if (isHoliday(mark)) {
      ctx.fillStyle = colour("text");
      ctx.fillText("◆", x, bbox.top);
    }
  });
  ctx.restore();
}

// Points stand one step apart, so that runs made seconds or weeks apart stay readable.
function draw(figure) {
  const box = figure.querySelector(".plot");
  if (plots.has(box)) return;
  const chart = JSON.parse(figure.dataset.chart);
  const [values, expected = [], low = [], high = []] = chart.columns;
  const readout = figure.querySelector("output");
  const last = values.length - 1;
  const known = [...values, ...expected, ...low].filter((n) => n != null);
  const number = (n) => writer(known)(n) + chart.suffix;
  const bottom = Math.min(...known, ...(chart.counts || !known.length ? [0] : []));
  const most = Math.max(...known, bottom);
  const top = Math.min(Math.max(most, ...high.filter((n) => n != null)), most + (most - bottom) * 0.6);
  const room = (top - bottom) * 0.08 || Math.abs(top) * 0.01 || 1;
  const bounded = (i) => low[i] != null || high[i] != null;
  const edge = (side, open) => values.map((_, i) => side[i] ?? (bounded(i) ? open : null));
  const axis = { stroke: () => colour("faint"), ticks: { show: false }, font: "11px system-ui, sans-serif" };
  const unseen = { stroke: "transparent", points: { show: false } };
  const plot = new uPlot({
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [10, 30, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { x: { time: false, range: [-0.5, last + 0.5] }, y: { range: [bottom && bottom - room, top + room] } },
    axes: [
      {
        ...axis, size: 26, space: 110, grid: { show: false }, incrs: [1, 2, 3, 7, 14, 28, 56, 168],
        values: (_, ticks) => ticks.map((i) => (i in values ? when(chart, i).slice({ day: 4, minute: 9 }[chart.unit]) : "")),
      },
      {
        ...axis, size: 56, grid: { stroke: () => colour("rule"), width: 1 },
        values: (_, ticks) => ticks.map(writer(ticks, { notation: "compact" })).map((text) => text + chart.suffix),
      },
    ],
    series: [
      {}, unseen, unseen,
      { stroke: () => colour("faint"), dash: [4, 4], points: { show: last < 20, size: 5, fill: () => colour("faint") } },
      { stroke: () => colour("line"), width: 2, spanGaps: true, points: { show: last < 20, size: 5 } },
    ],
    bands: [{ series: [1, 2], fill: () => colour("band") }],
    hooks: {
      draw: [(self) => drawMarks(self, chart)],
      setCursor: [(self) => { readout.textContent = describe(chart, self.cursor.idx ?? last, number); }],
    },
  }, [values.map((_, i) => i), edge(high, top + room), edge(low, bottom), values.map((_, i) => expected[i] ?? null), values], box);
  readout.textContent = describe(chart, last, number);
  box.setAttribute("role", "img");
  box.setAttribute("aria-label", `${chart.title}. ${readout.textContent}`);
  steer(box, plot, last);
  plots.set(box, plot);
  resizing.observe(box);
}

// uPlot follows only a mouse.
function steer(box, plot, last) {
  const point = (i) => plot.setCursor({ left: plot.valToPos(Math.min(Math.max(i, 0), last), "x"), top: 1 });
  box.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    point((plot.cursor.idx ?? last) + STEPS[event.key]);
  });
  for (const type of ["pointerdown", "pointermove"]) {
    box.addEventListener(type, ({ pointerType, clientX }) => {
      if (pointerType !== "mouse") point(Math.round(plot.posToVal(clientX - plot.over.getBoundingClientRect().left, "x")));
    });
  }
}

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.clientWidth) plots.get(target).setSize({ width: target.clientWidth, height: target.clientHeight });
  }
});

// A chart is drawn only when it is about to be seen, so 500 tests open as quickly as five.
const approaching = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    approaching.unobserve(target);
    target.querySelectorAll("figure").forEach(draw);
  }
}, { rootMargin: "600px" });

const cards = [...document.querySelectorAll("article")].map((card) => [
  card,
  `${card.closest(".incident")?.querySelector(".cause").textContent ?? ""} ${card.textContent}`.toLowerCase(),
]);
const rows = [...document.querySelectorAll(".found")].map((row) => [row, row.textContent.toLowerCase()]);
cards.forEach(([card]) => approaching.observe(card));
const drawAll = () => {
  document.querySelectorAll("article:not([hidden]) figure").forEach(draw);
  plots.forEach((plot) => plot.redraw());
};
addEventListener("beforeprint", drawAll);
matchMedia("print").addEventListener("change", ({ matches }) => matches && drawAll());
document.addEventListener("focusin", ({ target }) => target.matches(".plot") && draw(target.parentElement));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plots.forEach((plot) => plot.redraw()));

document.getElementById("search").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const [part, text] of [...cards, ...rows]) part.hidden = !words.every((word) => text.includes(word));
  for (const part of document.querySelectorAll("section, .incident")) part.hidden = !part.querySelector(":is(article, .found):not([hidden])");
  const heading = document.getElementById("incidents");
  const [shown, all] = [".incident:not([hidden])", ".incident"].map((which) => document.querySelectorAll(which).length);
  if (all) heading.textContent = `${shown < all ? `${shown} of ` : ""}${all} incident${all === 1 ? "" : "s"}`;
  document.getElementById("no-match").hidden = [...cards, ...rows].some(([part]) => !part.hidden);
});

// Numbers sort largest first and text from A, and a second click turns the order round.
for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const key = (row) => row.cells[heading.cellIndex].dataset.order ?? row.cells[heading.cellIndex].textContent;
    const isNumber = [...body.rows].every((row) => !isNaN(key(row)));
    const rises = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
    const compare = (a, b) => (isNumber ? key(a) - key(b) : key(a).localeCompare(key(b)));
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = rises ? "ascending" : "descending";
    body.append(...[...body.rows].sort((a, b) => (rises ? compare(a, b) : compare(b, a))));
  });
}

// The link of a finding that has since cleared opens its test.
if (location.hash.includes("-") && !document.querySelector(":target")) {
  document.getElementById(location.hash.slice(1).split("-")[0])?.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".command button, .query button")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => { target.textContent = "Copy"; }, 1500);
});
