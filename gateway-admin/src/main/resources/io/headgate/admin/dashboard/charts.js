// Time charts on uPlot. They share one cursor, and their legends show the latest values until it is over one.

import { clock, count } from './format.js';

const SERIES_COLORS = 5;
const BAR_WIDTH_PX = 4;

export const seriesColor = (index) => `--series-${index % SERIES_COLORS}`;

const resolve = (variable) => getComputedStyle(document.documentElement).getPropertyValue(variable).trim();

export class Chart {
  #parent;
  #options;
  #plot;
  #labels;
  #seconds = [0, 1];
  #resizes = new ResizeObserver(() => this.#plot?.setSize(this.#size()));

  /** The axis reaches at least `top`, so that a quiet chart does not magnify noise. */
  constructor(parent, { height = 130, format = count, top = 1 } = {}) {
    this.#parent = parent;
    this.#options = { height, format, top };
    this.#resizes.observe(parent);
  }

  /** Each line is {label, color, value(sample, previous)}; one with `marks` is drawn as bars on a scale of its own. */
  draw({ samples, seconds }, lines) {
    const labels = JSON.stringify(lines.map((line) => line.label));
    if (labels !== this.#labels) {
      this.#labels = labels;
      this.#plot?.destroy();
      this.#plot = this.#create(lines);
    }
    this.#seconds = seconds;
    const points = samples.slice(1);
    this.#plot.setData([
      points.map((sample) => sample.time_ms / 1000),
      ...lines.map((line) => points.map((sample, i) => line.value(sample, samples[i]) ?? null)),
    ]);
  }

  destroy() {
    this.#resizes.disconnect();
    this.#plot?.destroy();
  }

  #size() {
    return { width: this.#parent.clientWidth, height: this.#options.height };
  }

  #create(lines) {
    const { format, top } = this.#options;
    const axis = {
      stroke: () => resolve('--muted'),
      font: '11px system-ui, sans-serif',
      grid: { stroke: () => resolve('--line'), width: 1 },
      ticks: { show: false },
    };
    return new uPlot({
      ...this.#size(),
      padding: [10, 8, 0, 0],
      cursor: { y: false, drag: { x: false }, sync: { key: 'all' } },
      scales: {
        x: { range: () => this.#seconds },
        y: { range: (plot, min, max) => [0, max > top ? max * 1.1 : top] },
        marks: { range: (plot, min, max) => [0, Math.max(max, 2)] },
      },
      axes: [
        { ...axis, size: 24, space: 80, grid: { show: false }, values: (plot, ticks) => ticks.map((t) => clock(t * 1000)) },
        { ...axis, size: 52, space: 24, values: (plot, ticks) => ticks.map(format) },
      ],
      series: [{}, ...lines.map((line, i) => series(line, line.marks ? count : format, i === 0))],
    }, [[], ...lines.map(() => [])], this.#parent);
  }
}

function series({ label, color, marks }, format, shaded) {
  return {
    label,
    stroke: () => resolve(color),
    fill: () => resolve(color) + (marks ? 'ff' : shaded ? '22' : '00'),
    width: marks ? 0 : 1.75,
    points: { show: false },
    value: (plot, value, index, at) => {
      const shown = at === null ? plot.data?.[index].at(-1) : value;
      return shown == null ? '–' : format(shown);
    },
    ...(marks && { scale: 'marks', paths: uPlot.paths.bars({ size: [0.6, BAR_WIDTH_PX] }) }),
  };
}
