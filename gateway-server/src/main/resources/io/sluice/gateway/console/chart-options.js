import { beginning, dateTime } from "./format.js";
import UPlot from "./uplot.js";

const DAY = 86_400_000;
const LABEL_LENGTH = 28;
const FEW_POINTS = 60;
const LETTER_WIDTH = 7;
const NUMBER = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 7 });

/** How uPlot draws these series, in the colours of the page's theme. */
export function chartOptions(series, area, legend) {
  const style = getComputedStyle(area);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const axis = {
    stroke: colour("muted"),
    font: `11px ${style.fontFamily}`,
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
  };
  return {
    ms: 1,
    pxAlign: false,
    tzDate: (millis) => UPlot.tzDate(new Date(millis), "Etc/UTC"),
    padding: [8, 24, 0, 0],
    scales: { x: { range: timeRange }, y: { range: valueRange } },
    cursor: { y: false, drag: { x: false }, dataIdx: nearestPoint },
    legend: {
      mount: (_, table) => legend.append(table),
      markers: { width: 0, fill: (_, index) => colour(`series-${index}`) },
    },
    axes: [
      { ...axis, size: 26, space: 90, values: timeTicks },
      { ...axis, size: widthOfTicks, space: 28, values: (_, ticks) => ticks.map(number) },
    ],
    series: [
      { label: "UTC", value: (_, millis) => (millis == null ? "latest" : dateTime(millis)) },
      ...series.map((each, index) => ({
        label: beginning(each.label, LABEL_LENGTH),
        stroke: colour(`series-${index + 1}`),
        width: 1.5,
        spanGaps: true,
        points: {
          show: (chart) => chart.data[0].length <= FEW_POINTS,
          size: 5,
          fill: colour(`series-${index + 1}`),
        },
        value: (_, value) => number(value ?? each.latest.y),
      })),
    ],
  };
}

function number(value) {
  const size = Math.abs(value);
  return size >= 1e9 || (size > 0 && size < 1e-5)
    ? value.toExponential(5).replace(/\.?0+e/, "e")
    : NUMBER.format(value);
}

function timeRange({ data: [times] }) {
  const [first, last] = [times[0], times.at(-1)];
  if (first == null) return [0, 1000];
  return last - first < 10 ? [first - 1000, last + 1000] : [first, last];
}

/** Never so narrow that the ticks would be closer than a double can tell. */
function valueRange(_, low, high) {
  if (low == null) return [0, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = low === high ? size / 10 || 1 : Math.max((high - low) / 12, size / 1e5);
  return [low - Math.max(margin, 1e-15), high + Math.max(margin, 1e-15)];
}

function timeTicks(chart, ticks, _axis, _space, step) {
  const isLong = chart.scales.x.max - chart.scales.x.min > DAY;
  const [from, to] =
    step >= DAY ? [0, -13] : isLong ? [-18, -7] : step < 1000 ? [-12, undefined] : [-12, -4];
  return ticks.map((millis) => dateTime(millis).slice(from, to));
}

function widthOfTicks(_, labels) {
  return 16 + LETTER_WIDTH * Math.max(2, ...(labels ?? []).map((label) => label.length));
}

/** Series need not share their times, so each shows its own point that is nearest to the pointer. */
function nearestPoint(chart, series, index) {
  const values = chart.data[series];
  for (let distance = 0; index != null && distance < values.length; distance++) {
    if (values[index - distance] != null) return index - distance;
    if (values[index + distance] != null) return index + distance;
  }
  return index;
}
