const SIGNS = { f: ["✕", "fail"], w: ["▲", "warn"], s: ["□", "text"] };
const WORDS = { f: "fail", w: "warn", s: "snoozed or excluded", l: "learning" };
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const number = (n) => n.toLocaleString("en", Math.abs(n) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
const short = (n) => n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 });
const isHoliday = (mark) => mark !== mark.toLowerCase();
const plots = new Map();

// Times are wall times, so they are shown as they stand, whatever the reader's zone.
function when(chart, i) {
  const date = new Date(chart.times[i] * 1000);
  const text = date.toISOString().slice(0, chart.days ? 10 : 16).replace("T", " ");
  return `${date.toUTCString().slice(0, 3)} ${text}`;
}

function describe(chart, i) {
  const [value, expected, low, high] = chart.columns.map((column) => column[i]);
  const mark = chart.marks[i];
  const range = low != null && high != null ? `${number(low)} to ${number(high)}`
    : low != null ? `from ${number(low)}` : high != null ? `up to ${number(high)}` : null;
  return `${when(chart, i)}: ` + [
    value == null ? "unknown" : number(value),
    expected != null && `expected ${number(expected)}`,
    range && `normal ${range}`,
    isHoliday(mark) && "holiday",
    WORDS[mark.toLowerCase()],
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
  const chart = JSON.parse(figure.dataset.chart);
  const [values, expected = [], low = [], high = []] = chart.columns;
  const box = figure.querySelector(".plot");
  const readout = figure.querySelector("output");
  const last = values.length - 1;
  const known = [...values, ...expected, ...low].filter((n) => n != null);
  const bottom = Math.min(0, ...known);
  const most = Math.max(...known, bottom);
  const top = Math.min(Math.max(most, ...high.filter((n) => n != null)), most + (most - bottom) * 0.6);
  const room = (top - bottom) * 0.08 || 1;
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
        ...axis, size: 26, space: 110, grid: { show: false }, incrs: [1, 2, 3, 7, 14, 28, 56],
        values: (_, ticks) => ticks.map((i) => (i in values ? when(chart, i).slice(chart.days ? 4 : 9) : "")),
      },
      { ...axis, size: 48, grid: { stroke: () => colour("rule"), width: 1 }, values: (_, ticks) => ticks.map(short) },
    ],
    series: [
      {}, unseen, unseen,
      { stroke: () => colour("faint"), dash: [4, 4], points: { show: false } },
      { stroke: () => colour("line"), width: 2, spanGaps: true, points: { show: last < 20, size: 5 } },
    ],
    bands: [{ series: [1, 2], fill: () => colour("band") }],
    hooks: {
      draw: [(self) => drawMarks(self, chart)],
      setCursor: [(self) => { readout.textContent = describe(chart, self.cursor.idx ?? last); }],
    },
  }, [values.map((_, i) => i), edge(high, top + room), edge(low, bottom), values.map((_, i) => expected[i] ?? null), values], box);
  readout.textContent = describe(chart, last);
  box.setAttribute("role", "img");
  box.setAttribute("aria-label", `${chart.title}. ${readout.textContent}`);
  plots.set(box, plot);
  resizing.observe(box);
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

const cards = [...document.querySelectorAll("article")].map((card) => [card, card.textContent.toLowerCase()]);
cards.forEach(([card]) => approaching.observe(card));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plots.forEach((plot) => plot.redraw()));

document.getElementById("search").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const [card, text] of cards) card.hidden = !words.every((word) => text.includes(word));
  for (const section of document.querySelectorAll("section")) section.hidden = !section.querySelector("article:not([hidden])");
  document.getElementById("no-match").hidden = cards.some(([card]) => !card.hidden);
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".command button")) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => { target.textContent = "Copy"; }, 1500);
});
