// What only the browser knows: its time zone, the pointer, chart geometry and the theme.

const MIN_DRAG_PIXELS = 5;
// A click without a drag selects this fraction of the chart's time range.
const CLICK_FRACTION = 1 / 15;

function formatClock(milliseconds, fractionalSecondDigits) {
  return new Date(milliseconds).toLocaleTimeString("en-GB", {
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    fractionalSecondDigits,
  });
}

// <local-time ms="..."> shows a Unix time in the browser's time zone, as the charts do.
// A container's time zone is UTC, so the server cannot format it.
customElements.define(
  "local-time",
  class extends HTMLElement {
    connectedCallback() {
      const date = new Date(Number(this.getAttribute("ms")));
      const isToday = date.toDateString() === new Date().toDateString();
      const locale = document.documentElement.lang === "ru" ? "ru" : "en-GB";
      const day = isToday ? "" : date.toLocaleDateString(locale, { day: "numeric", month: "short" });
      this.textContent = `${day} ${formatClock(date, this.hasAttribute("precise") ? 3 : undefined)}`.trim();
      this.title = date.toString();
    }
  },
);

// `unit` is a Grafana unit id. Axis ticks are compact; tooltips are not rounded to thousands.
function formatChartValue(value, unit, notation) {
  if (value === null || value === undefined) return "–";
  const format = (number) =>
    number.toLocaleString("en", {
      notation,
      ...(Math.abs(number) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 }),
    });
  const [ms, s, mib] = document.documentElement.lang === "ru" ? ["мс", "с", "МиБ"] : ["ms", "s", "MiB"];
  if (unit === "s") return value && value < 1 ? `${format(value * 1000)} ${ms}` : `${format(value)} ${s}`;
  if (unit === "percentunit") return `${format(value * 100)}%`;
  if (unit === "bytes") return `${Math.round(value / 2 ** 20)} ${mib}`;
  return format(value);
}

// Track one press on a chart, and call `emit([since, until])` in Unix seconds on release.
function selectInterval(press, chartId, emit) {
  const { chart, $el: element } = getElement(chartId);
  if (!chart || press.button !== 0) return;
  const getX = (event) => event.clientX - element.getBoundingClientRect().left;
  const startX = getX(press);
  const { min, max } = chart.getOption().xAxis[0];
  const toTime = (x) => Math.min(max, Math.max(min, chart.convertFromPixel({ xAxisIndex: 0 }, x)));
  const startTime = toTime(startX);

  const band = Object.assign(document.createElement("div"), { className: "drag-band" });
  element.append(band);
  const listeners = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { signal: listeners.signal });
  const stopTracking = () => {
    listeners.abort();
    band.remove();
  };
  listen("pointermove", (event) => {
    band.style.left = `${Math.min(startX, getX(event))}px`;
    band.style.width = `${Math.abs(getX(event) - startX)}px`;
  });
  listen("pointercancel", stopTracking); // the touch became a scroll
  listen("pointerup", (event) => {
    stopTracking();
    const isClick = Math.abs(getX(event) - startX) < MIN_DRAG_PIXELS;
    const margin = isClick ? ((max - min) * CLICK_FRACTION) / 2 : 0;
    const times = [startTime, toTime(getX(event))];
    emit([(Math.min(...times) - margin) / 1000, (Math.max(...times) + margin) / 1000]);
  });
}

// The theme follows the system until the user switches it; the choice then outlasts a reload.
function toggleTheme() {
  Quasar.Dark.toggle();
  localStorage.setItem("console_dark_theme", Quasar.Dark.isActive);
}

addEventListener("load", () => {
  const stored = localStorage.getItem("console_dark_theme");
  if (stored) Quasar.Dark.set(stored === "true");
});

function setCookie(name, value) {
  const maxAgeSeconds = 365 * 24 * 3600;
  document.cookie = `${name}=${value}; max-age=${maxAgeSeconds}; path=/; samesite=lax`;
}
