/** One plot of the timeline with its legend. All have the same margins, so that their time axes are one. */
import uPlot from "uplot";
import { byId, colour, html } from "./dom.ts";

/** The style sheet's overlay has the same. */
const MARGINS_PX = { left: 48, right: 14 };

export class Track {
  readonly plot: uPlot;
  readonly legend: HTMLElement = html("div", { class: "legend" });

  /** Only the lowest track labels the time axis. */
  constructor(id: string, options: Partial<uPlot.Options>, yAxis: uPlot.Axis, hasTimes = false) {
    const area = html("div", { class: "plot" });
    byId(id).append(this.legend, area);
    const axis = {
      stroke: colour("muted"),
      font: `11px ${getComputedStyle(document.body).fontFamily}`,
      grid: { stroke: colour("grid"), width: 1 },
      ticks: { show: false },
      gap: 4,
    };
    const times = (_plot: uPlot, timesS: number[]): string[] => timesS.map((atS) => hasTimes ? `${atS} s` : "");
    this.plot = new uPlot(
      {
        width: 300,
        height: 100,
        padding: [6, MARGINS_PX.right, hasTimes ? 0 : 6, 0],
        legend: { show: false },
        cursor: { show: false },
        series: [{}, {}],
        axes: [
          { ...axis, size: hasTimes ? 20 : 0, values: times },
          { ...axis, size: MARGINS_PX.left, space: 24, ...yAxis },
        ],
        ...options,
        scales: { x: { time: false, auto: false }, y: { auto: false, ...options.scales?.y } },
      },
      undefined,
      area,
    );
    new ResizeObserver(([{ contentRect: { width, height } }]) => width && this.plot.setSize({ width, height }))
      .observe(area);
  }

  draw(data: uPlot.AlignedData, [fromS, toS]: number[], [min, max]: number[]): void {
    this.plot.batch(() => {
      this.plot.setData(data, false);
      this.plot.setScale("x", { min: fromS, max: toS });
      this.plot.setScale("y", { min, max });
    });
  }
}
